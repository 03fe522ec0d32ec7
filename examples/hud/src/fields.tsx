import type { Json, Vec3 } from "@diorama/react";
import { type ReactElement, useEffect, useRef, useState } from "react";

/** Makes an edit. Those in a row with the same `gesture` are one undo step. */
export type SetField = (field: string, value: Json, gesture?: string) => void;

let gestures = 0;
const newGesture = (): string => `gesture ${++gestures}`;

/** How long after the last key a typed text holds out against another value from the game. */
const TYPING_MS = 1500;

interface FieldProps<T> {
  label: string;
  field: string;
  value: T;
  set: SetField;
}

function NumberInput({ label, field, value, step, set }: FieldProps<number> & { step: number }): ReactElement {
  const rounded = Number(value.toFixed(2));
  const [draft, setDraft] = useState<{ text: string; typedAt: number }>();
  const gesture = useRef("");
  // A typed text such as "1.0" or "-" stands, until another tab or an undo changes the number.
  const overruled = draft !== undefined && draft.text !== "" && Math.abs(Number(draft.text) - value) > 0.005;
  useEffect(() => {
    if (!overruled) return;
    const timer = setTimeout(() => setDraft(undefined), draft.typedAt + TYPING_MS - performance.now());
    return () => clearTimeout(timer);
  }, [overruled, draft]);
  return (
    <input
      type="number"
      step={step}
      aria-label={label}
      value={draft?.text ?? rounded}
      onFocus={() => (gesture.current = newGesture())}
      onBlur={() => setDraft(undefined)}
      onKeyDown={({ key }) => key === "Enter" && (gesture.current = newGesture())}
      onChange={({ target }) => {
        setDraft({ text: target.value, typedAt: performance.now() });
        if (!Number.isNaN(target.valueAsNumber)) set(field, target.valueAsNumber, gesture.current);
      }}
    />
  );
}

/** Each axis is an edit of its own, since the other two may show what a script has made of them. */
export function VectorField({ label, field, value, step, set }: FieldProps<Vec3> & { step: number }): ReactElement {
  return (
    <div className="field">
      <span>{label}</span>
      {value.map((number, axis) => (
        <NumberInput key={axis} label={`${label} ${"xyz".charAt(axis)}`} field={`${field}.${axis}`} value={number} step={step} set={set} />
      ))}
    </div>
  );
}

function hexOf(color: Json | undefined): string {
  if (typeof color === "string") return color.length === 4 ? color.replace(/\w/g, "$&$&") : color;
  const channels = Array.isArray(color) ? (color as number[]).slice(0, 3) : [1, 1, 1];
  return `#${channels.map((c) => Math.round(Math.min(c, 1) * 255).toString(16).padStart(2, "0")).join("")}`;
}

export function ColourField({ label, field, value, set }: FieldProps<Json | undefined>): ReactElement {
  const input = useRef<HTMLInputElement>(null);
  const gesture = useRef(newGesture());
  // React's onChange fires for each move in the picker. The element's own event fires when the picker closes.
  useEffect(() => {
    const element = input.current;
    const endGesture = (): void => void (gesture.current = newGesture());
    element?.addEventListener("change", endGesture);
    return () => element?.removeEventListener("change", endGesture);
  }, []);
  return (
    <label className="field">
      <span>{label}</span>
      <input ref={input} type="color" value={hexOf(value)} onChange={({ target }) => set(field, target.value, gesture.current)} />
    </label>
  );
}
