/// Merges one node's own text: its fields and its comments.
#pragma once

#include "document/storage/entry.hpp"
#include "edit/merge/plan.hpp"

namespace diorama::merging {

/// `entries` are the node's as they were before any node was placed; the base may have none.
/// `guestAlike` says that the guest's text is laid out as the host's is, so it can be taken as it stands.
Result<> mergeFields(Merge& merge, DefId id, const BySide<const Entry*>& entries, bool guestAlike);

}  // namespace diorama::merging
