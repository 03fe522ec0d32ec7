#include <fmt/core.h>

#include <algorithm>
#include <diorama/git.hpp>
#include <diorama/merge.hpp>
#include <diorama/review.hpp>
#include <sstream>

#include "command.hpp"
#include "console.hpp"
#include "diff_picture.hpp"
#include "versions.hpp"
#include "viewing.hpp"

namespace diorama::cli {
namespace {

Result<std::vector<Difference>> compare(Result<SceneVersion> before, Result<SceneVersion> after,
                                        const std::string& path) {
  if (!before || !after) return fail(before ? after.error() : before.error());
  return diffScenes(std::move(*before), std::move(*after), {.path = path});
}

/// `git apply` passes over what stands before a file's header, as long as no line looks like part of a patch.
void printRemark(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) printLine("# " + line);
}

/// As it is, unless it would break the line.
std::string onOneLine(const std::string& path) {
  return std::ranges::any_of(path, [](unsigned char c) { return c < ' '; }) ? Value(path).text() : path;
}

/// A line for each scene that a change to this file reaches. Older scripts expect each JSON line to be a
/// change, so those get them only on request.
std::vector<std::string> reachLines(const Arguments& arguments, const std::string& path) {
  std::vector<std::string> lines;
  if (arguments.has("--json") && !arguments.has("--reaches")) return lines;
  for (const std::string& scene : scenesReachedBy(path)) {
    lines.push_back(arguments.has("--json") ? Value(Value::Object{{"reaches", scene}}).text()
                                            : "reaches   " + onOneLine(scene));
  }
  return lines;
}

void printDifferences(const Arguments& arguments, const std::vector<Difference>& differences,
                      const std::string& path) {
  if (differences.empty()) return;
  for (const Difference& difference : differences)
    printLine(arguments.has("--json") ? difference.toJson().text() : difference.text());
  for (const std::string& line : reachLines(arguments, path)) printLine(line);
}

/// Git gives the path; then the file, hash and mode of each version; then, for a rename, the new path and a
/// note. It stops at any status but 0, so a version that does not parse is only described.
Result<> diffForGit(const Arguments& arguments, const std::vector<std::string>& words) {
  if (arguments.has("--picture"))
    return wrongUsage("--picture takes two files, and not the arguments of git");
  if (words.size() == 1) {
    printLine(fmt::format("* Unmerged path {}", onOneLine(words[0])));
    return {};
  }
  if (words.size() < 7) return wrongUsage("--git takes the seven arguments that git gives an external diff");
  const detail::GitDiffSide before{words[0], words[1], words[2], words[3]};
  const detail::GitDiffSide after{words.size() > 7 ? words[7] : words[0], words[4], words[5], words[6]};
  const auto differences = compare(readVersion(before.file, "a/" + before.path),
                                   readVersion(after.file, "b/" + after.path), after.path);
  if (arguments.has("--json") && differences) {
    printDifferences(arguments, *differences, after.path);
    return {};
  }
  const Result<std::string> patch = detail::gitPatch(before, after, words.size() > 8 ? words[8] : "");
  if (!patch || patch->empty()) return patch.map([](const std::string& /*nothing*/) {});
  printRemark(onOneLine(after.path));
  if (!differences) {
    printRemark(differences.error().text());
  } else if (differences->empty()) {
    printRemark("no node or field changed");
  } else {
    for (const Difference& difference : *differences) printRemark(difference.text());
    for (const std::string& line : reachLines(arguments, after.path)) printRemark(line);
  }
  print(*patch);
  return {};
}

Result<> runDiff(const Arguments& arguments) {
  std::vector<std::string> words = arguments.list("B");
  words.insert(words.begin(), arguments.text("A"));
  if (arguments.has("--git") || words.size() == 7 || words.size() == 9) return diffForGit(arguments, words);
  if (words.size() != 2) return wrongUsage("diff takes two files: the older and the newer");
  const auto differences =
      compare(readVersion(words[0], words[0]), readVersion(words[1], words[1]), arguments.text("--path"));
  if (!differences) return fail(differences.error());
  const std::string path =
      arguments.has("--path") ? arguments.text("--path") : words[words[1] == "/dev/null" ? 0 : 1];
  if (arguments.has("--picture")) {
    if (Result<> drawn = writeDiffPicture(arguments, words[0], words[1], path); !drawn) return drawn;
  }
  printDifferences(arguments, *differences, path);
  if (!differences->empty()) markFailed();
  return {};
}

const Registration kDiffCommand({
    .name = "diff",
    .group = Group::Share,
    .summary = "Say what changed between two versions of a scene",
    .details =
        "Lists the nodes that were added, removed, moved, reordered or renamed, and the fields that "
        "changed, by address. "
        "Layout, comments and the spelling of numbers make no difference. With --json, each change is "
        "a line with "
        "change, address, field, before and after. The exit status is 1 when the scenes differ. "
        "For a prefab, it then lists the scenes of the project that the change reaches.\n"
        "--picture draws the newer scene, with added nodes in green and changed ones in amber. Removed "
        "nodes are outlined in red, and the former places of moved ones in amber.",
    .arguments = {{"A", "The older scene file"}, {"[B...]", "The newer one"}},
    .options = {{"--path P", "The file's real place, from which its prefabs are found (default: B)"},
                {"--picture OUT", "Also draw the changes, as a PNG, or a JPEG when it ends in .jpg"},
                kSizeOption,
                {"--camera ADDRESS",
                 "Look through this camera node (default: a view that frames the changes)"},
                kDeviceOption,
                {"--reaches", "With --json, add a line with reaches for each scene that uses the file"},
                {"--git",
                 "Take the arguments that git gives an external diff, print a patch after the changes, and "
                 "exit with 0"}},
    .examples = {{"diff old.scene.json town.scene.json", "List the changes"},
                 {"diff old.scene.json town.scene.json --picture changes.png", "Draw them too"}},
    .run = runDiff,
});

}  // namespace
}  // namespace diorama::cli
