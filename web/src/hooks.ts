import { useEffect, useMemo, useRef, useSyncExternalStore } from "react";
import { useGame } from "./provider.js";
import type { Outcome, Selection } from "./selection.js";
import type { BridgeError, ConnectionState, Equals, GameEvent, GameState, Json } from "./types.js";

/** React answers this by rendering the nearest Suspense fallback on the server, and the component in the browser. */
function readOnServer(): never {
  throw new Error("A game's state cannot be read on a server. Put this component inside <GameSuspense>.");
}

function useSelected<T>(select: (earlier?: Outcome<T>) => Selection<T>): T {
  const shown = useRef<Outcome<T>>(undefined);
  const selection = useMemo(() => select(shown.current), [select]);
  const outcome = useSyncExternalStore(selection.subscribe, selection.get, readOnServer);
  useEffect(() => {
    shown.current = outcome;
  }, [outcome]);
  if (outcome.kind === "pending") throw outcome.arrival;
  if (outcome.kind === "error") throw outcome.error;
  return outcome.value;
}

/**
 * A slice of the game's state. The component renders again only when the slice differs, and suspends
 * until what the selector reads has arrived.
 *
 * ```tsx
 * const hp = useGameState((g) => g.queryByComponent("Health")[0]?.hp);
 * ```
 */
export function useGameState<T>(selector: (game: GameState) => T, equals: Equals<T> = Object.is): T {
  const game = useGame();
  return useSelected(useMemo(() => (earlier?: Outcome<T>) => game.select(selector, equals, earlier), [game, selector, equals]));
}

/** The same for a foreign world. An unknown id, or a world with no observer, throws a `BridgeError`. */
export function useWorldObservation<T, S = Json>(id: string, selector: (snapshot: S) => T, equals: Equals<T> = Object.is): T {
  const game = useGame();
  return useSelected(
    useMemo(() => (earlier?: Outcome<T>) => game.selectWorld(id, selector, equals, earlier), [game, id, selector, equals]),
  );
}

/** Calls the latest `listener` for each of the game's events of this name, or with "*" for all, while the component is mounted. */
export function useGameEvent(name: string, listener: (event: GameEvent) => void): void {
  const game = useGame();
  const latest = useRef(listener);
  useEffect(() => {
    latest.current = listener;
  });
  useEffect(() => game.onEvent(name, (event) => latest.current(event)), [game, name]);
}

/** Whether the client is connected. The component renders again when that changes. */
export function useConnection(): ConnectionState {
  const game = useGame();
  return useSyncExternalStore(game.onConnection, () => game.connection, (): ConnectionState => "closed");
}

/** Why the client cannot connect, with a `message` that tells the user what to do. */
export function useConnectionProblem(): BridgeError | undefined {
  const game = useGame();
  return useSyncExternalStore(game.onConnection, () => game.connectionProblem, () => undefined);
}
