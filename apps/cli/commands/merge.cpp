#include <fmt/core.h>

#include <diorama/git.hpp>
#include <diorama/merge.hpp>
#include <diorama/write_lock.hpp>

#include "command.hpp"
#include "conflicts.hpp"
#include "console.hpp"
#include "output.hpp"
#include "versions.hpp"

namespace diorama::cli {
namespace {

Result<MergedScene> mergeArguments(const Arguments& arguments, OnConflict onConflict) {
  const std::string path = arguments.text("--path");
  const std::vector<std::string> files{arguments.text("BASE"), arguments.text("OURS"),
                                       arguments.text("THEIRS")};
  std::vector<SceneVersion> versions;
  for (const char* side : {"base", "ours", "theirs"}) {
    const std::string& file = files[versions.size()];
    // Git's temporary files have names that tell the user nothing.
    Result<SceneVersion> version =
        readVersion(file, path.empty() ? file : fmt::format("{} ({})", path, side));
    if (!version) return fail(std::move(version.error()));
    versions.push_back(std::move(*version));
  }
  const CompareOptions options{.path = path, .keepBoth = arguments.has("--both")};
  if (!path.empty()) return detail::mergeForGit(std::move(versions), files, onConflict, options);
  return mergeScenes(std::move(versions[0]), std::move(versions[1]), std::move(versions[2]), onConflict,
                     options);
}

/// A file with markers does not parse, so another merge needs our version as it was.
std::string howToMergeAgain(const Arguments& arguments, const std::string& output) {
  if (output != arguments.text("OURS")) return "merge again";
  if (!arguments.has("--path") || arguments.text("--path") == output)
    return "put our version back and merge again";
  return fmt::format("run `{}`", settleCommand(arguments.text("--path")));
}

Result<> runMerge(const Arguments& arguments) {
  const Result<OnConflict> onConflict = chosenSide(arguments);
  if (!onConflict) return fail(onConflict.error());
  const std::string output = arguments.text(arguments.has("--output") ? "--output" : "OURS");
  const bool toStandardOutput = isStandardOutput(output);
  const Result<WriteLock> lock =
      WriteLock::acquire(toStandardOutput ? std::vector<std::string>{} : std::vector{output});
  if (!lock) return fail(lock.error());
  Result<MergedScene> merged = mergeArguments(arguments, *onConflict);
  if (!merged) {
    // Git calls this a conflict too, and a file without markers looks as if it were settled.
    if (arguments.has("--path") && !arguments.has("--output"))
      merged.error().diagnostics.back().message +=
          "; nothing was merged, so the file has none of their changes";
    return fail(merged.error());
  }
  if (Result<> written = writeOutput(output, merged->bytes); !written) return written;
  report(merged->warnings);
  listConflicts(arguments, merged->conflicts, *onConflict, toStandardOutput);
  if (merged->conflicts.empty() || *onConflict != OnConflict::Mark) return {};
  return conflictsLeft(merged->conflicts, howToMergeAgain(arguments, output),
                       arguments.has("--path") ? arguments.text("--path") : output);
}

const Registration kMergeCommand({
    .name = "merge",
    .group = Group::Share,
    .summary = "Merge two versions of a scene, by node and field",
    .details = "Keeps the comments of both sides and the file's layout. A rename or a move on one side "
               "carries the other side's "
               "edits with it. Each conflict is listed with its three values and marked in the file, and the "
               "exit status is 1. "
               "If a version does not parse, nothing is written. `diorama init` makes git run this.",
    .arguments = {{"BASE", "The version that both sides started from; it may be empty"},
                  {"OURS", "Our version, which the result replaces"},
                  {"THEIRS", "Their version"}},
    .options = {{"-o, --output OUT", "Write the result here instead; - is standard output"},
                {"--path P", "The file's real place (git's %P), for messages and to find its prefabs"},
                kOursOption,
                kTheirsOption,
                kBothOption},
    .examples = {{"merge base.json ours.json theirs.json -o town.scene.json", "Merge into a new file"}},
    .run = runMerge,
});

}  // namespace
}  // namespace diorama::cli
