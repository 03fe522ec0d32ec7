import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openServedPage, root, scratchFolder } from "./support.js";

test("a client spawns a prefab, sets its arguments and moves its part", async (t) => {
  const folder = scratchFolder();
  const write = (name, scene) => writeFileSync(join(folder, name), JSON.stringify({ diorama: 2, ...scene }));
  write("island.scene.json", { params: { lift: 1 }, nodes: { coin: { position: [0, { $param: "lift" }, 0] } } });
  write("main.scene.json", { nodes: { hero: { position: [5, 0, 0] } } });
  writeFileSync(join(folder, "index.html"), "<!doctype html>");
  cpSync(join(root, "web/dist"), join(folder, "dist"), { recursive: true });
  const page = await openServedPage(t, folder);

  const seen = await page.evaluate(async () => {
    const { GameClient } = await import("/dist/core.js");
    const game = new GameClient();
    const read = (selector) => new Promise((done) => game.watch(selector, done));
    await game.play();
    const [parameter] = await game.parameters("island.scene.json");
    const island = await game.spawn("island.scene.json", { args: { lift: 2 } });
    const args = await read((g) => g.args(island));
    await game.setArgs(island, { lift: 3 });
    await game.reparent(`${island}/coin`, "hero");
    const coin = await read((g) => g.node(`${island}/coin`).worldPosition);
    return { initial: parameter.default, args, coin, names: await read((g) => g.parameters(island).map(({ name }) => name)) };
  });
  assert.deepEqual(seen, { initial: 1, args: { lift: 2 }, coin: [5, 3, 0], names: ["lift"] });
});
