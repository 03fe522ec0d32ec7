/// The commits that the three versions of a merged file come from. Git does not name them to a driver, and
/// runs it before the other branch's files are in the working tree.
#pragma once

#include <array>
#include <diorama/merge.hpp>
#include <span>
#include <string>

namespace diorama {

/// Gives the base, ours and theirs their `path` and `files`, or changes nothing when their commits are not
/// found. `blobs` are their hashes, "" for a version that does not exist. `top` is the repository's folder
/// and `path` the merged file, both absolute.
void findVersionsInGit(const std::string& top, const std::string& path,
                       const std::array<std::string, 3>& blobs, std::span<SceneVersion> versions);

/// Where one side moved the base's file, by its record of moves, if that is not `path`; else "".
std::string movedElsewhere(const SceneVersion& base, const SceneVersion& side, const std::string& path);

}  // namespace diorama
