// The HUD on a small scene from `diorama serve`, which has no weather. The tests go on from one another.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { editFromElsewhere, scratchFolder, startBrowser, startServer } from "./support.js";

const folder = scratchFolder();
const scenePath = join(folder, "main.scene.json");
const errors = [];
let server, browser, page;

const onDisk = (path = scenePath) => JSON.parse(readFileSync(path, "utf8")).nodes;
const writeScene = (nodes, path = scenePath) => writeFileSync(path, JSON.stringify({ nodes }, null, 2));
const press = (name) => page.getByRole("button", { name, exact: true }).click();
const clickMiddle = () => page.locator("canvas").click();
const shows = (selector, text) => page.locator(selector, { hasText: text }).waitFor();
const holds = (label, value) =>
  page.waitForFunction(([name, wanted]) => document.querySelector(`[aria-label="${name}"]`).value === wanted, [label, value]);
const hasColour = (value) => page.waitForFunction((wanted) => document.querySelector("[type=color]").value === wanted, value);

async function save() {
  await shows("#saved", "Unsaved");
  await press("Save");
  await shows("#saved", /^Saved$/);
}

before(async () => {
  writeScene({ wall: { mesh: { kind: "box", size: 30 }, material: { color: "#888888" } } }, join(folder, "house.scene.json"));
  writeScene({
    eye: { camera: {}, position: [0, 0, 60] },
    house: { prefab: "house.scene.json", position: [1, 0, 0], components: { Spin: { speed: 20 } } },
  });
  server = await startServer("diorama", "serve", scenePath, "--static", "examples/hud/dist");
  browser = await startBrowser();
  page = await browser.newPage({ viewport: { width: 900, height: 500 } });
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(server.url);
});

after(async () => {
  await browser?.close();
  await server?.stop();
  rmSync(folder, { recursive: true });
});

test("the page works without the weather", async () => {
  await shows("#town dd", /^3$/);
  await shows("#saved", /^Saved$/);
  assert.equal(await page.locator("#weather, [role=alert]").count(), 0);
});

test("a click selects the house, and the next its wall", async () => {
  await clickMiddle();
  await shows("#card h2", "house");
  await clickMiddle();
  await shows("#card h2", "wall");
});

test("two colours picked one after the other are two undo steps", async () => {
  for (const colour of ["#ff0000", "#00ff00"]) {
    await page.getByLabel("Colour").fill(colour);
    await hasColour(colour);
  }
  await press("Undo");
  await hasColour("#ff0000");
  await press("Undo");
  await hasColour("#888888");
});

test("typing one axis of a turning node saves that axis alone", async () => {
  await press("Select its parent");
  await shows("#card h2", "house");
  await page.waitForFunction(() => document.querySelector('[aria-label="Angles y"]').value !== "0");
  await press("Pause");
  await page.getByLabel("Angles x").fill("10");
  await save();
  assert.deepEqual(onDisk().house.eulerAngles, [10, 0, 0]);
});

test("a field follows another tab, even after typing in it", async () => {
  await page.getByLabel("Position x").fill("2");
  await shows("#saved", "Unsaved");
  await editFromElsewhere(page, { op: "set", address: "house", field: "position.0", value: 3 });
  await holds("Position x", "3");
});

test("an error on the card goes with the next edit that works", async () => {
  await page.getByLabel("Position z").fill("1e300");
  await page.locator("#card [role=alert]").waitFor();
  await page.getByLabel("Position z").fill("0");
  await page.locator("#card [role=alert]").waitFor({ state: "detached" });
});

test("a save merges a change on disk", async () => {
  writeScene({ ...onDisk(), shed: {} });
  await shows("[role=status]", "changed on disk");
  await save();
  assert.deepEqual([onDisk().house.position, onDisk().shed], [[3, 0, 0], {}]);
});

test("a conflict is shown with both values, and asked again if the disk changes meanwhile", async () => {
  const moveOnDisk = (x) => writeScene({ ...onDisk(), house: { ...onDisk().house, position: [x, 0, 0] } });
  await page.getByLabel("Position x").fill("4");
  await shows("#saved", "Unsaved");
  moveOnDisk(5);
  await press("Save");
  await shows("[role=alert]", /4.* here and .*5.* on disk/);
  moveOnDisk(6);
  await press("Keep mine");
  await shows("[role=alert]", /4.* here and .*6.* on disk/);
  await press("Keep the disk's");
  await holds("Position x", "6");
  assert.deepEqual(onDisk().house.position, [6, 0, 0]);
});

test("a broken file is named until it is mended", async () => {
  const nodes = onDisk();
  writeFileSync(scenePath, "{\n\n!");
  await shows("[role=alert]", "main.scene.json:3");
  writeScene({ ...nodes, barn: {} });
  await shows("#town dd", /^5$/);
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("at 390 pixels nothing sticks out or overlaps", async () => {
  await page.setViewportSize({ width: 390, height: 844 });
  const boxes = await Promise.all(["#town", "canvas", "#card", ".bar"].map((part) => page.locator(part).boundingBox()));
  boxes.forEach(({ x, y, width }, index) => {
    assert.ok(x >= 0 && x + width <= 390);
    if (index > 0) assert.ok(y >= boxes[index - 1].y + boxes[index - 1].height);
  });
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 390);
});

test("a wrong token is explained on the page, and logged by the server", async () => {
  const stranger = await browser.newPage();
  await stranger.goto(server.url.replace(/token=.*/, "token=0"));
  await stranger.getByRole("alert").getByText("token is missing or wrong").waitFor();
  await stranger.close();
  await editFromElsewhere(page, { op: "set", address: "barn", field: "scale", value: 2 });
  assert.match(server.log(), /client-refused.*token/);
});

test("a stopped server keeps a copy of the unsaved edits, and the page says that it is gone", async () => {
  await server.stop();
  assert.match(server.log(), /main\.scene\.json\.unsaved/);
  assert.deepEqual([onDisk(`${scenePath}.unsaved`).barn, onDisk().barn], [{ scale: 2 }, {}]);
  await shows("[role=alert]", "No Diorama server answers");
  assert.ok(await page.getByRole("button", { name: "Save" }).isDisabled());
  assert.deepEqual(errors, []);
});
