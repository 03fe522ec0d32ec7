/** The values of the bridge's protocol. */

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };
export type Vec3 = readonly [number, number, number];
export type Fields = Readonly<Record<string, Json>>;

export interface NodeState {
  readonly address: string;
  readonly name: string;
  readonly parent: string | null;
  readonly source: "mesh" | "model" | "prefab" | "light" | "camera" | "make" | null;
  /** A generated node cannot be edited. */
  readonly generated: boolean;
  readonly worldPosition: Vec3;
  /** Ancestors count. */
  readonly visible: boolean;
  readonly position: Vec3;
  readonly eulerAngles: Vec3;
  readonly scale: Vec3;
  readonly tags: readonly string[];
  readonly material: Fields | null;
  readonly components: Readonly<Record<string, Fields>>;
}

/** A component's fields, and the address of its node. */
export type Row<T = Fields> = T & { readonly $address: string };

/** A parameter or a variant set of a prefab or of the scene. */
export interface Parameter {
  readonly name: string;
  readonly type: "bool" | "integer" | "number" | "string" | "vec2" | "vec3" | "vec4" | "quat" | "color" | "ref" | "asset" | "any";
  /** Whether it takes a list of that type. */
  readonly array: boolean;
  readonly variantSet: boolean;
  /** As the file writes it. */
  readonly default: Json;
  readonly doc: string;
  readonly min?: number;
  readonly max?: number;
  readonly choices?: readonly string[];
}

/** What a spawned instance leaves out is as its prefab has it. */
export interface SpawnOptions {
  readonly args?: Fields;
  /** An address; the top level by default. */
  readonly parent?: string;
  readonly position?: Vec3;
  readonly eulerAngles?: Vec3;
  readonly scale?: Vec3;
}

export interface Stats {
  readonly nodes: number;
  readonly meshes: number;
}

export interface Status {
  readonly mode: "play" | "edit";
  readonly paused: boolean;
  readonly canUndo: boolean;
  readonly canRedo: boolean;
  /** Names the step that an undo would take back. All clients share one history. */
  readonly undoLabel: string | null;
  readonly redoLabel: string | null;
}

/** What went wrong, and where if a file is to blame. */
export interface Problem {
  readonly code: string;
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
}

/** The scene's files, by their paths on the server. */
export interface Files {
  /** Those whose edits are not on disk. */
  readonly unsaved: readonly string[];
  /** Those of `unsaved` that someone else has written meanwhile. A save merges the two. */
  readonly changedOnDisk: readonly string[];
  /** The files that do not load, and the errors of the scene and its scripts. */
  readonly problems: readonly Problem[];
}

/** One place where the edits ("ours") and the file on disk ("theirs") disagree. */
export interface ConflictPlace {
  /** "file" when the two cannot be merged at all, so that one must replace the other. */
  readonly conflict: "field" | "removed" | "key" | "place" | "file";
  readonly file: string;
  readonly address: string;
  readonly field?: string;
  readonly cause: string;
  readonly base?: Json;
  readonly ours?: Json;
  readonly theirs?: Json;
}

/** Why a save was refused. Pass it to `saveKeeping` to settle it. */
export interface SaveConflict {
  readonly id: string;
  /** How many places there are; `places` lists the first hundred. */
  readonly count: number;
  readonly places: readonly ConflictPlace[];
}

/** What a selector reads. Each call subscribes to just that, for as long as some selector makes it. */
export interface GameState {
  node(address: string): NodeState | null;
  /** Addresses; of the top level when none is given. */
  children(address?: string): readonly string[];
  queryByComponent<T = Fields>(type: string): readonly Row<T>[];
  queryByTag(tag: string): readonly string[];
  /** The arguments in force of an instance, by name; of the scene when no address is given. */
  args<T = Fields>(address?: string): T;
  /** The parameters of an instance's prefab; of the scene when no address is given. */
  parameters(address?: string): readonly Parameter[];
  stats(): Stats;
  status(): Status;
  files(): Files;
  /** Seconds played. It changes with every frame. */
  time(): number;
}

export interface Hit {
  readonly address: string;
  readonly distance: number;
  readonly point: Vec3;
  readonly normal: Vec3;
  /** The instances and generators' hosts that the node is a piece of, outermost first. */
  readonly owners: readonly string[];
}

/** A point of a picture, from its top left corner. */
export interface Pixel {
  readonly pixel: readonly [number, number];
  readonly size: readonly [number, number];
}

export type PickQuery = (Pixel | { readonly origin: Vec3; readonly direction: Vec3 }) & { readonly tag?: string };

export type InputEvent = Partial<Pixel> & {
  readonly press?: string;
  /** With `press`: what the key means in the user's layout, as `KeyboardEvent.key` gives it. */
  readonly meaning?: string;
  readonly release?: string;
  readonly releaseAll?: boolean;
};

/** `file` names a prefab to edit in place of the scene. */
export type Edit = { readonly file?: string } & (
  | { op: "set"; address: string; field: string; value: Json }
  | { op: "unset"; address: string; field: string }
  | { op: "add"; key: string; node: Json; parent?: string; index?: number }
  | { op: "remove"; address: string }
  | { op: "duplicate"; address: string; key?: string }
  | { op: "move"; address: string; parent?: string; index?: number; keepWorld?: boolean }
  | { op: "rename"; key: string; to: string }
  | { op: "replace"; address: string; node: Json }
  | { op: "paste"; text: string; parent?: string; index?: number }
  | { op: "undo" | "redo" }
);

export type ConnectionState = "closed" | "connecting" | "open" | "reconnecting";

export type Equals<T> = (a: T, b: T) => boolean;

/** `code` is the server's, such as "unknown-address", or the client's own "disconnected". */
export class BridgeError extends Error {
  override readonly name = "BridgeError";
  readonly code: string;
  readonly file?: string;
  readonly line?: number;
  /** Set when a save needs a choice between the edits and the file on disk. */
  readonly conflict?: SaveConflict;

  constructor(problem: Problem & { conflict?: SaveConflict }) {
    super(problem.message);
    this.code = problem.code;
    this.file = problem.file;
    this.line = problem.line;
    this.conflict = problem.conflict;
  }
}

/** An event of the game's. A node in its `data` is `{ $ref: address }`. */
export interface GameEvent {
  readonly name: string;
  /** The address that it was sent to; null if that node is gone, and absent if it was emitted to all. */
  readonly to?: string | null;
  readonly data: Json;
}
