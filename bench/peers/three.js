// three.js in Chromium, on the system's OpenGL as Diorama is. Usage, with a display: node three.js SCENES BLOCKS
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { startBrowser } from "../../web/tests/support.js";

const [scenes, blocks] = process.argv.slice(2);
const city = `city${blocks}.scene.json`;
const names = [city, "block.scene.json", "lamp.scene.json"];
const files = Object.fromEntries(names.map((name) => [name, JSON.parse(readFileSync(join(scenes, name), "utf8"))]));
const entryPoints = [fileURLToPath(new URL("three-page.js", import.meta.url))];
const { outputFiles } = await build({ entryPoints, bundle: true, write: false });

const browser = await startBrowser(["--use-gl=angle", "--use-angle=gl", "--ignore-gpu-blocklist", "--enable-gpu", "--disable-gpu-watchdog"]);
try {
  const page = await browser.newPage();
  await page.addScriptTag({ content: outputFiles[0].text });
  const { least, device, calls } = await page.evaluate((given) => window.timeFrames(...given), [files, city, 1]);
  if (/swiftshader/i.test(device)) throw new Error(`Chromium drew with ${device}, not with the system's OpenGL`);
  console.error(`three.js made ${calls} draw calls on ${device}`);
  console.log(JSON.stringify({ peer: "three", workload: `city${blocks}`, measure: "frame_720p_wall", value: least, unit: "ms" }));
} finally {
  await browser.close();
}
