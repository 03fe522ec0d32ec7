// Starts the real programs and the system's Chromium. DIORAMA_BUILD and CHROMIUM name others.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a server until `stop`, and gives the URL that it printed. `log` gives its standard error so far. */
export async function startServer(program, ...words) {
  const path = resolve(root, process.env.DIORAMA_BUILD ?? "build/release", program);
  const child = spawn(path, words, { cwd: root, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const ended = once(child, "close");
  const failed = ended.then(([status]) => [new Error(`${program} ended with status ${status}: ${log}`)]);
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  if (url instanceof Error) throw url;
  return { url, log: () => log, stop: () => (child.kill("SIGINT"), ended) };
}

/** A new temporary folder, empty or with a copy of one of the project's. */
export function scratchFolder(copyOf) {
  const folder = mkdtempSync(join(tmpdir(), "diorama-"));
  if (copyOf) cpSync(join(root, copyOf), folder, { recursive: true });
  return folder;
}

function findChromium() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => ["chromium", "google-chrome"].map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error("Chromium is not on PATH. Install it, or name it in CHROMIUM.");
  return found;
}

export function startBrowser(graphics = ["--disable-gpu"]) {
  const args = [...graphics, "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: findChromium(), args });
}

/** Serves a folder's main.scene.json and its page, and opens that. The end of the test `t` stops both, and deletes the folder. */
export async function openServedPage(t, folder) {
  const server = await startServer("diorama", "serve", join(folder, "main.scene.json"), "--static", folder);
  t.after(() => server.stop().then(() => rmSync(folder, { recursive: true })));
  const browser = await startBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(server.url);
  return page;
}

/** Edits the game as a second client, and returns once the page has had time to show it. */
export function editFromElsewhere(page, edit) {
  return page.evaluate(async (op) => {
    const socket = new WebSocket(`ws://${location.host}/ws${location.search}`);
    socket.onopen = () => socket.send(JSON.stringify({ type: "edit", request: 1, edit: op }));
    const reply = await new Promise((done) => {
      socket.onmessage = ({ data }) => JSON.parse(data).request && done(JSON.parse(data));
    });
    socket.close();
    if (reply.error) throw new Error(reply.error.message);
    await new Promise((done) => setTimeout(done, 200));
  }, edit);
}
