// The commands that reach every file of a project: rename, mv, apply, extract and unpack.
#include "changing.hpp"
#include "output.hpp"

namespace diorama::cli {
namespace {

Result<> runRename(const Arguments& arguments) {
  return refactorScene(arguments, [&](Scene scene, const RefactorOptions& options) {
    return renameNode(scene, arguments.text("KEY"), arguments.text("NEW"), options);
  });
}

Result<> runMv(const Arguments& arguments) {
  return refactorProject(arguments, [&](Workspace& workspace, const RefactorOptions& options) {
    return moveFile(workspace, arguments.text("PATH"), arguments.text("NEW"), options);
  });
}

Result<> runApply(const Arguments& arguments) {
  return refactorScene(arguments, [&](Scene scene, const RefactorOptions& options) {
    return applyOverride(scene, arguments.text("ADDRESS"), arguments.text("FIELD"), options);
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
    .summary = "Give a node another key, in every file of the project",
    .details = R"(Overrides and references follow. The old key is recorded in "was", so that files on other )"
               "branches still find the node.",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument,
                  {"KEY", "A node of this file, or the address of a part of a prefab"},
                  {"NEW", "Its new key"}},
    .options = {kDryRunOption, kSkipUnreadableOption},
    .examples = {{"rename lamp.scene.json bulb globe", "Every scene that uses the lamp follows"}},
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
    .summary = "Move an override into the prefab that defines the part",
    .details = "This instance stays as it is, and the others gain the value unless they override it too.",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument,
                  {"ADDRESS", "A part, or an instance for all its overrides"},
                  {"[FIELD]", "One dotted field (default: the whole override)"}},
    .options = {kDryRunOption, kSkipUnreadableOption},
    .examples = {{"apply town.scene.json lamp1/arm eulerAngles", "Bend every lamp as this one is bent"}},
    .run = runApply,
});

const Registration kExtractCommand({
    .name = "extract",
    .group = Group::Change,
    .summary = "Make a prefab of a node, and the node an instance of it",
    .details =
        R"(The node keeps its key, transform and components. Its children go to the prefab, after a node )"
        R"(called "source" for its own mesh, model or other source. A reference that leaves the prefab )"
        "becomes an override. What will play differently is reported as play-changed.",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument, {"ADDRESS", "A node of this file"}},
    .options = {{"-o, --output PREFAB", "The new file", true}, kDryRunOption, kSkipUnreadableOption},
    .examples = {{"extract town.scene.json well -o props/well.scene.json", "Ready to be used again"}},
    .run = runExtract,
});

const Registration kUnpackCommand({
    .name = "unpack",
    .group = Group::Change,
    .summary = "Make the parts of a prefab instance nodes of the scene",
    .details =
        "Overrides are folded in, and instances inside it stay instances. A key that the scene uses already "
        "gets a number.",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument, {"ADDRESS", "A prefab node of this file"}},
    .options = {kDryRunOption, kSkipUnreadableOption},
    .examples = {{"unpack town.scene.json lamp1", "This lamp no longer follows its prefab"}},
    .run = runUnpack,
});

}  // namespace
}  // namespace diorama::cli
