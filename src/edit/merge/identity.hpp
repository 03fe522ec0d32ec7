/// Which node of one version is which node of another. All here needs documents in which no node has been
/// added, moved or removed.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document/document.hpp"
#include "document/storage/document_text.hpp"

namespace diorama::merging {

/// For each node of `later`, its id in `earlier`, by `was` or by key; kNoDef for a new one.
std::vector<DefId> matchVersions(const Document& earlier, const Document& later);
/// The reverse of such a match: for each node of `earlier`, its later id.
std::vector<DefId> heirsOf(const Document& earlier, const std::vector<DefId>& match);

/// Takes out of `match` the nodes that only share a key with an earlier one. Nothing in a file records that a
/// key was removed and added again, so this goes by a node that has kept nothing of the earlier one, or
/// is a fresh copy of another.
void unmatchReplaced(const Document& earlier, const Document& later, std::vector<DefId>& match);

/// One side of a merge, and the ids of its nodes in the base.
struct MatchedSide {
  const Document& document;
  const std::vector<DefId>& match;
};

/// For each node that `second` added, the node of `first` that is the same addition, or kNoDef. Two copies of
/// one node are two additions, though they got one key.
std::vector<DefId> findTwins(MatchedSide first, MatchedSide second);

/// The key without the number at its end, which `duplicate` and `unpack` change to find a free one.
std::string_view stemOf(std::string_view key);

}  // namespace diorama::merging
