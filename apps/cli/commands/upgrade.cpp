#include <diorama/refactor.hpp>

#include "changing.hpp"
#include "command.hpp"
#include "console.hpp"

namespace diorama::cli {
namespace {

Result<> runUpgrade(const Arguments& arguments) {
  const RefactorOptions options{.dryRun = arguments.has("--dry-run")};
  progress("Upgrading");
  return upgradeScenes(scenesAt(arguments.list("PATH")), options).map([&](const Refactored& upgraded) {
    showRefactored(upgraded, options);
  });
}

const Registration kUpgradeCommand({
    .name = "upgrade",
    .group = Group::Change,
    .summary = "Raise scenes to the newest version of the format",
    .details =
        R"(It sets the number after "diorama", and changes nothing else. If an unknown field would gain a )"
        "meaning, it names the place and changes no file. Files of either version can use each other, so "
        "upgrade only those that need a newer field.",
    .arguments = {{"PATH...", "Scenes, or folders to search for scenes"}},
    .options = {kDryRunOption},
    .examples = {{"upgrade town.scene.json", "One scene, without its prefabs"},
                 {"upgrade . --dry-run", "See what a whole project would take"}},
    .run = runUpgrade,
});

}  // namespace
}  // namespace diorama::cli
