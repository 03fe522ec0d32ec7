import { type Context, createContext, type ReactElement, type ReactNode, useContext, useEffect } from "react";
import { GameClient } from "./client.js";

type GameContext = Context<GameClient | null>;

// Kept on the global object, so that two copies of this package on one page share a context.
const shared = globalThis as { [key: symbol]: WeakMap<object, GameContext> | undefined };
const contexts = (shared[Symbol.for("diorama.react.contexts")] ??= new WeakMap());
const context: GameContext = contexts.get(createContext) ?? createContext<GameClient | null>(null);
contexts.set(createContext, context);

// Outside React, because a provider whose child suspends may be rendered many times before it mounts.
const clients = new Map<string | undefined, GameClient>();

function clientFor(url: string | undefined): GameClient {
  const client = clients.get(url) ?? new GameClient(url);
  clients.set(url, client);
  return client;
}

const pageUrl = globalThis.location?.href;

export interface GameProviderProps {
  /** The URL that the server printed. By default, the one that the page was opened with. */
  url?: string;
  /** A client of your own, in place of `url`. */
  client?: GameClient;
  children?: ReactNode;
}

/** Gives its children a game, and keeps the connection open while it is mounted. */
export function GameProvider({ url = pageUrl, client, children }: GameProviderProps): ReactElement {
  const game = client ?? clientFor(url);
  useEffect(() => game.hold(), [game]);
  return <context.Provider value={game}>{children}</context.Provider>;
}

/** The client, for edits, picks and the player's controls. It never causes a render. */
export function useGame(): GameClient {
  const game = useContext(context);
  if (!game) {
    throw new Error("Diorama's hooks need a game. Put this component inside <GameProvider url={…}>.");
  }
  return game;
}
