import { BridgeError, type Problem, useConnectionProblem, useGameState } from "@diorama/react";
import { Component, type ReactElement, type ReactNode, Suspense, useState } from "react";

export const fileName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export function describe({ file, line, message }: Omit<Problem, "code">): string {
  return file ? `${fileName(file)}${line ? `:${line}` : ""}: ${message}` : message;
}

export interface Failures {
  /** Why the last request failed, until one succeeds or it is dismissed. */
  failure?: BridgeError;
  attempt: (request: Promise<unknown>) => Promise<void>;
  fail: (error: BridgeError) => void;
  dismiss: () => void;
}

export function useFailure(): Failures {
  const [failure, setFailure] = useState<BridgeError>();
  const dismiss = (): void => setFailure(undefined);
  // A lost connection has a notice of its own, which goes when the connection is back.
  const fail = (error: BridgeError): void => setFailure(error.code === "disconnected" ? undefined : error);
  return { failure, attempt: (request) => request.then(dismiss, fail), fail, dismiss };
}

export function Notice({ title, children }: { title: string; children: ReactNode }): ReactElement {
  return (
    <section className="panel notice" role="alert">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** Keeps one panel's wait or failure from taking the rest of the page with it. */
export class Guard extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};
  static getDerivedStateFromError = (error: Error): { error: Error } => ({ error });

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return <Suspense>{this.props.children}</Suspense>;
    // A server need not have every foreign world that the page can show: `diorama serve` has no weather.
    if (error instanceof BridgeError && error.code === "unknown-world") return null;
    return (
      <Notice title="This panel failed">
        <p>{error.message}</p>
      </Notice>
    );
  }
}

export function ConnectionNotice(): ReactNode {
  const problem = useConnectionProblem();
  return (
    problem && (
      <Notice title="Not connected">
        <p>{problem.message}</p>
      </Notice>
    )
  );
}

export function FileNotices(): ReactNode {
  const { unsaved, problems, changedOnDisk } = useGameState((g) => g.files());
  if (useConnectionProblem()) {
    const names = unsaved.map(fileName).join(", ");
    return names && <section className="panel">If the server was stopped with Ctrl-C, it left a copy of {names} with your edits. Its log says where.</section>;
  }
  return (
    <>
      {problems.length > 0 && (
        <Notice title="The scene's files have errors">
          {problems.map((problem, index) => (
            <p key={index}>{describe(problem)}</p>
          ))}
        </Notice>
      )}
      {changedOnDisk.length > 0 && (
        <section className="panel" role="status">
          {changedOnDisk.map(fileName).join(", ")} changed on disk. Save merges that with your edits.
        </section>
      )}
    </>
  );
}
