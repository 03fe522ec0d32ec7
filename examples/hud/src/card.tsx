import { type Json, useGame, useGameState, type Vec3 } from "@diorama/react";
import { type ReactElement, useState } from "react";
import { Panel } from "./panel.js";

function hexOf(color: Json | undefined): string {
  if (typeof color === "string") return color.length === 4 ? color.replace(/\w/g, "$&$&") : color;
  const channels = Array.isArray(color) ? (color as number[]) : [1, 1, 1];
  return `#${channels.map((c) => Math.round(c * 255).toString(16).padStart(2, "0")).join("")}`;
}

interface VectorProps {
  label: string;
  value: Vec3;
  step: number;
  onChange: (value: number[]) => void;
}

function VectorField({ label, value, step, onChange }: VectorProps): ReactElement {
  // What is being typed stands until the field is left, whatever the game says meanwhile.
  const [draft, setDraft] = useState<{ axis: number; text: string }>();
  return (
    <div className="field">
      <span>{label}</span>
      {value.map((number, axis) => (
        <input
          key={axis}
          type="number"
          step={step}
          aria-label={`${label} ${"xyz".charAt(axis)}`}
          value={draft?.axis === axis ? draft.text : Number(number.toFixed(2))}
          onBlur={() => setDraft(undefined)}
          onChange={({ target }) => {
            setDraft({ axis, text: target.value });
            if (!Number.isNaN(target.valueAsNumber)) onChange(value.map((old, i) => (i === axis ? target.valueAsNumber : old)));
          }}
        />
      ))}
    </div>
  );
}

/** The picked node's fields. Each change is an edit, which can be undone. */
export function NodeCard({ address, onSelect }: { address: string; onSelect: (address: string) => void }): ReactElement {
  const game = useGame();
  const node = useGameState((g) => g.node(address));
  const [problem, setProblem] = useState<string>();
  if (!node) {
    return (
      <Panel id="card" title="Gone">
        <p>{address} is no longer in the scene.</p>
      </Panel>
    );
  }
  const set = (field: string) => (value: Json) => {
    game.edit({ op: "set", address, field, value }, `${address} ${field}`).catch((error: Error) => setProblem(error.message));
  };
  const { parent } = node;
  return (
    <Panel id="card" title={node.name}>
      <p>{node.address}</p>
      {node.generated ? (
        <p>A script makes this node. Select its host to edit it.</p>
      ) : (
        <>
          <VectorField label="Position" value={node.position} step={0.5} onChange={set("position")} />
          <VectorField label="Angles" value={node.eulerAngles} step={15} onChange={set("eulerAngles")} />
          <VectorField label="Scale" value={node.scale} step={0.1} onChange={set("scale")} />
          {node.material && (
            <label className="field">
              <span>Colour</span>
              <input type="color" value={hexOf(node.material.color)} onChange={(e) => set("material.color")(e.target.value)} />
            </label>
          )}
          <label className="field">
            <span>Visible</span>
            <input type="checkbox" checked={node.visible} onChange={(e) => set("visible")(e.target.checked)} />
          </label>
        </>
      )}
      {parent !== null && (
        <div className="field">
          <button onClick={() => onSelect(parent)}>Select its parent</button>
        </div>
      )}
      {problem && <p role="alert">{problem}</p>}
    </Panel>
  );
}
