import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { build } from "esbuild";
import { root, startBrowser, startServer } from "./support.js";

const folder = mkdtempSync(join(tmpdir(), "diorama-"));
let server, browser, page;

const script = `return { fields = { down = { type = "string" } }, update = function(self)
  local down = {}
  for _, name in ipairs({ "mouse1", "mouse2", "mouse3", "space", "down", "w", "z", "1", "!", "shift", "del" }) do
    if game.input.down(name) then down[#down + 1] = name end
  end
  self.down = table.concat(down, " ")
end }`;

before(async () => {
  const scene = { scripts: { Keys: "keys.lua" }, nodes: { a: { components: { Keys: {} } } } };
  writeFileSync(join(folder, "main.scene.json"), JSON.stringify(scene));
  writeFileSync(join(folder, "keys.lua"), script);
  writeFileSync(join(folder, "index.html"), '<!doctype html><body><script src="page.js"></script>');
  const entryPoints = [join(root, "web/tests/input-page.jsx")];
  await build({ entryPoints, bundle: true, jsx: "automatic", outfile: join(folder, "page.js") });
  server = await startServer("diorama", "serve", join(folder, "main.scene.json"), "--static", folder);
  browser = await startBrowser();
  page = await browser.newPage();
  await page.goto(server.url);
  await gameSees("");
});

after(async () => {
  await browser?.close();
  await server?.stop();
  rmSync(folder, { recursive: true });
});

const gameSees = (keys) => page.getByText(`[${keys}]`, { exact: true }).waitFor();

test("buttons that overlap are each pressed and released, and no menu opens", async () => {
  await page.evaluate(() => addEventListener("contextmenu", (event) => (window.menuOpened = !event.defaultPrevented)));
  await page.mouse.move(50, 50);
  await page.mouse.down({ button: "left" });
  await page.mouse.down({ button: "right" });
  await gameSees("mouse1 mouse2");
  await page.mouse.up({ button: "left" });
  await gameSees("mouse2");
  await page.mouse.down({ button: "middle" });
  await page.mouse.move(500, 400);
  await page.mouse.up({ button: "right" });
  await gameSees("mouse3");
  await page.mouse.up({ button: "middle" });
  await gameSees("");
  assert.equal(await page.evaluate(() => window.menuOpened), false);
});

test("Space and the arrows go to the game and leave the page where it is, also when they repeat", async () => {
  await page.focus("canvas");
  for (const key of ["Space", "Space", "ArrowDown", "ArrowDown"]) await page.keyboard.down(key);
  await page.keyboard.press("End");
  await gameSees("space down");
  for (const key of ["Space", "ArrowDown"]) await page.keyboard.up(key);
  await gameSees("");
  assert.equal(await page.evaluate(() => scrollY), 0);
});

test("keys have the names that they have in a window, and Shift leaves none down", async () => {
  await page.focus("canvas");
  for (const key of ["Delete", "Shift", "Digit1"]) await page.keyboard.down(key);
  await gameSees("1 ! shift del");
  for (const key of ["Delete", "Shift", "Digit1"]) await page.keyboard.up(key);
  await gameSees("");
  await page.dispatchEvent("canvas", "keydown", { code: "KeyW", key: "z" });
  await gameSees("w");
  await page.dispatchEvent("canvas", "keyup", { code: "KeyW", key: "Z" });
  await gameSees("");
});

test("Tab takes the focus away, and that or the end of the viewport releases every key", async () => {
  for (const leave of [() => page.keyboard.press("Tab"), () => page.evaluate(() => window.removeViewport())]) {
    await page.focus("canvas");
    await page.keyboard.down("KeyW");
    await gameSees("w");
    await leave();
    await gameSees("");
    await page.keyboard.up("KeyW");
  }
});
