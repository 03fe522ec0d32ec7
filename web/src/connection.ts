/** One WebSocket that comes back after a drop, with requests and their replies. */
import { whyNotConnected } from "./failure.js";
import { BridgeError, type ConnectionState, type GameEvent, type Problem } from "./types.js";

const PROTOCOL = 1;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 5000;

type ServerMessage =
  | { type: "hello"; protocol: number }
  | { type: "update"; changes: unknown }
  | { type: "reply"; request: number; result?: unknown; error?: Problem; warnings?: Problem[] }
  | { type: "events"; events: GameEvent[]; dropped: number }
  | { type: "error"; error: Problem };

export interface ConnectionEvents {
  state(state: ConnectionState): void;
  /** `Connection.problem` has become this. */
  problem(problem: BridgeError): void;
  update(changes: unknown): void;
  heard(events: GameEvent[], dropped: number): void;
  picture(jpeg: Blob): void;
  error(error: BridgeError): void;
  warning(warning: Problem): void;
}

/** From the URL that the server printed, or that of a page that it serves. */
export function socketUrl(url: string): string {
  if (!/^(http|ws)s?:\/\/./i.test(url.trim())) {
    throw new TypeError(`"${url}" is not a server's URL. Use the one that it printed, such as http://127.0.0.1:8080/?token=…`);
  }
  const parsed = new URL(url);
  const scheme = parsed.protocol === "https:" || parsed.protocol === "wss:" ? "wss" : "ws";
  return `${scheme}://${parsed.host}/ws?token=${encodeURIComponent(parsed.searchParams.get("token") ?? "")}`;
}

export class Connection {
  state: ConnectionState = "closed";
  /** Why the last try to connect failed. It is unset while the connection is open, and until that is known. */
  problem: BridgeError | undefined;
  private socket: WebSocket | undefined;
  private retry: ReturnType<typeof setTimeout> | undefined;
  private delay = FIRST_RETRY_MS;
  private lastRequest = 0;
  private readonly waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  /** Requests made while the first connection is under way. */
  private early: string[] = [];

  /** A page that is rendered on a server has no URL and may have no WebSocket, so neither is needed before `open`. */
  constructor(
    private readonly url: string | undefined,
    private readonly events: ConnectionEvents,
    private readonly Socket: typeof WebSocket | undefined,
  ) {}

  open(): void {
    if (this.state !== "closed") return;
    this.dial();
    this.state = "connecting";
    // A read during a render may get here, and listeners must not run inside one.
    queueMicrotask(() => this.events.state(this.state));
  }

  close(): void {
    clearTimeout(this.retry);
    this.hangUp();
    this.problem = undefined;
    this.enter("closed");
  }

  /** Dropped unless the connection is open. */
  send(message: object): void {
    if (this.state === "open") this.socket?.send(JSON.stringify(message));
  }

  request(message: object): Promise<unknown> {
    this.open();
    if (this.state === "reconnecting") return Promise.reject(this.disconnected());
    const request = ++this.lastRequest;
    if (this.state === "open") this.send({ ...message, request });
    else this.early.push(JSON.stringify({ ...message, request }));
    return new Promise((resolve, reject) => this.waiting.set(request, { resolve, reject }));
  }

  private enter(state: ConnectionState): void {
    if (this.state === state) return;
    this.state = state;
    this.events.state(state);
  }

  private dial(): void {
    const { url, Socket = WebSocket } = this;
    if (url === undefined) throw new TypeError("Outside a browser, a GameClient needs the URL that the server printed.");
    const socket = (this.socket = new Socket(url));
    socket.onmessage = ({ data }: MessageEvent<unknown>) => {
      if (typeof data === "string") this.receive(JSON.parse(data) as ServerMessage);
      else this.events.picture(new Blob([data as BlobPart], { type: "image/jpeg" }));
    };
    // A close follows each error.
    socket.onerror = () => undefined;
    socket.onclose = () => {
      // A drop is worth explaining only if the next try fails too.
      if (this.state !== "open") void whyNotConnected(url).then((problem) => this.state === "reconnecting" && this.blame(problem));
      this.hangUp();
      this.retry = setTimeout(() => this.dial(), this.delay);
      this.delay = Math.min(this.delay * 2, LONGEST_RETRY_MS);
      this.enter("reconnecting");
    };
  }

  private blame(problem: BridgeError): void {
    if (problem.message === this.problem?.message) return;
    this.problem = problem;
    this.events.problem(problem);
  }

  private disconnected(): BridgeError {
    return new BridgeError({ code: "disconnected", message: this.problem?.message ?? "The connection to the game is down." });
  }

  private hangUp(): void {
    if (this.socket) {
      this.socket.onmessage = this.socket.onclose = null;
      this.socket.close();
      this.socket = undefined;
    }
    this.early = [];
    for (const request of this.waiting.values()) request.reject(this.disconnected());
    this.waiting.clear();
  }

  private receive(message: ServerMessage): void {
    if (message.type === "update") {
      this.events.update(message.changes);
    } else if (message.type === "events") {
      this.events.heard(message.events, message.dropped);
    } else if (message.type === "error") {
      this.events.error(new BridgeError(message.error));
    } else if (message.type === "reply") {
      const request = this.waiting.get(message.request);
      this.waiting.delete(message.request);
      if (message.error) request?.reject(new BridgeError(message.error));
      else request?.resolve(message.result);
      for (const warning of message.warnings ?? []) this.events.warning(warning);
    } else if (message.type === "hello") {
      this.greet(message.protocol);
    }
  }

  private greet(protocol: number): void {
    if (protocol !== PROTOCOL) {
      this.close();
      const message = `The server speaks protocol ${protocol}, and this client ${PROTOCOL}. Update the older one.`;
      this.blame(new BridgeError({ code: "protocol", message }));
      return;
    }
    this.delay = FIRST_RETRY_MS;
    this.problem = undefined;
    this.enter("open");
    for (const text of this.early.splice(0)) this.socket?.send(text);
  }
}
