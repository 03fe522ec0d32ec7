export * from "./core.js";
export { GameSuspense } from "./game-suspense.js";
export { useConnection, useConnectionProblem, useGameEvent, useGameState, useWorldObservation } from "./hooks.js";
export { GameProvider, type GameProviderProps, useGame } from "./provider.js";
export { Viewport, type ViewportProps } from "./viewport.js";
