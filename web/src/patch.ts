import type { Fields, Json } from "./types.js";

type Path = readonly (string | number)[];
export type Step = readonly [Path] | readonly [Path, Json] | readonly [Path, number, number, readonly Json[]];

function applyStep(value: Json, step: Step, depth: number): Json {
  const key = step[0][depth];
  if (key === undefined) {
    if (step.length !== 4) return step[1] ?? null;
    const items = value as readonly Json[];
    return [...items.slice(0, step[1]), ...step[3], ...items.slice(step[1] + step[2])];
  }
  if (typeof key === "number") {
    const items = [...(value as readonly Json[])];
    items[key] = applyStep(items[key] ?? null, step, depth + 1);
    return items;
  }
  const { [key]: old, ...others } = value as Fields;
  if (step.length === 1 && depth === step[0].length - 1) return others;
  return { ...(value as Fields), [key]: applyStep(old ?? null, step, depth + 1) };
}

/** Gives a new value that shares every untouched part with the old one, so `Object.is` finds what changed. */
export function applyPatch(value: Json, steps: readonly Step[]): Json {
  return steps.reduce((current, step) => applyStep(current, step, 0), value);
}
