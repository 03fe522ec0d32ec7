/// @file
/// What the commands `diff`, `merge` and `settle` ask of git. All of it is private to the command line.
#pragma once

#include <diorama/merge.hpp>
#include <diorama/result.hpp>
#include <string>
#include <vector>

namespace diorama::detail {

/// @private
/// One version of a file, as git describes it to an external diff.
struct GitDiffSide {
  /// The file's path from the repository's root.
  std::string path;
  /// Where its bytes can be read; "/dev/null" when the version does not exist.
  std::string file;
  /// The hash of the version's blob; all zeros for a file in the working tree.
  std::string hash{};
  std::string mode{};
};

/// @private
/// The patch that `git apply` takes, or "" when nothing differs. `renameNote` is the last argument that git
/// gives an external diff for a rename or a copy.
Result<std::string> gitPatch(const GitDiffSide& before, const GitDiffSide& after,
                             const std::string& renameNote);

/// @private
/// mergeScenes for the three `files` that git gives a merge driver: base, ours and theirs. Each version sees
/// the project as it was in its own commit, if the repository in the working folder has those commits.
Result<MergedScene> mergeForGit(std::vector<SceneVersion> versions, const std::vector<std::string>& files,
                                OnConflict onConflict, CompareOptions options);

/// @private
/// What settleFile did.
struct SettledFile {
  /// The file that holds the result: another one if a side moved it, and "" if it was deleted.
  std::string path;
  /// False when conflicts are left, and git still counts the file as unmerged.
  bool staged = false;
  std::vector<Conflict> conflicts{};
  Diagnostics warnings{};
};

/// @private
/// Merges the versions that git's index holds of an unmerged file, writes the result and stages it.
Result<SettledFile> settleFile(const std::string& path, OnConflict onConflict, bool keepBoth);

}  // namespace diorama::detail
