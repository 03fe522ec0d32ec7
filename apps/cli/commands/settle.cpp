#include <fmt/core.h>

#include <diorama/git.hpp>

#include "command.hpp"
#include "conflicts.hpp"
#include "console.hpp"

namespace diorama::cli {
namespace {

Result<> settleOne(const Arguments& arguments, const std::string& file, OnConflict onConflict) {
  const Result<detail::SettledFile> settled = detail::settleFile(file, onConflict, arguments.has("--both"));
  if (!settled) return fail(settled.error());
  report(settled->warnings);
  listConflicts(arguments, settled->conflicts, onConflict);
  if (!settled->staged)
    return conflictsLeft(settled->conflicts, fmt::format("run `{}`", settleCommand(file)), file);
  if (settled->path == file) {
    note(fmt::format("Settled and staged {}.", file));
  } else if (settled->path.empty()) {
    note(fmt::format("Deleted {}.", file));
  } else {
    note(fmt::format("Settled {}: its changes are in {}, where it was moved.", file, settled->path));
  }
  return {};
}

Result<> runSettle(const Arguments& arguments) {
  return chosenSide(arguments).map([&](OnConflict onConflict) {
    for (const std::string& file : arguments.list("FILE")) {
      if (const Result<> settled = settleOne(arguments, file, onConflict); !settled)
        report(settled.error().diagnostics);
    }
  });
}

const Registration kSettleCommand({
    .name = "settle",
    .group = Group::Share,
    .summary = "Settle a file that git left in conflict",
    .details = "Merges the versions in git's index again, keeps all that does not conflict, and stages the "
               "result. It replaces the file, so any edit that you made to it since the conflict goes. If "
               "one side moved the file and git took that for a deletion, the other side's changes go to its "
               "new place. While conflicts are left, the file is not staged and the exit status is 1.",
    .arguments = {{"FILE...", "A scene, a keyed asset or the project file, which git lists as unmerged"}},
    .options = {kOursOption, kTheirsOption, kBothOption},
    .examples = {{"settle town.scene.json --theirs", "Where the sides conflict, take their way"},
                 {"settle town.scene.json --both", "Keep the lamp2 that each side added"}},
    .run = runSettle,
});

}  // namespace
}  // namespace diorama::cli
