import { useConnection, useGame, useGameState } from "@diorama/react";
import type { ReactElement } from "react";
import { ColourField, type SetField, VectorField } from "./fields.js";
import { Panel } from "./panel.js";
import { useFailure } from "./problems.js";

/** The picked node's fields. Each change is an edit, which can be undone. */
export function NodeCard({ address, onSelect }: { address: string; onSelect: (address: string) => void }): ReactElement {
  const game = useGame();
  const live = useConnection() === "open";
  const node = useGameState((g) => g.node(address));
  const parent = node?.parent ?? null;
  const parentHidden = useGameState((g) => parent !== null && g.node(parent)?.visible === false);
  const { failure, attempt } = useFailure();
  if (!node) {
    return (
      <Panel id="card" title="Gone">
        <p>{address} is no longer in the scene.</p>
      </Panel>
    );
  }
  const set: SetField = (field, value, gesture) => void attempt(game.edit({ op: "set", address: node.address, field, value }, gesture));
  return (
    <Panel id="card" title={node.name}>
      <p>{node.address}</p>
      {node.generated ? (
        <p>A script makes this node. Select its host to edit it.</p>
      ) : (
        <fieldset disabled={!live}>
          <VectorField label="Position" field="position" value={node.position} step={0.5} set={set} />
          <VectorField label="Angles" field="eulerAngles" value={node.eulerAngles} step={15} set={set} />
          <VectorField label="Scale" field="scale" value={node.scale} step={0.1} set={set} />
          {node.material && <ColourField label="Colour" field="material.color" value={node.material.color} set={set} />}
          <label className="field">
            <span>Visible</span>
            <input type="checkbox" checked={node.visible} disabled={parentHidden} onChange={(e) => set("visible", e.target.checked)} />
            {parentHidden && <small>Its parent is hidden.</small>}
          </label>
        </fieldset>
      )}
      {parent !== null && (
        <div className="field">
          <button onClick={() => onSelect(parent)}>Select its parent</button>
        </div>
      )}
      {failure && <p role="alert">{failure.message}</p>}
    </Panel>
  );
}
