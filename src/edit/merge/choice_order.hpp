/// Merges the order of a file's parameters, variant sets and choices. Unlike that of other fields it has a
/// meaning: the first choice is the default, and a later set is stronger.
#pragma once

#include <string>

#include "edit/merge/plan.hpp"

namespace diorama::merging {

/// The bytes of the host, which holds the merge, with those members in order. `files` are the versions' top
/// levels before the merge.
Result<std::string> bytesInMergedOrder(Merge& merge, const BySide<Value>& files);

}  // namespace diorama::merging
