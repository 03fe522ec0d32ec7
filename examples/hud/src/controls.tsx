import { type Json, type SaveConflict, useConnection, useGame, useGameState } from "@diorama/react";
import { type ReactElement, useEffect } from "react";
import { ConnectionNotice, describe, type Failures, fileName, FileNotices, Guard, Notice } from "./problems.js";

type Attempt = Failures["attempt"];

function Buttons({ attempt }: { attempt: Attempt }): ReactElement {
  const game = useGame();
  const { paused, canUndo, canRedo, undoLabel, redoLabel } = useGameState((g) => g.status());
  const unsaved = useGameState((g) => g.files().unsaved.map(fileName).join(", "));
  const live = useConnection() === "open";
  useEffect(() => {
    document.title = `${unsaved ? "• " : ""}Diorama town`;
  }, [unsaved]);
  return (
    <fieldset disabled={!live}>
      <button onClick={() => attempt(paused ? game.play() : game.pause())}>{paused ? "Play" : "Pause"}</button>
      <button onClick={() => attempt(game.step())}>Step</button>
      <button disabled={!canUndo} title={undoLabel ?? undefined} onClick={() => attempt(game.edit({ op: "undo" }))}>
        Undo
      </button>
      <button disabled={!canRedo} title={redoLabel ?? undefined} onClick={() => attempt(game.edit({ op: "redo" }))}>
        Redo
      </button>
      <button className="primary" disabled={!unsaved} title={unsaved || undefined} onClick={() => attempt(game.save())}>
        Save
      </button>
    </fieldset>
  );
}

function UnsavedMark(): ReactElement {
  const unsaved = useGameState((g) => g.files().unsaved.length > 0);
  return <span id="saved" className={unsaved ? "unsaved" : undefined}>{unsaved ? "Unsaved" : "Saved"}</span>;
}

function ConnectionLight(): ReactElement {
  const connection = useConnection();
  const text = { open: "Live", connecting: "Connecting…", reconnecting: "Offline", closed: "Offline" }[connection];
  return <span className={`connection ${connection}`}>{text}</span>;
}

const shown = (value: Json | undefined): string => (value === undefined ? "unset" : Array.isArray(value) ? `[${value.map(shown).join(", ")}]` : JSON.stringify(value));

function ConflictNotice({ conflict, attempt, dismiss }: { conflict: SaveConflict; attempt: Attempt; dismiss: () => void }): ReactElement {
  const game = useGame();
  const unlisted = conflict.count - conflict.places.length;
  return (
    <Notice title="Not saved: your edits conflict with the disk">
      <ul>
        {conflict.places.map(({ conflict: kind, file, address, field, cause, ours, theirs }, index) => (
          <li key={index}>
            <b>{kind === "file" ? fileName(file) : `${address} ${field ?? ""}`}</b>{" "}
            {kind === "field" ? `is ${shown(ours)} here and ${shown(theirs)} on disk` : cause}
          </li>
        ))}
        {unlisted > 0 && <li>and {unlisted} more</li>}
      </ul>
      <p>
        {conflict.places.some((place) => place.conflict === "file")
          ? "The version that you keep replaces the whole file."
          : "Your choice settles only these. All other changes of both sides are kept."}
      </p>
      <div className="field">
        <button onClick={() => attempt(game.saveKeeping("ours", conflict))}>Keep mine</button>
        <button onClick={() => attempt(game.saveKeeping("theirs", conflict))}>Keep the disk's</button>
        <button onClick={dismiss}>Cancel</button>
      </div>
    </Notice>
  );
}

/** The bar of buttons, and above it all that has gone wrong. */
export function Controls({ failure, attempt, dismiss }: Failures): ReactElement {
  return (
    <div className="bottom">
      <div className="notices">
        <ConnectionNotice />
        {failure?.conflict && <ConflictNotice conflict={failure.conflict} attempt={attempt} dismiss={dismiss} />}
        {failure && !failure.conflict && (
          <Notice title="That did not work">
            <p>{describe(failure)}</p>
            <button onClick={dismiss}>Close</button>
          </Notice>
        )}
        <Guard>{!failure?.conflict && <FileNotices />}</Guard>
      </div>
      <div className="bar">
        <ConnectionLight />
        <Guard>
          <Buttons attempt={attempt} />
          <UnsavedMark />
        </Guard>
      </div>
    </div>
  );
}
