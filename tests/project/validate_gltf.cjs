// Prints the errors that Khronos's validator finds in the given .glb files, and fails if there are any.
// It exits with 77 when the validator is not installed; NODE_PATH can say where it is.
const fs = require("node:fs");

let validator;
try {
  validator = require("gltf-validator");
} catch {
  process.exit(77);
}

(async () => {
  for (const path of process.argv.slice(2)) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)));
    for (const issue of report.issues.messages.filter((each) => each.severity === 0)) {
      console.log(`${path}: ${issue.code} at ${issue.pointer}: ${issue.message}`);
      process.exitCode = 1;
    }
  }
})();
