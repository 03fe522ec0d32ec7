// A viewport on a page that can scroll, with the list of keys that the game's script sees.
import { Suspense, useState } from "react";
import { createRoot } from "react-dom/client";
import { GameProvider, Viewport, useGameState } from "../src/index.ts";

const Down = () => <p id="down">[{useGameState((g) => g.queryByComponent("Keys")[0]?.down)}]</p>;

function Page() {
  const [shown, setShown] = useState(true);
  window.removeViewport = () => setShown(false);
  return (
    <div style={{ height: 5000 }}>
      <div style={{ width: 200, height: 150 }}>{shown && <Viewport maxSide={16} />}</div>
      <button>elsewhere</button>
      <Suspense>
        <Down />
      </Suspense>
    </div>
  );
}

createRoot(document.body.appendChild(document.createElement("div"))).render(
  <GameProvider>
    <Page />
  </GameProvider>,
);
