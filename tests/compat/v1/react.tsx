/** Uses every export of @diorama/react and @diorama/react/core. It is type-checked, not run. */
import * as react from "@diorama/react";
import { BridgeError, GameClient, shallow } from "@diorama/react/core";
import type * as core from "@diorama/react/core";
import type { ReactElement } from "react";

export async function withoutReact(url: string, options: core.ClientOptions = { WebSocket, onError: console.log }): Promise<unknown> {
  const game: react.GameClient = new GameClient(url, options);
  const same: core.Equals<readonly unknown[]> = shallow;
  const read = (state: core.GameState): readonly unknown[] => {
    const node: core.NodeState | null = state.node("a");
    const place: core.Vec3 | undefined = node?.worldPosition;
    const material: core.Fields | null | undefined = node?.material;
    const rows: readonly core.Row<{ hp: number }>[] = state.queryByComponent<{ hp: number }>("Health");
    const { nodes, meshes }: core.Stats = state.stats();
    const { mode, paused, canUndo, canRedo }: core.Status = state.status();
    return [
      [node?.address, node?.name, node?.parent, node?.source, node?.generated, node?.visible, place, material],
      [node?.position, node?.eulerAngles, node?.scale, node?.tags, node?.components, rows[0]?.$address, rows[0]?.hp],
      [nodes, meshes, mode, paused, canUndo, canRedo, state.children(), state.children("a"), state.queryByTag("t"), state.time()],
    ];
  };
  const stops: (() => void)[] = [
    game.watch(read, console.log, same),
    game.watchWorld("sky", (sky: core.Json) => sky, console.log),
    game.onConnection(() => console.log(game.connection satisfies core.ConnectionState, game.version)),
    game.showPicture(16, 16, (jpeg: Blob) => console.log(jpeg.size)),
  ];
  const edits: core.Edit[] = [
    { op: "set", address: "a", field: "scale", value: 2, file: "p.scene.json" },
    { op: "unset", address: "a", field: "scale" },
    { op: "add", key: "b", node: {}, parent: "a", index: 0 },
    { op: "duplicate", address: "b", key: "c" },
    { op: "move", address: "c", parent: "b", index: 0, keepWorld: true },
    { op: "rename", key: "c", to: "d" },
    { op: "replace", address: "d", node: {} },
    { op: "paste", text: "{}", parent: "a", index: 0 },
    { op: "remove", address: "a" },
    { op: "undo" },
    { op: "redo" },
  ];
  const changed: string[][] = await Promise.all(edits.map((edit) => game.edit(edit, "drag")));
  const pixel: core.Pixel = { pixel: [1, 1], size: [2, 2] };
  const ray: core.PickQuery = { origin: [0, 0, 0], direction: [0, 0, -1], tag: "t" };
  const hit: core.Hit | null = (await game.pick(pixel)) ?? (await game.pick(ray));
  game.input({ ...pixel, press: "w", release: "a", releaseAll: true } satisfies core.InputEvent);
  const code = await Promise.all([game.play(), game.pause(), game.step(), game.stop(), game.save()]).catch(
    (error: unknown) => error instanceof BridgeError && error.code,
  );
  game.close();
  return [stops, changed, hit?.address, hit?.distance, hit?.point, hit?.normal, code];
}

function Panel(): ReactElement {
  const [time] = react.useGameState((game: react.GameState) => [game.time()], react.shallow);
  const rain: number = react.useWorldObservation("sky", (sky: { rain: number }) => sky.rain, Object.is);
  const connection: react.ConnectionState = react.useConnection();
  const view: react.ViewportProps = { onPick: (hit: react.Hit | null) => console.log(hit), maxSide: 512, style: { height: 9 } };
  return (
    <div onClick={react.useGame().pause} title={`${time} ${rain} ${connection}`}>
      <react.Viewport {...view} />
    </div>
  );
}

export function App({ url, client }: react.GameProviderProps): ReactElement {
  return (
    <react.GameProvider url={url} client={client}>
      <Panel />
    </react.GameProvider>
  );
}
