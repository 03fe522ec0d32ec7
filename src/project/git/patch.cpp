// Git leaves all of a file's patch to an external diff. The hunks come from git itself, so that they follow
// its settings for line ends and binary files. It would name temporary files in the header, so that is ours.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/git.hpp>

#include "core/paths.hpp"
#include "document/format/field_path.hpp"
#include "project/git/run_git.hpp"

namespace diorama::detail {
namespace {

constexpr const char* kNoFile = "/dev/null";

/// A file name for a patch, quoted as in C if it has a character that would end it early.
std::string nameInPatch(const std::string& name) {
  const auto special = [](unsigned char c) { return c < ' ' || c == 0x7F || c == '"' || c == '\\'; };
  if (std::ranges::none_of(name, special)) return name;
  std::string quoted = "\"";
  for (const unsigned char c : name)
    quoted += special(c) ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  return quoted + '"';
}

/// A file name for the lines `---` and `+++`, where a tab ends a name that has spaces.
std::string nameBeforeHunks(const std::string& prefix, const GitDiffSide& side) {
  if (side.file == kNoFile) return kNoFile;
  return nameInPatch(prefix + side.path) + (side.path.find(' ') != std::string::npos ? "\t" : "");
}

std::string modeLines(const GitDiffSide& before, const GitDiffSide& after) {
  if (before.file == kNoFile) return fmt::format("new file mode {}\n", after.mode);
  if (after.file == kNoFile) return fmt::format("deleted file mode {}\n", before.mode);
  return before.mode == after.mode ? "" : fmt::format("old mode {}\nnew mode {}\n", before.mode, after.mode);
}

std::string renameLines(const std::string& note) {
  std::string lines;
  for (const std::string& line : split(note, '\n')) {
    if (!line.empty() && !line.starts_with("index ")) lines += line + "\n";
  }
  return lines;
}

bool hasBlob(const GitDiffSide& side) { return side.hash.find_first_not_of("0.") != std::string::npos; }

/// Git's diff of the two versions as the repository stores them, under other names.
std::optional<std::string> storedDiff(const GitDiffSide& before, const GitDiffSide& after) {
  const auto diff = [](const char* folder, std::vector<std::string> settings,
                       const std::vector<std::string>& sides) {
    settings.insert(settings.end(), {"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--binary"});
    settings.insert(settings.end(), sides.begin(), sides.end());
    return runGit(folder, std::move(settings), 1);
  };
  if (hasBlob(before) && hasBlob(after)) return diff(".", {}, {before.hash, after.hash});
  // The files have the working tree's line ends, which git converts back. But it leaves alone a file that was
  // committed with carriage returns, and without its index it cannot know that: the blob's hash then differs.
  const auto argument = [](const std::string& file) { return file == "-" ? "./-" : file; };
  std::optional<std::string> converted =
      diff(".", {}, {"--no-index", "--", argument(before.file), argument(after.file)});
  const GitDiffSide& stored = hasBlob(before) ? before : after;
  const std::string start = (hasBlob(before) ? "\nindex " : "..") + stored.hash.substr(0, 4);
  if (!converted || converted->empty() || !hasBlob(stored) || converted->find(start) != std::string::npos)
    return converted;
  return diff("/", {"-c", "core.autocrlf=false"},
              {"--no-index", "--", absolutePath(before.file), absolutePath(after.file)});
}

/// The line `index` and all after it; "" when the contents are the same.
Result<std::string> contentLines(const GitDiffSide& before, const GitDiffSide& after) {
  const std::optional<std::string> diff = storedDiff(before, after);
  if (!diff) return fail("git", "git cannot compare the two versions; try --no-ext-diff", {after.path});
  const std::size_t index = diff->find("\nindex ");
  if (index == std::string::npos) return "";
  // A mode follows the two hashes, and is that of the temporary files.
  const std::size_t hashesEnd = diff->find_first_of(" \n", diff->find("..", index));
  std::string lines = diff->substr(index + 1, hashesEnd - index - 1);
  lines += before.mode == after.mode ? fmt::format(" {}\n", after.mode) : "\n";
  const std::size_t next = diff->find('\n', hashesEnd) + 1;
  const std::size_t hunks = diff->find("\n@@ ", next);
  if (diff->compare(next, 4, "--- ") != 0 || hunks == std::string::npos) return lines + diff->substr(next);
  return fmt::format("{}--- {}\n+++ {}{}", lines, nameBeforeHunks("a/", before), nameBeforeHunks("b/", after),
                     diff->substr(hunks));
}

}  // namespace

Result<std::string> gitPatch(const GitDiffSide& before, const GitDiffSide& after,
                             const std::string& renameNote) {
  // A file that became a symbolic link, or the reverse, is a deletion and a creation.
  if (before.file != kNoFile && after.file != kNoFile && !before.mode.starts_with(after.mode.substr(0, 2))) {
    return gitPatch(before, {before.path, kNoFile}, "").and_then([&](const std::string& deletion) {
      return gitPatch({after.path, kNoFile}, after, "").map([&](const std::string& creation) {
        return deletion + creation;
      });
    });
  }
  return contentLines(before, after).map([&](const std::string& content) {
    const std::string body = modeLines(before, after) + renameLines(renameNote) + content;
    if (body.empty()) return std::string();
    return fmt::format("diff --git {} {}\n{}", nameInPatch("a/" + before.path),
                       nameInPatch("b/" + after.path), body);
  });
}

}  // namespace diorama::detail
