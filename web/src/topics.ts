/** The client's copy of what it subscribes to. A topic lives while some selector reads it. */
import type { Connection } from "./connection.js";
import { applyPatch, type Step } from "./patch.js";
import { BridgeError, type Json, type Problem } from "./types.js";

/** Long enough for a suspended component to mount, and for a render to swap one selector for another. */
export const LINGER_MS = 2000;

export interface TopicChange {
  id: number;
  value?: Json;
  patch?: Step[];
  error?: Problem;
}

export class Topic {
  /** Undefined until the first answer. */
  value: Json | undefined;
  error: BridgeError | undefined;
  /** Rises with each answer, and when the topic is dropped. */
  revision = 0;
  readonly listeners = new Set<() => void>();
  expiry: ReturnType<typeof setTimeout> | undefined;
  arrive: () => void = () => undefined;
  readonly arrival = new Promise<void>((resolve) => (this.arrive = resolve));

  constructor(
    readonly id: number,
    readonly to: string,
    readonly name: string,
  ) {}
}

export class Topics {
  /** Rises with each message that changes a topic. */
  version = 0;
  private readonly byKey = new Map<string, Topic>();
  private readonly byId = new Map<number, Topic>();
  private lastId = 0;

  constructor(
    private readonly connection: Connection,
    private readonly onDrop: () => void,
  ) {}

  get size(): number {
    return this.byId.size;
  }

  get(to: string, name: string): Topic {
    let topic = this.byKey.get(`${to} ${name}`);
    if (!topic) {
      topic = new Topic(++this.lastId, to, name);
      this.byKey.set(`${to} ${name}`, topic);
      this.byId.set(topic.id, topic);
      this.connection.open();
      this.subscribe(topic);
    } else if (topic.revision > 0) {
      // A suspended component is no listener yet, and still needs what has arrived while it waits for more.
      this.expireIfUnread(topic);
    }
    return topic;
  }

  resubscribe(): void {
    for (const topic of this.byId.values()) this.subscribe(topic);
  }

  listen(topic: Topic, listener: () => void): void {
    topic.listeners.add(listener);
    clearTimeout(topic.expiry);
  }

  unlisten(topic: Topic, listener: () => void): void {
    topic.listeners.delete(listener);
    if (topic.revision > 0) this.expireIfUnread(topic);
  }

  /** Takes in a whole message before any listener runs, so that each sees one frame. */
  apply(changes: readonly TopicChange[]): void {
    const listeners = new Set<() => void>();
    for (const change of changes) {
      const topic = this.byId.get(change.id);
      if (!topic) continue;
      topic.error = change.error && new BridgeError(change.error);
      topic.value = change.patch ? applyPatch(topic.value ?? null, change.patch) : (change.value ?? null);
      if (topic.revision++ === 0) this.expireIfUnread(topic);
      topic.arrive();
      for (const listener of topic.listeners) listeners.add(listener);
    }
    ++this.version;
    for (const listener of listeners) listener();
  }

  clear(): void {
    for (const topic of [...this.byId.values()]) this.drop(topic);
  }

  private subscribe(topic: Topic): void {
    if (this.connection.state !== "open") return;
    const { id, to, name } = topic;
    this.connection.request({ type: "subscribe", id, to, name }).catch((error: BridgeError) => {
      if (error.code !== "disconnected") this.apply([{ id, error }]);
    });
  }

  private expireIfUnread(topic: Topic): void {
    if (topic.listeners.size > 0 || !this.byId.has(topic.id)) return;
    clearTimeout(topic.expiry);
    topic.expiry = setTimeout(() => this.drop(topic), LINGER_MS);
  }

  private drop(topic: Topic): void {
    clearTimeout(topic.expiry);
    this.byId.delete(topic.id);
    this.byKey.delete(`${topic.to} ${topic.name}`);
    ++topic.revision;
    this.connection.send({ type: "unsubscribe", id: topic.id });
    this.onDrop();
  }
}
