/// A node that one side gave another source, where the other side's changes could not follow. One of the two
/// has to give way as a whole: half an extraction would show some nodes twice.
#pragma once

#include <string>

#include "edit/merge/plan.hpp"

namespace diorama::merging {

/// Whether this side alone gave the node a source in which its parts, material or children have no place, or
/// another one.
bool replacesContent(const Merge& merge, const MatchedNode& node, Side side);

/// What the keeper did to the node's source, material or overrides, or by removing or reordering nodes that
/// went into its new prefab; "" when it did nothing. `values` are the node's own fields.
std::string interestInContent(const Merge& merge, const Plan& plan, const MatchedNode& node, Side keeper,
                              const BySide<Value>& values);

/// Takes back what the loser did to the node's source and content.
Result<> resolveNewSource(Merge& merge, Plan& plan, const MatchedNode& node, Side replacer);

}  // namespace diorama::merging
