#include <fmt/core.h>

#include <diorama/export.hpp>
#include <diorama/game.hpp>

#include "command.hpp"
#include "console.hpp"
#include "open.hpp"
#include "output.hpp"

namespace diorama::cli {
namespace {

Result<> runExport(const Arguments& arguments) {
  const std::string output = arguments.text("--output");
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
    .summary = "Write the scene as a glTF 2.0 file",
    .details =
        "The file has the hierarchy, names, materials, textures, lights, cameras, skins and clips, generated "
        "nodes included, and stores each mesh once. Components and tags go into extras. A warning names "
        "each kind of thing that glTF cannot hold.",
    .opens = Opens::ForPlay,
    .arguments = {kSceneArgument},
    .options = {{"-o, --output OUT.glb", "The file to write; - is standard output", true},
                {"--instancing",
                 "Gather the nodes that draw one mesh with EXT_mesh_gpu_instancing; they lose their names"}},
    .examples = {{"export town.scene.json -o town.glb", "For Blender or a web viewer"},
                 {"export city.scene.json -o city.glb --instancing", "A large scene in few nodes"}},
    .run = runExport,
});

}  // namespace
}  // namespace diorama::cli
