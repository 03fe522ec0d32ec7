import { type BridgeError, GameClient, GameProvider, type Hit, Viewport } from "@diorama/react";
import { type ReactElement, StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { NodeCard } from "./card.js";
import { Controls } from "./controls.js";
import { TownCounters, WeatherCounters } from "./counters.js";
import { Guard, useFailure } from "./problems.js";

/**
 * A selection is a list of addresses: the selected node comes last, after the instances that it is a piece
 * of. A click goes one level deeper than it shares with that list, so it takes a house before its wall.
 */
function afterClick(selection: readonly string[], hit: Hit | null): readonly string[] {
  const clicked = hit ? [...hit.owners, hit.address] : [];
  const firstNew = clicked.findIndex((address) => !selection.includes(address));
  return firstNew < 0 ? clicked : clicked.slice(0, firstNew + 1);
}

function Stage(): ReactElement {
  const [selection, setSelection] = useState<readonly string[]>([]);
  const picked = selection.at(-1);
  const selectParent = (parent: string): void => setSelection([...selection.slice(0, -1).filter((address) => address !== parent), parent]);
  return (
    <>
      <Viewport aria-label="The town" maxSide={1280} onPick={(hit) => setSelection((old) => afterClick(old, hit))} />
      <div className="column right">
        {picked === undefined ? (
          <section className="panel">Click anything to edit it. Click it again to reach its parts.</section>
        ) : (
          <Guard key={picked}>
            <NodeCard address={picked} onSelect={selectParent} />
          </Guard>
        )}
      </div>
    </>
  );
}

// Made once, so that React does not render them again when Hud shows a failure.
const panels = (
  <>
    <div className="column left">
      <Guard>
        <TownCounters />
      </Guard>
      <Guard>
        <WeatherCounters />
      </Guard>
    </div>
    <Stage />
  </>
);

function Hud(): ReactElement {
  const failures = useFailure();
  // Some errors answer no request, such as a picture that the server cannot draw.
  const [client] = useState(() => {
    const onError = (error: unknown): void => {
      if (error !== game.connectionProblem) failures.fail(error as BridgeError);
    };
    const game = new GameClient(location.href, { onError });
    return game;
  });
  return (
    <GameProvider client={client}>
      {panels}
      <Controls {...failures} />
    </GameProvider>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Hud />
  </StrictMode>,
);
