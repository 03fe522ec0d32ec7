// The commands that make one edit: set, unset, add, remove, duplicate and move.
#include "changing.hpp"
#include "console.hpp"

namespace diorama::cli {
namespace {

constexpr Parameter kFieldOwnerArgument{"ADDRESS",
                                        "A node or a part, or / for the file's env, camera and scripts"};
constexpr Parameter kFieldArgument{"FIELD",
                                   "Dotted, as in material.color; a number picks an item of an array"};

Result<> runOneEdit(const Arguments& arguments, const Edit& edit) {
  return editScene(arguments, edit).map([&](const Edited& edited) {
    if (edit.op == Edit::Op::Duplicate || (edit.op == Edit::Op::Add && edit.key.empty()))
      printLine(edited.addresses.at(0));
  });
}

Result<> runSet(const Arguments& arguments) {
  const std::string text = arguments.text("VALUE");
  return runOneEdit(arguments, Edit::set(arguments.text("ADDRESS"), arguments.text("FIELD"),
                                         Value::parse(text).value_or(text)));
}

Result<> runUnset(const Arguments& arguments) {
  return runOneEdit(arguments, Edit::unset(arguments.text("ADDRESS"), arguments.text("FIELD")));
}

Result<> runAdd(const Arguments& arguments) {
  return Value::parse(arguments.text("JSON"), "JSON").and_then([&](const Value& node) {
    return runOneEdit(arguments, Edit::add(arguments.text("KEY"), node, arguments.text("--parent"),
                                           chosenIndex(arguments)));
  });
}

Result<> runRemove(const Arguments& arguments) {
  return runOneEdit(arguments, Edit::remove(arguments.text("ADDRESS")));
}

Result<> runDuplicate(const Arguments& arguments) {
  return runOneEdit(arguments, Edit::duplicate(arguments.text("ADDRESS"), arguments.text("KEY")));
}

Result<> runMove(const Arguments& arguments) {
  const Edit edit = Edit::move(arguments.text("ADDRESS"), arguments.text("--parent"), chosenIndex(arguments),
                               arguments.has("--keep-world"));
  const auto change = [&](const Scene& scene) {
    const World& world = scene.world();
    const NodeId node = scene.find(edit.address);
    const Affine had = world.worldMatrix(node);
    return scene.edit(edit).map([&](const Edited& edited) {
      report(edited.warnings);
      if (edit.keepWorld && world.alive(node)) warnOfLostShear(world, node, had, world.worldMatrix(node));
    });
  };
  return changeScene(arguments, change).map([](const OpenScene& /*opened*/) {});
}

const Registration kSetCommand({
    .name = "set",
    .group = Group::Change,
    .summary = "Set a field of a node",
    .details = "Only the text of that value changes. Inside an instance it writes an override, and the "
               "prefab stays as it is.",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument, kFieldOwnerArgument, kFieldArgument, {"VALUE", "JSON, or else a string"}},
    .examples = {{"set town.scene.json lamp1/arm position '[0, 3, 0]'", "Move a part of one instance"},
                 {"set town.scene.json / env.background '#203040'", "Change the sky"}},
    .run = runSet,
});

const Registration kUnsetCommand({
    .name = "unset",
    .group = Group::Change,
    .summary = "Drop a field, or revert its override",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument, kFieldOwnerArgument, kFieldArgument},
    .examples = {{"unset town.scene.json lamp1/arm position", "Follow the prefab again"},
                 {"unset town.scene.json lamp1/bulb removed", "Bring a removed part back"}},
    .run = runUnset,
});

const Registration kAddCommand({
    .name = "add",
    .group = Group::Change,
    .summary = "Add a node",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument,
                  {"KEY", "A key that the file does not use yet; with '' one is made up and printed"},
                  {"JSON", "The node, with paths from the scene's folder"}},
    .options = {kParentOption, kIndexOption},
    .examples = {{R"(add town.scene.json crate '{"mesh": {"kind": "box"}}')", "A box at the top level"}},
    .run = runAdd,
});

const Registration kRemoveCommand({
    .name = "remove",
    .group = Group::Change,
    .summary = "Remove a node and all below it",
    .details = "Its comments go with it. A part of an instance is taken out by an override.",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument, kAddressArgument},
    .examples = {{"remove town.scene.json lamp1/bulb", "One lamp loses its bulb"}},
    .run = runRemove,
});

const Registration kDuplicateCommand({
    .name = "duplicate",
    .group = Group::Change,
    .summary = "Copy a node and all below it",
    .details =
        "The copy follows the original, and its key is printed. Its nodes get fresh keys, and references "
        "among them lead to the copies.",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument,
                  kAddressArgument,
                  {"[KEY]", "The copy's key (default: the next free number)"}},
    .examples = {{"duplicate town.scene.json lamp1 spare", "Another lamp, with the same overrides"}},
    .run = runDuplicate,
});

const Registration kMoveCommand({
    .name = "move",
    .group = Group::Change,
    .summary = "Give a node another parent, or another place among its siblings",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument, {"ADDRESS", "A node of this file"}},
    .options = {kParentOption,
                kIndexOption,
                {"--keep-world", "Change its transform so that it stays where it is"}},
    .examples = {{"move town.scene.json crate --parent lamp1/arm --keep-world", "Hang a node from a part"}},
    .run = runMove,
});

}  // namespace
}  // namespace diorama::cli
