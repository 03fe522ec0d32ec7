import { shallow, useGameState, useWorldObservation } from "@diorama/react";
import type { ReactElement } from "react";
import { Figures, Panel } from "./panel.js";

export function TownCounters(): ReactElement {
  const figures = useGameState(
    (g) => ({
      Nodes: g.stats().nodes,
      Meshes: g.stats().meshes,
      "On the move": g.queryByComponent("FollowPath").length,
    }),
    shallow,
  );
  return (
    <Panel id="town" title="Town">
      <Figures figures={figures} />
    </Panel>
  );
}

interface Weather {
  minutes: number;
  celsius: number;
  wind: number;
}

function describe({ minutes, celsius, wind }: Weather): Record<string, string> {
  return {
    Hour: `${Math.floor(minutes / 60)}:00`,
    Air: `${celsius.toFixed(0)} °C`,
    Wind: `${wind.toFixed(0)} m/s`,
  };
}

/** The weather is no part of the scene, and goes on while the game is paused. */
export function WeatherCounters(): ReactElement {
  const figures = useWorldObservation("weather", describe, shallow);
  return (
    <Panel id="weather" title="Weather">
      <Figures figures={figures} />
    </Panel>
  );
}
