#include <fmt/core.h>

#include <diorama/game.hpp>
#include <diorama/pack.hpp>
#include <set>
#include <string>

#include "budgets.hpp"
#include "command.hpp"
#include "console.hpp"
#include "open.hpp"
#include "output.hpp"

namespace diorama::cli {
namespace {

Result<> runPack(const Arguments& arguments) {
  const std::string scene = arguments.text("SCENE");
  const std::string output = arguments.text("--output");
  if (arguments.has("--arg"))
    return wrongUsage(
        "a pack holds every choice and no arguments; give --arg when you open the pack, or pack a layer from "
        "`diorama save --layer`");
  auto game = openGame(arguments, scene);
  if (!game) return fail(game.error());
  Game& opened = keepOpen(std::move(*game)).game;
  std::set<std::string> used;
  const Diagnostics problems = diagnoseWithCells(arguments, opened, [&] {
    for (std::string& file : opened.files()) used.insert(std::move(file));
    return opened.diagnostics();
  });

  progress("Packing");
  Result<Pack> pack = makePack(scene, {.source = worldOptions(arguments.text("--project")),
                                       .extraFiles = {used.begin(), used.end()},
                                       .world = &opened.world()});
  if (!pack) return fail(pack.error());
  report(problems);
  report(pack->warnings);
  const std::size_t count = pack->files.size();
  pack->files.push_back(scene);
  if (auto written = writeProduct(output, pack->bytes, pack->files); !written) return written;
  note(fmt::format("Packed {} file{} into {} ({} bytes)", count, count == 1 ? "" : "s", output,
                   pack->bytes.size()));
  return {};
}

const Registration kPackCommand({
    .name = "pack",
    .group = Group::Share,
    .summary = "Put a scene and all that it uses into one file",
    .details =
        "A pack holds the scene's prefabs, models, images, materials and scripts, and opens wherever a scene "
        "does. The same files always give the same bytes. If one of them is missing or broken, nothing is "
        "written.\n\nA script's files are found by its string literals and by what it uses while the scene "
        "opens; with --frames, also by what it spawns in those frames.",
    .opens = Opens::ForEdit,
    .loads = Loads::OneByOne,
    .arguments = {kSceneArgument},
    .options = {{"-o, --output OUT.pack", "The pack to write; - is standard output", true}},
    .examples = {{"pack town.scene.json -o town.pack", "Make one file to hand on"}},
    .run = runPack,
});

}  // namespace
}  // namespace diorama::cli
