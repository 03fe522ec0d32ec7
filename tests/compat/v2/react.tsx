/** Uses every export and member that 1.1 adds to @diorama/react and @diorama/react/core. It is type-checked, not run. */
import * as react from "@diorama/react";
import { BridgeError, type GameClient } from "@diorama/react/core";
import type * as core from "@diorama/react/core";
import type { ReactElement } from "react";

function read(state: core.GameState): readonly unknown[] {
  const [parameter]: readonly core.Parameter[] = state.parameters("a");
  const { unsaved, changedOnDisk, problems }: core.Files = state.files();
  const problem: core.Problem | undefined = problems[0];
  const { undoLabel, redoLabel }: core.Status = state.status();
  return [
    [parameter?.name, parameter?.type, parameter?.array, parameter?.variantSet, parameter?.default, parameter?.doc],
    [parameter?.min, parameter?.max, parameter?.choices, state.parameters(), state.args(), state.args<{ hp: number }>("a").hp],
    [unsaved, changedOnDisk, problem?.code, problem?.message, problem?.file, problem?.line, undoLabel, redoLabel],
  ];
}

async function save(game: GameClient): Promise<unknown> {
  try {
    return await game.save();
  } catch (error) {
    if (!(error instanceof BridgeError) || !error.conflict) throw error;
    const conflict: core.SaveConflict = error.conflict;
    const place: core.ConflictPlace | undefined = conflict.places[0];
    await game.saveKeeping(place?.conflict === "file" ? "theirs" : "ours", conflict);
    return [error.file, error.line, conflict.id, conflict.count, place?.file, place?.address, place?.field, place?.cause, place?.base, place?.ours, place?.theirs];
  }
}

export async function withoutReact(game: GameClient): Promise<unknown> {
  const options: core.SpawnOptions = { args: { hp: 1 }, parent: "a", position: [0, 0, 0], eulerAngles: [0, 0, 0], scale: [1, 1, 1] };
  const address: string = await game.spawn("p.scene.json", options);
  await game.setArgs(address, { hp: 2 });
  await game.reparent(address, "", { keepWorld: true });
  await game.send("knock", { times: 1 }, address);
  game.input({ press: "KeyQ", meaning: "a" });
  const parameters: core.Parameter[] = await game.parameters("p.scene.json");
  const owners: readonly string[] | undefined = (await game.pick({ pixel: [1, 1], size: [2, 2] }))?.owners;
  const stop: () => void = game.onEvent("*", (event: core.GameEvent) => console.log(event.name, event.to, event.data));
  return [parameters, owners, stop, game.watch(read, console.log), game.connectionProblem?.code, await save(game)];
}

export function Panel(): ReactElement {
  react.useGameEvent("knock", (event: react.GameEvent) => console.log(event));
  const problem: react.BridgeError | undefined = react.useConnectionProblem();
  return <react.GameSuspense fallback={<p>…</p>}>{problem?.message}</react.GameSuspense>;
}
