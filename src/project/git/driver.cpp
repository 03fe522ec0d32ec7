#include <fmt/core.h>

#include <diorama/git.hpp>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "document/format/field_path.hpp"
#include "project/git/commits.hpp"
#include "project/git/run_git.hpp"
#include "project/git/unrelated_files.hpp"

namespace diorama::detail {

Result<MergedScene> mergeForGit(std::vector<SceneVersion> versions, const std::vector<std::string>& files,
                                OnConflict onConflict, CompareOptions options) {
  const std::string name = options.path;
  const std::string top =
      fileNameOf(name) == kProjectFileName ? "" : askGit(".", {"rev-parse", "--show-toplevel"});
  const std::vector<std::string> hashes = split(
      top.empty() ? "" : askGit(".", {"hash-object", "--no-filters", "--", files[0], files[1], files[2]}),
      '\n');
  if (hashes.size() == versions.size()) {
    options.path = absolutePath(name);
    findVersionsInGit(top, options.path, {versions[0].bytes.empty() ? "" : hashes[0], hashes[1], hashes[2]},
                      versions);
  }
  const bool inGit = versions[1].files != nullptr;
  if (inGit && onConflict == OnConflict::Mark && !options.keepBoth && areUnrelatedFiles(versions))
    return unrelatedFiles(name);
  // Git pairs files by path first, so it takes a new file at a moved one's old path for the same file.
  for (const std::size_t side : {1, 2}) {
    const std::string destination = movedElsewhere(versions[0], versions[side], options.path);
    if (destination.empty() || versions[side].path != versions[0].path) continue;
    return fail("conflict",
                fmt::format("{} moved this file to {} and put another in its place, so `diorama settle` has "
                            "to carry the other side's changes there",
                            side == 1 ? "ours" : "theirs", pathFromFolder(top, destination)),
                {name});
  }
  Result<MergedScene> merged = mergeScenes(std::move(versions[0]), std::move(versions[1]),
                                           std::move(versions[2]), onConflict, options);
  for (Diagnostic& problem : merged ? merged->warnings : merged.error().diagnostics) {
    if (problem.where.file == options.path) problem.where.file = name;
  }
  return merged;
}

}  // namespace diorama::detail
