/// Finds the commits that the three versions of a merged file come from. Git does not tell a merge driver,
/// and runs it before the other branch's files are in the working tree.
#pragma once

#include <array>
#include <diorama/merge.hpp>
#include <span>
#include <string>

namespace diorama {

/// Gives the base, ours and theirs their `path` and `files`, or changes nothing when their commits are not
/// found. `blobs` are their hashes, "" for a version that does not exist. `top` is the repository's folder
/// and `path` the merged file, both absolute. The base of a file that both sides moved there gets its bytes
/// too.
void findVersionsInGit(const std::string& top, const std::string& path,
                       const std::array<std::string, 3>& blobs, std::span<SceneVersion> versions);

/// The path to which one side's record of moves takes the base's file; "" if it did not move, or moved to
/// `path`.
std::string movedElsewhere(const SceneVersion& base, const SceneVersion& side, const std::string& path);

}  // namespace diorama
