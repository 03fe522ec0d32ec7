/** Runs a selector, learns which topics it reads, and runs it again only when one of those changes. */
import type { Topic, Topics } from "./topics.js";
import type { Equals, Json } from "./types.js";

export type Outcome<T> =
  | { readonly kind: "value"; readonly value: T }
  | { readonly kind: "pending"; readonly arrival: Promise<void> }
  | { readonly kind: "error"; readonly error: unknown };

export type Read = (to: string, name?: string) => Json;

/** In the shape that `useSyncExternalStore` takes. `get` gives the same object until the outcome changes. */
export interface Selection<T> {
  readonly get: () => Outcome<T>;
  readonly subscribe: (onChange: () => void) => () => void;
}

const NOT_ARRIVED = new Error("The game has not answered yet; the selector will run again when it has.");

export class TrackedSelection<T> implements Selection<T> {
  private outcome: Outcome<T> | undefined;
  /** Each topic that the last run read, with its revision then. */
  private reads = new Map<Topic, number>();
  private readonly subscribers = new Set<() => void>();
  private announced: Outcome<T> | undefined;

  /** `earlier` is kept, as the same object, if the first value equals it. */
  constructor(
    private readonly topics: Topics,
    private readonly run: (read: Read) => T,
    private readonly equals: Equals<T>,
    private readonly earlier?: Outcome<T>,
  ) {}

  readonly get = (): Outcome<T> => {
    if (this.outcome && [...this.reads].every(([topic, revision]) => topic.revision === revision)) return this.outcome;
    const next = this.evaluate();
    const last = this.outcome?.kind === "pending" ? this.earlier : (this.outcome ?? this.earlier);
    const same = last?.kind === "value" && next.kind === "value" && this.equals(last.value, next.value);
    // A selector that has a value keeps it while a topic that it has just begun to read is on its way.
    if (next.kind === "pending" && this.outcome?.kind === "value") return this.outcome;
    return (this.outcome = same ? last : next);
  };

  readonly subscribe = (onChange: () => void): (() => void) => {
    this.announced = this.get();
    this.subscribers.add(onChange);
    for (const topic of this.reads.keys()) this.topics.listen(topic, this.notify);
    return () => {
      this.subscribers.delete(onChange);
      if (this.subscribers.size > 0) return;
      for (const topic of this.reads.keys()) this.topics.unlisten(topic, this.notify);
    };
  };

  private readonly notify = (): void => {
    if (this.subscribers.size === 0 || this.announced === this.get()) return;
    this.announced = this.outcome;
    for (const subscriber of [...this.subscribers]) subscriber();
  };

  private evaluate(): Outcome<T> {
    const before = this.reads;
    const reads = (this.reads = new Map<Topic, number>());
    const missing: Topic[] = [];
    let outcome: Outcome<T>;
    try {
      const value = this.run((to, name = "") => {
        const topic = this.topics.get(to, name);
        reads.set(topic, topic.revision);
        if (topic.error) throw topic.error;
        if (topic.value !== undefined) return topic.value;
        missing.push(topic);
        throw NOT_ARRIVED;
      });
      outcome = { kind: "value", value };
    } catch (error) {
      outcome = { kind: "error", error };
    }
    if (this.subscribers.size > 0) {
      for (const topic of reads.keys()) this.topics.listen(topic, this.notify);
      for (const topic of before.keys()) if (!reads.has(topic)) this.topics.unlisten(topic, this.notify);
    }
    return missing[0] ? { kind: "pending", arrival: missing[0].arrival } : outcome;
  }
}
