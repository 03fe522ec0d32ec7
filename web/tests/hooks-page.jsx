// The provider comes from the built package and the hooks from its source: two copies on one page.
import { Component, StrictMode, Suspense, useState } from "react";
import { createRoot } from "react-dom/client";
import { GameProvider } from "../dist/index.js";
import { shallow, useConnection, useGame, useGameState, useWorldObservation } from "../src/index.ts";

const counts = (window.counts = { runs: 0, renders: 0 });
window.fallbacks = 0;

function Waiting() {
  ++window.fallbacks;
  return "waiting";
}

class Boundary extends Component {
  state = {};
  static getDerivedStateFromError = (error) => ({ error });
  render() {
    return <p id={this.props.id}>{this.state.error?.message ?? <Suspense fallback={<Waiting />}>{this.props.children}</Suspense>}</p>;
  }
}

function firstHealth(g) {
  ++counts.runs;
  return [g.queryByComponent("Health")[0]?.hp];
}

function Health() {
  ++counts.renders;
  return useGameState(firstHealth, shallow)[0];
}

const Height = ({ address }) => useGameState((g) => g.node(address).position[1]);
const Sea = () => useWorldObservation("sea", (sea) => sea.tide);
const Lost = () => useGame().connection;
const Light = () => <p id="light">{useConnection()}</p>;

function Chooser() {
  const [address, setAddress] = useState("a");
  return (
    <>
      <button onClick={() => setAddress("b")}>b</button>
      <Boundary id="height">
        <Height address={address} />
      </Boundary>
    </>
  );
}

createRoot(document.body.appendChild(document.createElement("div"))).render(
  <StrictMode>
    <GameProvider>
      <Light />
      <Chooser />
      <Boundary id="health">
        <Health />
      </Boundary>
      <Boundary id="sea">
        <Sea />
      </Boundary>
    </GameProvider>
    <Boundary id="lost">
      <Lost />
    </Boundary>
  </StrictMode>,
);
