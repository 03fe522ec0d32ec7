// The package as a user meets it: its manual's example, rendering on a server, and what is packed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { build } from "esbuild";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { GameProvider, GameSuspense, useConnection, useGameState, Viewport } from "../dist/index.js";
import { root, scratchFolder, startBrowser, startServer } from "./support.js";

const folder = scratchFolder();
const exampleIn = (page) => readFileSync(join(root, page), "utf8").match(/```tsx\n(.*?)```/s)[1];
let html, script, browser, server, origin;
/** It stands for the user's development server, whose origin is not the game's. */
const site = createServer((request, response) => {
  response.setHeader("Content-Type", request.url === "/page.js" ? "text/javascript" : "text/html; charset=utf-8");
  response.end(request.url === "/page.js" ? script : `<div id="root">${html}</div><script src="/page.js"></script>`);
});

before(async () => {
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "main.scene.json"), '{"nodes": {"a": {}, "b": {}, "c": {}}}');
  await once(site.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${site.address().port}`;
  server = await startServer("diorama", "serve", join(folder, "main.scene.json"), "--origin", `${origin}/`);
  browser = await startBrowser();
});

after(async () => {
  await browser?.close();
  await server?.stop();
  site.close();
  rmSync(folder, { recursive: true });
});

async function openPage(markup, contents, url) {
  const built = await build({ stdin: { contents, loader: "jsx", resolveDir: folder }, bundle: true, jsx: "automatic", write: false });
  [html, script] = [markup, built.outputFiles[0].text];
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(url);
  return { page, errors };
}

function openManualsExample(pageOrigin) {
  const { host, search } = new URL(server.url);
  writeFileSync(join(folder, "App.tsx"), exampleIn("docs/guides/react.md").replace("127.0.0.1:8080", host));
  const main = `import { createRoot } from "react-dom/client"; import App from "./App.tsx";
    createRoot(document.getElementById("root")).render(<App />);`;
  return openPage("", main, `${pageOrigin}/${search}`);
}

test("the examples of the manual and the README pass the type checker", () => {
  writeFileSync(join(folder, "manual.tsx"), exampleIn("docs/guides/react.md"));
  writeFileSync(join(folder, "readme.tsx"), exampleIn("web/README.md"));
  const options = "--noEmit --strict --skipLibCheck --jsx react-jsx --target ES2022 --module preserve --types react".split(" ");
  execFileSync(join(root, "node_modules/.bin/tsc"), [...options, "manual.tsx", "readme.tsx"], { cwd: folder, stdio: "inherit" });
});

test("the manual's example shows a value, from an origin that was named with a trailing slash", async () => {
  const { page, errors } = await openManualsExample(origin);
  await page.getByText("3 nodes").waitFor();
  assert.deepEqual(errors, []);
  await page.close();
});

test("a page from another origin is told the option that would let it in", async () => {
  const other = origin.replace("127.0.0.1", "localhost");
  const { page } = await openManualsExample(other);
  await page.getByRole("alert").getByText(`--origin ${other}`).waitFor();
  await page.close();
});

test("a page renders on a server, and hydrates without an error", async () => {
  const Count = () => useGameState((g) => `${g.stats().nodes} nodes`);
  const Light = () => createElement("p", null, useConnection());
  const waiting = createElement(GameSuspense, { fallback: "waiting" }, createElement(Count));
  const markup = renderToString(createElement(GameProvider, null, createElement(Light), createElement(Viewport), waiting));
  assert.match(markup, /^<p>closed<\/p><canvas.*<\/canvas>waiting$/);
  const main = `import { hydrateRoot } from "react-dom/client";
    import { GameProvider, GameSuspense, useConnection, useGameState, Viewport } from "@diorama/react";
    const Count = () => useGameState((g) => g.stats().nodes + " nodes");
    const Light = () => <p>{useConnection()}</p>;
    hydrateRoot(document.getElementById("root"), <GameProvider url="${server.url}">
      <Light /><Viewport /><GameSuspense fallback="waiting"><Count /></GameSuspense></GameProvider>);`;
  const { page, errors } = await openPage(markup, main, origin);
  await page.getByText("3 nodes").waitFor();
  assert.deepEqual(errors, []);
});

test("the packed package has its README and the licence", () => {
  const [{ files }] = JSON.parse(execFileSync("npm", ["pack", "--dry-run", "--json", "--silent", "--workspace", "web"], { cwd: root }));
  const paths = files.map(({ path }) => path);
  for (const path of ["README.md", "LICENSE", "dist/index.d.ts"]) assert.ok(paths.includes(path), path);
});
