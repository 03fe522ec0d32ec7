import { Connection, socketUrl } from "./connection.js";
import { type Outcome, type Read, type Selection, TrackedSelection } from "./selection.js";
import { LINGER_MS, type TopicChange, Topics } from "./topics.js";
import { BridgeError } from "./types.js";
import type { ConnectionState, Edit, Equals, Fields, GameEvent, GameState, Hit, InputEvent, Json, Parameter, PickQuery, Problem, SaveConflict, SpawnOptions } from "./types.js";

export interface ClientOptions {
  /** For a runtime that has no global one. */
  WebSocket?: typeof WebSocket;
  /** Hears of the errors that no call can report. They go to the console by default. */
  onError?: (error: unknown) => void;
  /** Hears of the warnings of this client's edits, such as a key that gave an old address a new meaning. They go to the console by default. */
  onWarning?: (warning: Problem) => void;
}

function stateThrough(read: Read): GameState {
  const get = <T>(to: string, name?: string): T => read(to, name) as T;
  return {
    node: (address) => get("node", address),
    children: (address) => get("children", address),
    queryByComponent: (type) => get("component", type),
    queryByTag: (tag) => get("tag", tag),
    args: (address) => get("args", address),
    parameters: (address) => get("parameters", address),
    stats: () => get("stats"),
    status: () => get("status"),
    files: () => get("files"),
    time: () => get("time"),
  };
}

/**
 * A running game. It connects when it is first needed, and comes back by itself after a drop.
 *
 * ```ts
 * const game = new GameClient(urlThatTheServerPrinted);
 * const stop = game.watch((g) => g.stats().nodes, console.log);
 * await game.edit({ op: "remove", address: "fox" });
 * ```
 */
export class GameClient {
  private readonly link: Connection;
  private readonly topics: Topics;
  private readonly onError: (error: unknown) => void;
  private readonly stateListeners = new Set<() => void>();
  private readonly eventListeners = new Set<{ name: string; listener: (event: GameEvent) => void }>();
  private screen: { width: number; height: number; show: (jpeg: Blob) => void } | undefined;
  private holds = 0;
  private wasHeld = false;
  private idleCheck: ReturnType<typeof setTimeout> | undefined;

  /** `url` is the one that the server printed; by default, the page's own. */
  constructor(url: string | undefined = globalThis.location?.href, options: ClientOptions = {}) {
    this.onError = options.onError ?? console.error;
    const events = {
      state: (state: ConnectionState) => this.connectionChanged(state),
      problem: (problem: BridgeError) => {
        this.onError(problem);
        this.tellConnectionListeners();
      },
      update: (changes: unknown) => this.topics.apply(changes as TopicChange[]),
      heard: (heard: GameEvent[], dropped: number) => this.tellEventListeners(heard, dropped),
      picture: (jpeg: Blob) => this.screen?.show(jpeg),
      error: (error: BridgeError) => this.onError(error),
      warning: options.onWarning ?? console.warn,
    };
    this.link = new Connection(url === undefined ? undefined : socketUrl(url), events, options.WebSocket);
    this.topics = new Topics(this.link, () => this.closeIfIdle());
  }

  get connection(): ConnectionState {
    return this.link.state;
  }

  /**
   * Why the client cannot connect, in words for the user. Its `code` is "unreachable", "wrong-token",
   * "wrong-origin", "wrong-host", "disconnected" or "protocol".
   */
  get connectionProblem(): BridgeError | undefined {
    return this.link.problem;
  }

  /** Rises with each message that changes what the client holds, a first answer included. */
  get version(): number {
    return this.topics.version;
  }

  /** Calls back when `connection` or `connectionProblem` changes, until the result is called. */
  readonly onConnection = (listener: () => void): (() => void) => {
    this.stateListeners.add(listener);
    return () => this.stateListeners.delete(listener);
  };

  /** @internal Keeps the connection open. Once every hold is let go and nothing is watched, it closes. */
  hold(): () => void {
    ++this.holds;
    this.wasHeld = true;
    this.link.open();
    return () => {
      --this.holds;
      clearTimeout(this.idleCheck);
      this.idleCheck = setTimeout(() => this.closeIfIdle(), LINGER_MS);
    };
  }

  /** Ends every watch. */
  close(): void {
    clearTimeout(this.idleCheck);
    this.link.close();
    this.topics.clear();
    this.eventListeners.clear();
  }

  /** Calls back with the selector's first value and with each one that differs, until the result is called. */
  watch<T>(selector: (game: GameState) => T, callback: (value: T) => void, equals?: Equals<T>): () => void {
    return this.follow(this.select(selector, equals), callback);
  }

  /** The same for a foreign world's snapshots. */
  watchWorld<T, S = Json>(id: string, selector: (snapshot: S) => T, callback: (value: T) => void, equals?: Equals<T>): () => void {
    return this.follow(this.selectWorld(id, selector, equals), callback);
  }

  /** @internal What `watch` and the hooks are built on. */
  select<T>(selector: (game: GameState) => T, equals: Equals<T> = Object.is, earlier?: Outcome<T>): Selection<T> {
    return new TrackedSelection(this.topics, (read) => selector(stateThrough(read)), equals, earlier);
  }

