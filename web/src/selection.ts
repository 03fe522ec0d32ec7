/** Runs a selector, learns which topics it reads, and runs it again only when one of those changes. */
import { standIn } from "./stand-ins.js";
import type { Topic, Topics } from "./topics.js";
import type { Equals, Json } from "./types.js";

export type Outcome<T> =
  | { readonly kind: "value"; readonly value: T }
  | { readonly kind: "pending"; readonly arrival: Promise<unknown> }
  | { readonly kind: "error"; readonly error: unknown };

export type Read = (to: string, name?: string) => Json;

/** In the shape that `useSyncExternalStore` takes. `get` gives the same object until the outcome changes. */
export interface Selection<T> {
  readonly get: () => Outcome<T>;
  readonly subscribe: (onChange: () => void) => () => void;
}

const NOT_ARRIVED = new Error("The game has not answered yet; the selector will run again when it has.");
/** Reads that follow a stand-in are guesses. They stop at this many topics, short of the server's limit of 1,000. */
const MOST_TOPICS_FOR_GUESSES = 900;

export class TrackedSelection<T> implements Selection<T> {
  private outcome: Outcome<T> | undefined;
  /** Each topic that the last run read, with its revision then. */
  private reads = new Map<Topic, number>();
  private readonly subscribers = new Set<() => void>();
  private announced: Outcome<T> | undefined;

  /** `earlier` is kept, as the same object, if the first value equals it, and stands until that value arrives. */
  constructor(
    private readonly topics: Topics,
    private readonly run: (read: Read) => T,
    private readonly equals: Equals<T>,
    private readonly earlier?: Outcome<T>,
  ) {}

  readonly get = (): Outcome<T> => {
    if (this.outcome && [...this.reads].every(([topic, revision]) => topic.revision === revision)) return this.outcome;
    const next = this.evaluate();
    const last = this.outcome ?? this.earlier;
    if (last?.kind !== "value") return (this.outcome = next);
    // A selector that has a value keeps it while a topic that it has just begun to read is on its way.
    const stands = next.kind === "pending" || (next.kind === "value" && this.equals(last.value, next.value));
    return (this.outcome = stands ? last : next);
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
    const outcome = this.runOnce(false);
    const missing = (): Topic[] => [...reads.keys()].filter((topic) => topic.value === undefined);
    if (outcome.kind === "error" && missing().length > 0) this.runOnce(true);
    if (this.subscribers.size > 0) {
      for (const topic of reads.keys()) this.topics.listen(topic, this.notify);
      for (const topic of before.keys()) if (!reads.has(topic)) this.topics.unlisten(topic, this.notify);
    }
    const arrivals = missing().map((topic) => topic.arrival);
    return arrivals.length > 0 ? { kind: "pending", arrival: Promise.all(arrivals) } : outcome;
  }

  /** The outcome means nothing if the selector was given a stand-in. */
  private runOnce(nodesExist: boolean): Outcome<T> {
    let guesses = 0;
    try {
      const value = this.run((to, name = "") => {
        // Counting the guesses too ends a loop that a stand-in would never end.
        if (guesses > 0 && Math.max(guesses, this.topics.size) >= MOST_TOPICS_FOR_GUESSES) throw NOT_ARRIVED;
        const topic = this.topics.get(to, name);
        this.reads.set(topic, topic.revision);
        if (topic.error) throw topic.error;
        if (topic.value !== undefined) return topic.value;
        // Nothing can stand in for a foreign world's snapshot, whose shape is unknown.
        if (to === "world") throw NOT_ARRIVED;
        ++guesses;
        return standIn(to, name, nodesExist);
      });
      return { kind: "value", value };
    } catch (error) {
      return { kind: "error", error };
    }
  }
}
