import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { editFromElsewhere, scratchFolder, startBrowser, startServer } from "./support.js";

const folder = scratchFolder("examples/town");
let server, browser, page;

before(async () => {
  server = await startServer("hud_server", join(folder, "town.scene.json"), "examples/hud/dist");
  browser = await startBrowser();
  page = await browser.newPage({ viewport: { width: 1100, height: 620 } });
  page.setDefaultTimeout(60000);
  await page.goto(server.url);
  await page.getByRole("button", { name: "Pause" }).click();
  await page.getByRole("button", { name: "Play" }).waitFor();
});

after(async () => {
  await browser?.close();
  await server?.stop();
  rmSync(folder, { recursive: true });
});

const rendersOf = async (panel) => Number((await page.textContent(`#${panel} small`)).match(/\d+/)[0]);
const addBox = (key, position, size) => editFromElsewhere(page, { op: "add", key, node: { mesh: { kind: "box", size }, position } });

test("a panel renders once for a related change, and never for an unrelated one", async () => {
  const first = await rendersOf("town");
  const nodes = Number((await page.textContent("#town dd")).replace(",", ""));
  await editFromElsewhere(page, { op: "set", address: "sun", field: "light.intensity", value: 2.9 });
  await addBox("crate", [0, -50, 0], 1);
  await page.locator("#town dd", { hasText: (nodes + 1).toLocaleString("en") }).waitFor();
  assert.equal(await rendersOf("town"), first + 1);
});

test("the foreign world goes on while the game is paused", async () => {
  const [weather, town] = [await page.textContent("#weather dl"), await rendersOf("town")];
  await page.waitForFunction((old) => document.querySelector("#weather dl").textContent !== old, weather);
  assert.equal(await rendersOf("town"), town);
});

test("a click picks a node, whose card edits it and shows its name as text", async () => {
  const name = "<img src=x onerror=alert(1)>";
  await addBox(name, [0, 8, 0], [400, 1, 400]);
  await page.locator("canvas").click({ position: { x: 550, y: 400 } });
  assert.equal(await page.textContent("#card h2"), name);
  assert.equal(await page.locator("#card img").count(), 0);

  await page.getByLabel("Position y").fill("9");
  await page.getByRole("button", { name: "Undo" }).focus();
  await page.waitForFunction(() => document.querySelector('[aria-label="Position y"]').value === "9");
  await page.getByRole("button", { name: "Undo" }).click();
  await page.waitForFunction(() => document.querySelector('[aria-label="Position y"]').value === "8");
  await page.getByRole("button", { name: "Undo" }).click();
  await page.locator("#card h2", { hasText: "Gone" }).waitFor();
});

test("the viewport shows the rendered picture", async () => {
  await page.waitForFunction(() => {
    const canvas = document.querySelector("canvas");
    const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 300, canvas.width, 1).data.buffer);
    return canvas.width === 1100 && new Set(pixels).size > 200;
  });
});
