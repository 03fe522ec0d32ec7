#include <diorama/starter.hpp>

#include "command.hpp"
#include "console.hpp"

namespace diorama::cli {
namespace {

Result<> runVariant(const Arguments& arguments) {
  return createVariant(arguments.text("BASE"), arguments.text("--output"));
}

const Registration kVariantCommand({
    .name = "variant",
    .group = Group::Change,
    .summary = "Make an empty variant of a prefab, or a layer over a level",
    .details =
        "The new file is the same as its base until you edit it, and follows later changes to the base. "
        "The base's nodes keep their addresses in it.",
    .arguments = {{"BASE", kSceneArgument.help}},
    .options = {{"-o, --output NEW", "The file to make, which must not exist", true}},
    .examples = {{"variant goblin.scene.json -o boss.scene.json", "A goblin to make stronger"},
                 {"variant town.scene.json -o dusk.scene.json", "A layer in which to relight the town"}},
    .run = runVariant,
});

}  // namespace
}  // namespace diorama::cli
