#include "project/git/unrelated_files.hpp"

#include <algorithm>
#include <set>

#include "edit/definitions.hpp"

namespace diorama {
namespace {

/// Empty for a version that does not parse, which the merge then reports.
std::set<std::string> keysInVersion(const SceneVersion& version) {
  std::set<std::string> keys;
  const Result<std::vector<Difference>> differences = diffScenes({}, version);
  if (!differences) return keys;
  for (const Difference& difference : *differences) {
    if (difference.kind == Difference::Kind::Added) keys.insert(difference.address);
  }
  return keys;
}

}  // namespace

bool areUnrelatedFiles(std::span<const SceneVersion> versions) {
  if (!versions[0].bytes.empty()) return false;
  const std::set<std::string> ours = keysInVersion(versions[1]);
  const std::set<std::string> theirs = keysInVersion(versions[2]);
  // `extract` puts a root, or the key `source`, into prefabs that have nothing else in common.
  const auto shared = [&](const std::string& key) {
    return key != kSourceKey && key != kRootKey && theirs.contains(key);
  };
  const auto hasNodes = [](const std::set<std::string>& keys) {
    return keys.size() > keys.count(std::string(kRootKey));
  };
  return hasNodes(ours) && hasNodes(theirs) && ours != theirs && std::ranges::none_of(ours, shared);
}

Failure unrelatedFiles(const std::string& name) {
  return fail(
      "conflict",
      "the sides put different scenes at this path; to keep both, abort the merge and `diorama mv` one "
      "of them, or else run `diorama settle` with --ours or --theirs for that side's file, or with "
      "--both for one file with the nodes of both",
      {name});
}

}  // namespace diorama
