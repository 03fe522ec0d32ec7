import { GameProvider, useConnection, useGame, useGameState, Viewport } from "@diorama/react";
import { type ReactElement, StrictMode, Suspense, useState } from "react";
import { createRoot } from "react-dom/client";
import { NodeCard } from "./card.js";
import { TownCounters, WeatherCounters } from "./counters.js";

function Controls(): ReactElement {
  const game = useGame();
  const { paused, canUndo, canRedo } = useGameState((g) => g.status());
  return (
    <>
      <button onClick={paused ? game.play : game.pause}>{paused ? "Play" : "Pause"}</button>
      <button onClick={game.step}>Step</button>
      <button disabled={!canUndo} onClick={() => game.edit({ op: "undo" })}>
        Undo
      </button>
      <button disabled={!canRedo} onClick={() => game.edit({ op: "redo" })}>
        Redo
      </button>
    </>
  );
}

function ConnectionLight(): ReactElement {
  const connection = useConnection();
  return <span className={`connection ${connection}`}>{connection === "open" ? "Live" : "Connecting…"}</span>;
}

function Stage(): ReactElement {
  const [picked, setPicked] = useState<string>();
  return (
    <>
      <Viewport aria-label="The town" maxSide={1280} onPick={(hit) => setPicked(hit?.address)} />
      <div className="column right">
        {picked === undefined ? (
          <section className="panel">Click anything in the town to edit it.</section>
        ) : (
          <Suspense>
            <NodeCard key={picked} address={picked} onSelect={setPicked} />
          </Suspense>
        )}
      </div>
    </>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <GameProvider>
      <Stage />
      <div className="column left">
        <Suspense>
          <TownCounters />
          <WeatherCounters />
        </Suspense>
      </div>
      <div className="bar">
        <ConnectionLight />
        <Suspense>
          <Controls />
        </Suspense>
      </div>
    </GameProvider>
  </StrictMode>,
);
