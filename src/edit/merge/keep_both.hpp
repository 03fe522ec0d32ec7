/// Keeps both nodes when each side added a different node under the same key.
#pragma once

#include "edit/merge/plan.hpp"

namespace diorama::merging {

/// Gives the guest's node in each such pair a free key, updates its references and `was`, and returns a
/// warning for each. `path` is the file that the warnings name.
Result<Diagnostics> giveFreeKeys(const BySide<Document*>& documents, Addresses& addresses,
                                 const std::string& path);

}  // namespace diorama::merging
