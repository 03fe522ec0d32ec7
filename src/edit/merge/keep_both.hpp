/// Keeps both of two nodes that the sides gave one key.
#pragma once

#include "edit/merge/plan.hpp"

namespace diorama::merging {

/// Gives each such node of the guest a free key, with its references and `was`. Returns a warning for each.
/// `path` names the file in those.
Result<Diagnostics> giveFreeKeys(const BySide<Document*>& documents, Addresses& addresses,
                                 const std::string& path);

}  // namespace diorama::merging
