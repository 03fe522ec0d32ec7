import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { openServedPage, root, scratchFolder } from "./support.js";

const PAGE = `
  import { StrictMode, useState } from "react";
  import { createRoot } from "react-dom/client";
  import { GameProvider, useGame, useGameEvent } from "../dist/index.js";

  function Bell() {
    const game = useGame();
    const [heard, setHeard] = useState([]);
    useGameEvent("rung", (event) => setHeard([...heard, event.data.times]));
    return <button onClick={() => game.send("ring", { times: heard.length + 1 }, "bell")}>heard {heard.join()}.</button>;
  }
  createRoot(document.querySelector("div")).render(<StrictMode><GameProvider><Bell /></GameProvider></StrictMode>);`;

test("a page sends an event to a script, and hears each answer once", async (t) => {
  const folder = scratchFolder();
  const scene = { diorama: 2, scripts: { Bell: "bell.lua" }, nodes: { bell: { components: { Bell: {} } } } };
  writeFileSync(join(folder, "main.scene.json"), JSON.stringify(scene));
  writeFileSync(join(folder, "bell.lua"), 'return { on = { ring = function(self, e) game.emit("rung", { times = 10 * e.times }) end } }');
  writeFileSync(join(folder, "index.html"), '<div></div><script src="page.js"></script>');
  const stdin = { contents: PAGE, loader: "jsx", resolveDir: join(root, "web/tests") };
  await build({ stdin, bundle: true, jsx: "automatic", outfile: join(folder, "page.js") });
  const page = await openServedPage(t, folder);

  await page.getByText("heard .").click();
  await page.getByText("heard 10.").click();
  await page.getByText("20").waitFor();
  assert.equal(await page.textContent("button"), "heard 10,20.");
});
