#include <algorithm>
#include <diorama/game.hpp>

#include "changing.hpp"
#include "console.hpp"
#include "output.hpp"

namespace diorama::cli {
namespace {

void warnOfShearedRoots(const World& world, const std::vector<NodeId>& roots) {
  for (const NodeId root : roots) {
    const auto holdsIt = [&](NodeId other) { return other != root && world.contains(other, root); };
    if (std::ranges::any_of(roots, holdsIt)) continue;
    const Affine matrix = world.worldMatrix(root);
    warnOfLostShear(world, root, matrix, toAffine(decompose(matrix)));
  }
}

Result<> runSave(const Arguments& arguments) {
  const bool asLayer = arguments.has("--layer");
  if (asLayer && (arguments.has("--root") || arguments.has("--keep-world") || arguments.has("--keyed")))
    return wrongUsage(
        "--layer saves the whole scene as text, so it goes with none of --root, --keep-world and --keyed");
  if (!asLayer && arguments.has("--arg"))
    return wrongUsage("only a layer keeps the arguments of --arg; add --layer");
  const auto opened = openScene(arguments);
  if (!opened) return fail(opened.error());
  CollectOptions options{.keepWorld = arguments.has("--keep-world"), .keyed = arguments.has("--keyed")};
  if (arguments.has("--root")) options.roots.emplace();
  for (const std::string& address : arguments.list("--root")) {
    const Result<NodeId> root = opened->world.require(address);
    if (!root) return fail(root.error());
    options.roots->push_back(*root);
  }
  if (options.keepWorld && options.roots) warnOfShearedRoots(opened->world, *options.roots);
  progress("Saving");
  const std::string output = arguments.text("--output");
  // On standard output the text has the paths that a file in the working folder would.
  const Scene& scene = opened->scene;
  Result<> saved;
  if (isStandardOutput(output)) {
    saved = (asLayer ? scene.collectLayer("-") : scene.collect("-", options)).map(print);
  } else {
    saved = asLayer ? scene.saveLayer(output) : scene.saveTo(output, options);
  }
  // A subtree takes the values of its computed paths, and a layer leaves them where they are.
  const bool isWhole = !options.roots || std::ranges::count(*options.roots, scene.find("__root")) > 0;
  if (saved && isWhole && !asLayer) report(pathsBrokenInCopy(scene, output));
  // Saving what was played can show a problem of its own, such as nodes that a script will spawn again.
  if (saved && opened->game.mode() == Mode::Play) report(opened->game.diagnostics());
  return saved;
}

const Registration kSaveCommand({
    .name = "save",
    .group = Group::Share,
    .summary = "Write the live world, or parts of it, as a scene",
    .details =
        "Instances stay instances, comments stay, and paths are rewritten to lead from OUT. With --frames "
        "it holds what the aspects have moved and spawned. Generated nodes are never saved.",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument},
    .options = {{"-o, --output OUT", "The file to write; - is standard output", true},
                {"--root ADDRESS...", "Keep only this subtree, which may be a part of a prefab"},
                {"--keep-world", "Give the roots their world transforms, not their local ones"},
                {"--keyed", "Write the keyed asset"},
                {"--layer", "Write only what changed, as a layer over SCENE"}},
    .examples = {{"save town.scene.json -o later.scene.json --frames 600",
                  "The town after ten seconds of play"},
                 {"save town.scene.json --layer -o saved.scene.json --frames 600",
                  "The same as a layer, which follows later changes to the town"},
                 {"save town.scene.json --root lamp1 -o bent.scene.json", "One lamp, with its overrides"}},
    .run = runSave,
});

}  // namespace
}  // namespace diorama::cli
