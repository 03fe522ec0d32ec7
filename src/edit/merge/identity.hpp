/// Matches the nodes of two versions of a file. The documents must be as parsed: no node may have been added,
/// moved or removed since.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document/document.hpp"
#include "document/storage/document_text.hpp"

namespace diorama::merging {

/// For each node of `later`, its id in `earlier`, matched by `was` or by key; kNoDef for a new node.
std::vector<DefId> matchVersions(const Document& earlier, const Document& later);
/// Inverts the result of `matchVersions`: for each node of `earlier`, its id in the later version.
std::vector<DefId> heirsOf(const Document& earlier, const std::vector<DefId>& match);

/// Removes from `match` the nodes that reuse an earlier node's key but are different nodes. A file does not
/// record that a key was removed and added again, so this is a heuristic: the node has nothing in common with
/// the earlier one, or is a fresh copy of another node.
void unmatchReplaced(const Document& earlier, const Document& later, std::vector<DefId>& match);

/// One side of a merge, and the ids of its nodes in the base.
struct MatchedSide {
  const Document& document;
  const std::vector<DefId>& match;
};

/// For each node that `second` added, the node of `first` that is the same addition, or kNoDef. If both sides
/// duplicated one node, those are two additions, even though they got the same key.
std::vector<DefId> findTwins(MatchedSide first, MatchedSide second);

/// The key without the number at its end, which `duplicate` and `unpack` change to find a free one.
std::string_view stemOf(std::string_view key);

}  // namespace diorama::merging
