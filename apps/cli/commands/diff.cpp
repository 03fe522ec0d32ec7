#include <fmt/core.h>

#include <diorama/merge.hpp>

#include "command.hpp"
#include "console.hpp"
#include "versions.hpp"

namespace diorama::cli {
namespace {

/// Gives whether they differ.
Result<bool> printDiff(const Arguments& arguments, Result<SceneVersion> before, Result<SceneVersion> after,
                       const std::string& path) {
  if (!before || !after) return fail(before ? after.error() : before.error());
  const auto differences = diffScenes(std::move(*before), std::move(*after), {.path = path});
  if (!differences) return fail(differences.error());
  const bool json = arguments.has("--json");
  for (const Difference& difference : *differences)
    printLine(json ? difference.toJson().text() : difference.text());
  return !differences->empty();
}

/// Git gives the path; then the file, hash and mode of each version; then, for a rename, the new path and a
/// note. It stops at any status but 0, so a version that does not parse is only described.
Result<> diffForGit(const Arguments& arguments, const std::vector<std::string>& words) {
  if (words.size() == 1) {
    printLine(fmt::format("* Unmerged path {}", words[0]));
    return {};
  }
  if (words.size() < 7) return wrongUsage("--git takes the seven arguments that git gives an external diff");
  const std::string& path = words.size() > 7 ? words[7] : words[0];
  printLine(fmt::format("diff --diorama a/{} b/{}", words[0], path));
  const Result<bool> differ =
      printDiff(arguments, readVersion(words[1], "a/" + words[0]), readVersion(words[4], "b/" + path), path);
  if (!differ) printLine(differ.error().text() + "\n(git diff --no-ext-diff shows the text)");
  if (differ && !*differ)
    printLine("(the same scene; git diff --no-ext-diff shows changes to comments and layout)");
  return {};
}

Result<> runDiff(const Arguments& arguments) {
  std::vector<std::string> words = arguments.list("B");
  words.insert(words.begin(), arguments.text("A"));
  if (arguments.has("--git") || words.size() == 7 || words.size() == 9) return diffForGit(arguments, words);
  if (words.size() != 2) return wrongUsage("diff takes two files: the older and the newer");
  return printDiff(arguments, readVersion(words[0], words[0]), readVersion(words[1], words[1]),
                   arguments.text("--path"))
      .map([](bool differ) {
        if (differ) markFailed();
      });
}

const Registration kDiffCommand({
    .name = "diff",
    .group = Group::Share,
    .summary = "Say what changed between two versions of a scene",
    .details = "Lists the nodes that were added, removed, moved, reordered or renamed, and the fields that "
               "changed, by address. "
               "Layout, comments and the spelling of numbers make no difference. With --json, each change is "
               "a line with "
               "change, address, field, before and after. The exit status is 1 when the scenes differ.",
    .arguments = {{"A", "The older scene file"}, {"[B...]", "The newer one"}},
    .options = {{"--path P", "The file's real place, from which its prefabs are found (default: B)"},
                {"--git", "Take the arguments that git gives an external diff, and always exit with 0"}},
    .examples = {{"diff old.scene.json town.scene.json", "List the changes"}},
    .run = runDiff,
});

}  // namespace
}  // namespace diorama::cli
