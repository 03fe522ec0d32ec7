export * from "./core.js";
export { useConnection, useGameState, useWorldObservation } from "./hooks.js";
export { GameProvider, type GameProviderProps, useGame } from "./provider.js";
export { Viewport, type ViewportProps } from "./viewport.js";
