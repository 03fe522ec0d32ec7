#include <fmt/core.h>

#include <diorama/merge.hpp>

#include "command.hpp"
#include "console.hpp"
#include "versions.hpp"

namespace diorama::cli {
namespace {

Result<MergedScene> mergeArguments(const Arguments& arguments, OnConflict onConflict) {
  const std::string path = arguments.text("--path");
  // Git's temporary files have names that tell the user nothing.
  const auto read = [&](std::string_view argument, std::string_view side) {
    const std::string file = arguments.text(argument);
    return readVersion(file, path.empty() ? file : fmt::format("{} ({})", path, side));
  };
  Result<SceneVersion> base = read("BASE", "base");
  Result<SceneVersion> ours = read("OURS", "ours");
  Result<SceneVersion> theirs = read("THEIRS", "theirs");
  for (const Result<SceneVersion>* version : {&base, &ours, &theirs}) {
    if (!*version) return fail(version->error());
  }
  return mergeScenes(std::move(*base), std::move(*ours), std::move(*theirs), onConflict, {.path = path});
}

/// A file with markers does not parse, so another merge needs our version as it was.
std::string howToMergeAgain(const Arguments& arguments, const std::string& output) {
  if (output != arguments.text("OURS")) return "merge again";
  if (!arguments.has("--path")) return "put our version back and merge again";
  return fmt::format("save `git show :N:{}` for N = 1, 2 and 3 and merge those three files",
                     arguments.text("--path"));
}

Result<> runMerge(const Arguments& arguments) {
  if (arguments.has("--ours") && arguments.has("--theirs"))
    return wrongUsage("give --ours or --theirs, not both");
  OnConflict onConflict = OnConflict::Mark;
  if (arguments.has("--ours")) onConflict = OnConflict::TakeOurs;
  if (arguments.has("--theirs")) onConflict = OnConflict::TakeTheirs;
  Result<MergedScene> merged = mergeArguments(arguments, onConflict);
  if (!merged) {
    // Git calls this a conflict too, and a file without markers looks as if it were settled.
    if (arguments.has("--path") && !arguments.has("--output"))
      merged.error().diagnostics.back().message +=
          "; nothing was merged, so the file has none of their changes";
    return fail(merged.error());
  }
  const std::string output = arguments.text(arguments.has("--output") ? "--output" : "OURS");
  if (Result<> written = writeFile(output, merged->bytes); !written || merged->conflicts.empty())
    return written;

  for (const Conflict& conflict : merged->conflicts) {
    printLine(arguments.has("--json")
                  ? conflict.toJson().text()
                  : (onConflict == OnConflict::Mark ? "conflict: " : "settled: ") + conflict.text());
  }
  if (onConflict != OnConflict::Mark) return {};
  flushOutput();
  const std::size_t count = merged->conflicts.size();
  return fail("conflict",
              fmt::format("{} marked in the file; keep one side of each, or {} with --ours or --theirs",
                          count == 1 ? "1 conflict is" : fmt::format("{} conflicts are", count),
                          howToMergeAgain(arguments, output)),
              {arguments.has("--path") ? arguments.text("--path") : output});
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
    .options = {{"-o, --output OUT", "Write the result here instead"},
                {"--path P", "The file's real place (git's %P), for messages and to find its prefabs"},
                {"--ours", "Settle each conflict our way"},
                {"--theirs", "Settle each conflict their way"}},
    .examples = {{"merge base.json ours.json theirs.json -o town.scene.json", "Merge into a new file"}},
    .run = runMerge,
});

}  // namespace
}  // namespace diorama::cli