  /** @internal */
  selectWorld<T, S = Json>(id: string, selector: (snapshot: S) => T, equals: Equals<T> = Object.is, earlier?: Outcome<T>): Selection<T> {
    return new TrackedSelection(this.topics, (read) => selector(read("world", id) as S), equals, earlier);
  }

  /**
   * Gives the addresses that it made or changed. This client's edits in a row with one `merge` text are one
   * undo step, unless they pause for ten seconds. Give each drag, or each visit to a field, a text of its own.
   */
  edit(edit: Edit, merge?: string): Promise<string[]> {
    return this.link.request({ type: "edit", edit, merge }) as Promise<string[]>;
  }

  /** Lists a prefab's parameters, by its path from the scene's folder. */
  parameters(prefab: string): Promise<Parameter[]> {
    return this.link.request({ type: "parameters", prefab }) as Promise<Parameter[]>;
  }

  /** Makes an instance, and gives its address. This and the next two change the running game and no file, so they need play mode. */
  spawn(prefab: string, options: SpawnOptions = {}): Promise<string> {
    return this.link.request({ type: "spawn", prefab, ...options }) as Promise<string>;
  }

  /** Sets the arguments that `args` names, or none if one is wrong. The address "" is the scene. */
  async setArgs(address: string, args: Fields): Promise<void> {
    await this.link.request({ type: "setArgs", address, args });
  }

  /** Moves a node or a part under another node; "" is the top level. It keeps its address. */
  async reparent(address: string, parent: string, options: { readonly keepWorld?: boolean } = {}): Promise<void> {
    await this.link.request({ type: "reparent", address, parent, ...options });
  }

  pick(query: PickQuery): Promise<Hit | null> {
    return this.link.request({ type: "pick", ...query }) as Promise<Hit | null>;
  }

  input(event: InputEvent): void {
    this.link.send({ type: "input", ...event });
  }

  /** Sends an event to the components of the node at `to`, or with no address to all. The next frame delivers it. */
  async send(name: string, data?: Json, to?: string): Promise<void> {
    await this.link.request({ type: "send", name, data, to });
  }

  /** Calls back for each of the game's events of this name, or with "*" for all, until the result is called. */
  onEvent(name: string, listener: (event: GameEvent) => void): () => void {
    const entry = { name, listener };
    this.eventListeners.add(entry);
    this.link.open();
    this.askForEvents();
    return () => {
      if (this.eventListeners.delete(entry) && this.connection === "open") this.askForEvents();
    };
  }

  readonly play = (): Promise<void> => this.order("play");
  readonly pause = (): Promise<void> => this.order("pause");
  readonly step = (): Promise<void> => this.order("step");
  /** Returns to edit mode. */
  readonly stop = (): Promise<void> => this.order("stop");
  /** Merges in what has changed on disk. Where the two conflict, it fails with an error that has `conflict`. */
  readonly save = (): Promise<void> => this.order("save");

  /**
   * Saves, with the edits ("ours") or the disk ("theirs") winning where they conflict. If either has changed
   * since `conflict` was reported, it fails as `save` does, with the new conflict.
   */
  async saveKeeping(keep: "ours" | "theirs", conflict: SaveConflict): Promise<void> {
    await this.link.request({ type: "save", keep, conflict: conflict.id });
  }

  /** Asks for a picture after each visible change, until the result is called. A client has one such stream. */
  showPicture(width: number, height: number, show: (jpeg: Blob) => void): () => void {
    const screen = (this.screen = { width, height, show });
    this.link.open();
    this.askForPicture();
    return () => {
      if (this.screen !== screen) return;
      this.screen = undefined;
      this.askForPicture();
    };
  }

  private async order(type: string): Promise<void> {
    await this.link.request({ type });
  }

  private follow<T>(selection: Selection<T>, callback: (value: T) => void): () => void {
    const report = (): void => {
      const outcome = selection.get();
      try {
        if (outcome.kind === "error") throw outcome.error;
        if (outcome.kind === "value") callback(outcome.value);
      } catch (error) {
        this.onError(error);
      }
    };
    const stop = selection.subscribe(report);
    report();
    return stop;
  }

  private askForEvents(): void {
    this.link.send({ type: "listen", names: [...new Set([...this.eventListeners].map(({ name }) => name))] });
  }

  private tellEventListeners(heard: GameEvent[], dropped: number): void {
    for (const event of heard) {
      for (const entry of [...this.eventListeners]) {
        try {
          if ((entry.name === "*" || entry.name === event.name) && this.eventListeners.has(entry)) entry.listener(event);
        } catch (error) {
          this.onError(error);
        }
      }
    }
    if (dropped > 0) this.onError(new BridgeError({ code: "limit", message: `${dropped} events came too fast, and were left out.` }));
  }

  private askForPicture(): void {
    this.link.send({ type: "picture", width: this.screen?.width ?? 0, height: this.screen?.height ?? 0 });
  }

  private connectionChanged(state: ConnectionState): void {
    if (state === "open") this.topics.resubscribe();
    if (state === "open" && this.screen) this.askForPicture();
    if (state === "open" && this.eventListeners.size > 0) this.askForEvents();
    this.tellConnectionListeners();
  }

  private tellConnectionListeners(): void {
    for (const listener of [...this.stateListeners]) listener();
  }

  private closeIfIdle(): void {
    if (this.wasHeld && this.holds === 0 && this.topics.size === 0 && this.eventListeners.size === 0 && !this.screen) this.link.close();
  }
}
