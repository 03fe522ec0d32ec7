/// Handles a node whose source one side replaced, when the other side's changes cannot follow. One side must
/// then win as a whole: half of an extraction would show some nodes twice.
#pragma once

#include <string>

#include "edit/merge/plan.hpp"

namespace diorama::merging {

/// Whether only this side replaced the node's source, in a way that leaves no place for its former parts,
/// material or children.
bool replacesContent(const Merge& merge, const MatchedNode& node, Side side);

/// Describes what the side `keeper` changed that depends on the old source: the source, material or
/// overrides, or the removal or reordering of nodes that went into the new prefab. "" if there is nothing.
/// `values` are the node's own fields in each version.
std::string interestInContent(const Merge& merge, const Plan& plan, const MatchedNode& node, Side keeper,
                              const BySide<Value>& values);

/// Undoes the losing side's changes to the node's source and content.
Result<> resolveNewSource(Merge& merge, Plan& plan, const MatchedNode& node, Side replacer);

}  // namespace diorama::merging
