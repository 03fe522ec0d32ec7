// The commands that reach every file of a project: rename, mv, apply, extract and unpack.
#include "changing.hpp"
#include "output.hpp"

namespace diorama::cli {
namespace {

/// KEY is a node if one has that address, and else a parameter, a variant set or a choice.
Result<Refactored> renameAny(Scene scene, const std::string& key, const std::string& to,
                             const RefactorOptions& options) {
  Result<Refactored> renamed = renameNode(scene, key, to, options);
  if (renamed || renamed.error().first().code != "unknown-address") return renamed;
  const std::size_t dot = key.find('.');
  const std::string name = key.substr(dot + 1);
  const std::size_t choice = name.find('.');
  if (key.starts_with("variants.") && choice != std::string::npos)
    return renameChoice(scene, name.substr(0, choice), name.substr(choice + 1), to, options);
  if (key.starts_with("variants.") || key.starts_with("params."))
    return renameParameter(scene, name, to, options);
  for (const PrefabParameter& parameter : scene.world().sceneParameters(scene.id())) {
    if (parameter.field.name == key) return renameParameter(scene, key, to, options);
    if (parameter.isVariantSet && key.starts_with(parameter.field.name + "."))
      return renameChoice(scene, parameter.field.name, name, to, options);
  }
  return renamed;
}

Result<> runRename(const Arguments& arguments) {
  return refactorScene(arguments, [&](Scene scene, const RefactorOptions& options) {
    return renameAny(scene, arguments.text("KEY"), arguments.text("NEW"), options);
  });
}

Result<> runMv(const Arguments& arguments) {
  return refactorProject(arguments, [&](Workspace& workspace, const RefactorOptions& options) {
    return moveFile(workspace, arguments.text("PATH"), arguments.text("NEW"), options);
  });
}

Result<> runApply(const Arguments& arguments) {
  return refactorScene(arguments, [&](Scene scene, const RefactorOptions& options) {
    return applyOverrideTo(scene, arguments.text("ADDRESS"), arguments.text("--to"), arguments.text("FIELD"),
                           options);
  });
}

Result<> runExtract(const Arguments& arguments) {
  if (isStandardOutput(arguments.text("--output")))
    return wrongUsage("a prefab needs a file; give -o NAME.scene.json, with --dry-run to see it first");
  return refactorScene(arguments, [&](Scene scene, const RefactorOptions& options) {
    return extractPrefab(scene, arguments.text("ADDRESS"), arguments.text("--output"), options);
  });
}

Result<> runUnpack(const Arguments& arguments) {
  return refactorScene(arguments, [&](Scene scene, const RefactorOptions& options) {
    return unpackInstance(scene, arguments.text("ADDRESS"), options);
  });
}

const Registration kRenameCommand({
    .name = "rename",
    .group = Group::Change,
    .summary = "Rename a node, a parameter or a choice, in every file of the project",
    .details =
        R"(Overrides, references, arguments and expressions follow. The old name is recorded in "was", )"
        "so that files on other branches still work.",
    .opens = Opens::ForEdit,
    .loads = Loads::OneByOne,
    .arguments = {kSceneArgument,
                  {"KEY", "A node, the address of a part, params.NAME, variants.SET or variants.SET.CHOICE"},
                  {"NEW", "Its new key or name"}},
    .options = {kDryRunOption, kSkipUnreadableOption},
    .examples = {{"rename lamp.scene.json bulb globe", "Every scene that uses the lamp follows"},
                 {"rename house.scene.json params.paint colour", "A parameter, and all arguments for it"},
                 {"rename house.scene.json variants.roof.flat terrace", "One choice of a variant set"}},
    .run = runRename,
});

const Registration kMvCommand({
    .name = "mv",
    .group = Group::Change,
    .summary = "Move a file or a folder, and every path that names it",
    .details =
        "Paths in scenes, material files, models and the project file follow, and so do those inside what "
        "moves. Paths in Lua scripts are listed. The project file records the old path, and the GUIDs that "
        "the files had.",
    .arguments = {{"PATH", "The file or folder"}, {"NEW", "Its new path, or the folder that takes it"}},
    .options = {kProjectOption, kDryRunOption, kSkipUnreadableOption},
    .examples = {{"mv lamp.scene.json props/", "Tidy a prefab away"}},
    .run = runMv,
});

const Registration kApplyCommand({
    .name = "apply",
    .group = Group::Change,
    .summary = "Move an override into a prefab",
    .details =
        "This instance stays as it is, and the others gain the value unless they override it too. A version "
        "2 "
        "scene writes into the instance's own prefab, which also takes the instance's children, arguments "
        "and "
        "fields, all but its transform. A version 1 scene writes into the prefab that defines the part.",
    .opens = Opens::ForEdit,
    .loads = Loads::OneByOne,
    .arguments = {kSceneArgument,
                  {"ADDRESS", "A part, or an instance for all its overrides"},
                  {"[FIELD]", "One dotted field (default: the whole override)"}},
    .options = {{"--to FILE", "A deeper prefab to write into: a base, or that of a nested instance"},
                kDryRunOption,
                kSkipUnreadableOption},
    .examples = {{"apply town.scene.json lamp1/arm eulerAngles", "Bend every lamp as this one is bent"},
                 {"apply night.scene.json __root", "Make a layer's changes those of its level"}},
    .run = runApply,
});

const Registration kExtractCommand({
    .name = "extract",
    .group = Group::Change,
    .summary = "Make a prefab of a node, and the node an instance of it",
    .details =
        R"(The node keeps its key and transform. Its source, components and tags become the prefab's root, and )"
        R"(its children the prefab's nodes; an instance gives a variant. In a version 1 scene the source goes to )"
        R"(a node called "source", and the components stay. A reference that leaves the prefab becomes an )"
        "override. What will play differently is reported as play-changed.",
    .opens = Opens::ForEdit,
    .loads = Loads::OneByOne,
    .arguments = {kSceneArgument, {"ADDRESS", "A node of this file"}},
    .options = {{"-o, --output PREFAB", "The new file", true}, kDryRunOption, kSkipUnreadableOption},
    .examples = {{"extract town.scene.json well -o props/well.scene.json", "Ready to be used again"}},
    .run = runExtract,
});

const Registration kUnpackCommand({
    .name = "unpack",
    .group = Group::Change,
    .summary = "Make the parts of a prefab instance nodes of the scene",
    .details = "Overrides, arguments and chosen variants are folded in, and the node becomes what the "
               "prefab's root is. "
               "Instances inside it stay instances. A key that the scene uses already gets a number.",
    .opens = Opens::ForEdit,
    .loads = Loads::OneByOne,
    .arguments = {kSceneArgument, {"ADDRESS", "A prefab node of this file"}},
    .options = {kDryRunOption, kSkipUnreadableOption},
    .examples = {{"unpack town.scene.json lamp1", "This lamp no longer follows its prefab"}},
    .run = runUnpack,
});

}  // namespace
}  // namespace diorama::cli
