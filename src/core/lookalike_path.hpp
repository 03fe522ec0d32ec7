/// Finds the file that a missing path was probably meant for.
#pragma once

#include <string>

namespace diorama {

/// The existing path whose segments each `lookAlike` those of `path`, or "". Of several names in one folder
/// it takes the first in order. A folder's listing is kept until the folder changes, so many missing files
/// cost one listing.
std::string lookalikePath(const std::string& path);

}  // namespace diorama
