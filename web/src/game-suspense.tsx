import { type ReactElement, Suspense, type SuspenseProps, useSyncExternalStore } from "react";

const subscribeToNothing = () => (): void => undefined;

/**
 * `<Suspense>` for a page that is also rendered on a server, where there is no game. The server renders the
 * fallback, and the browser renders the children once it has hydrated.
 */
export function GameSuspense({ fallback, children }: SuspenseProps): ReactElement {
  const hydrated = useSyncExternalStore(subscribeToNothing, () => true, () => false);
  return hydrated ? <Suspense fallback={fallback}>{children}</Suspense> : <>{fallback}</>;
}
