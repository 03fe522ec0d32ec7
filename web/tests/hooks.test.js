import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { editFromElsewhere, root, startBrowser, startServer } from "./support.js";

const folder = mkdtempSync(join(tmpdir(), "diorama-"));
const sent = [];
let server, browser, page, socket;

before(async () => {
  const nodes = { a: { position: [0, 1, 0], components: { Health: { hp: 10 } } }, b: { position: [0, 2, 0] } };
  writeFileSync(join(folder, "main.scene.json"), JSON.stringify({ nodes }));
  writeFileSync(join(folder, "index.html"), '<body><script src="page.js"></script>');
  const entryPoints = [join(root, "web/tests/hooks-page.jsx")];
  await build({ entryPoints, bundle: true, jsx: "automatic", outfile: join(folder, "page.js") });
  server = await startServer("diorama", "serve", join(folder, "main.scene.json"), "--static", folder);
  browser = await startBrowser();
  page = await browser.newPage();
  await page.routeWebSocket(/\/ws/, (route) => {
    const upstream = route.connectToServer();
    route.onMessage((text) => {
      if (JSON.parse(text).type === "subscribe") socket = route;
      sent.push(JSON.parse(text));
      upstream.send(text);
    });
  });
  await page.goto(server.url);
});

after(async () => {
  await browser?.close();
  await server?.stop();
  rmSync(folder, { recursive: true });
});

const shows = (id, text) => page.locator(`#${id}`, { hasText: text }).waitFor();
const set = (address, field, value) => editFromElsewhere(page, { op: "set", address, field, value });
const subscriptions = () => sent.filter(({ type }) => type === "subscribe");

test("hooks from a second copy of the package find the provider, and ask only for what they read", async () => {
  await Promise.all([shows("health", /^10$/), shows("height", /^1$/), shows("light", "open")]);
  const topics = subscriptions().map(({ to, name }) => `${to} ${name}`);
  assert.deepEqual(topics.sort(), ["component Health", "node a", "world sea"]);
});

test("errors say what is wrong", async () => {
  assert.match(await page.textContent("#lost"), /inside <GameProvider/);
  await shows("sea", '"sea"');
});

test("a selector runs once for a frame that touches its topic, and renders only on a change", async () => {
  await page.evaluate(() => Object.assign(window.counts, { runs: 0, renders: 0 }));
  await set("a", "position", [0, 5, 0]);
  await shows("height", /^5$/);
  assert.deepEqual(await page.evaluate("counts"), { runs: 0, renders: 0 });
  await set("a", "components.Health.armour", 3);
  await page.waitForFunction("counts.runs > 0");
  assert.deepEqual(await page.evaluate("counts"), { runs: 1, renders: 0 });
  await set("a", "components.Health.hp", 7);
  await shows("health", /^7$/);
  // StrictMode calls a component twice for each render.
  assert.deepEqual(await page.evaluate("counts"), { runs: 2, renders: 2 });
});

test("a changed selector takes effect with no fallback between, and the topic that it left is dropped", async () => {
  await page.evaluate("fallbacks = 0");
  await page.getByRole("button").click();
  await shows("height", /^2$/);
  assert.equal(await page.evaluate("fallbacks"), 0);
  const dropped = () => sent.filter(({ type }) => type === "unsubscribe").map(({ id }) => id);
  const { id } = subscriptions().find(({ name }) => name === "a");
  for (let tries = 0; tries < 200 && !dropped().includes(id); ++tries) await sleep(100);
  assert.ok(dropped().includes(id));
});

test("after a drop the client reconnects and resubscribes", async () => {
  sent.length = 0;
  await socket.close();
  await set("a", "components.Health.hp", 3);
  await Promise.all([shows("health", /^3$/), shows("light", "open")]);
  assert.deepEqual(subscriptions().map(({ name }) => name).sort(), ["Health", "b"]);
});
