#include <fmt/core.h>

#include <diorama/export.hpp>
#include <diorama/game.hpp>
#include <diorama/import_kind.hpp>

#include "command.hpp"
#include "console.hpp"
#include "importing/usd.hpp"
#include "open.hpp"
#include "output.hpp"

namespace diorama::cli {
namespace {

Result<> exportUsd(const Arguments& arguments) {
  if (arguments.has("--instancing"))
    return wrongUsage("--instancing is for glTF; USD always keeps the scene's instances");
  if (arguments.has("--around")) return wrongUsage("--around is for glTF; USD always has the whole world");
  for (const char* option : {"--plugin", "--trust"}) {
    if (arguments.has(option))
      return wrongUsage(fmt::format("USD export loads no plugins, so {} does not apply", option));
  }
  std::vector<std::string> words{"export"};
  arguments.passOn(words, {"--edit", "--json"},
                   {"--output", "--arg", "--project", "--frames", "--input", "--seed", "--saves"});
  words.insert(words.end(), {"--", arguments.text("SCENE")});
  return runUsdProgram(std::move(words));
}

Result<> runExport(const Arguments& arguments) {
  const std::string output = arguments.text("--output");
  if (importKindOf(output) == ImportKind::Usd) return exportUsd(arguments);
  if (output.ends_with(".gltf"))
    return wrongUsage("export writes binary glTF; give the output the extension .glb");
  const Result<OpenScene> opened = openScene(arguments);
  if (!opened) return fail(opened.error());

  progress("Exporting");
  const Result<Export> glb = exportGlb(opened->world, {.instancing = arguments.has("--instancing")});
  if (!glb) return fail(glb.error());
  report(glb->warnings);
  if (auto written = writeProduct(output, glb->bytes, opened->game.files()); !written) return written;
  note(fmt::format("Exported {} ({} bytes)", output, glb->bytes.size()));
  return {};
}

const Registration kExportCommand({
    .name = "export",
    .group = Group::Share,
    .summary = "Write the scene as glTF 2.0 or USD",
    .details =
        "A .glb file has the hierarchy, names, materials, textures, lights, cameras, skins and clips, "
        "generated "
        "nodes included, and stores each mesh once. Components and tags go into extras. A warning names "
        "each kind of thing that glTF cannot hold.\n\n"
        "A name that ends in .usda, .usdc, .usd or .usdz gives USD, with a layer for each prefab and with "
        "instances, overrides and variant sets kept. That needs Diorama's Python package and OpenUSD.",
    .opens = Opens::ForPlay,
    .arguments = {kSceneArgument},
    .options = {{"-o, --output OUT.glb", "The file to write, glTF or USD; - is glTF on standard output",
                 true},
                {"--instancing",
                 "Gather the nodes that draw one mesh with EXT_mesh_gpu_instancing; they lose their names"}},
    .examples = {{"export town.scene.json -o town.glb", "For Blender or a web viewer"},
                 {"export city.scene.json -o city.glb --instancing", "A large scene in few nodes"},
                 {"export town.scene.json -o town.usda",
                  "USD, with its prefabs in the folder town.usda.layers"}},
    .run = runExport,
});

}  // namespace
}  // namespace diorama::cli
