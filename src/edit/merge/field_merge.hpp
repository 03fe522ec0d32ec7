/// Merges one node's own text: its fields and its comments.
#pragma once

#include "document/storage/entry.hpp"
#include "edit/merge/plan.hpp"

namespace diorama::merging {

/// Merges one node's fields and comments. `entries` hold its text in each version from before any node was
/// placed; the base's may be null. `guestAlike` means that the guest's text is laid out like the host's, so
/// it can be copied unchanged.
Result<> mergeFields(Merge& merge, DefId id, const BySide<const Entry*>& entries, bool guestAlike);

}  // namespace diorama::merging
