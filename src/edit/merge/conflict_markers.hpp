/// Git's conflict markers.
#pragma once

#include <string>
#include <string_view>

namespace diorama::merging {

/// Builds a text with conflict markers. `ours` and `theirs` are the same merge with its conflicts resolved
/// each way. Shared text is written once, and the rest between markers. Lines are split where that keeps
/// unrelated fields outside the markers.
std::string withMarkers(std::string_view ours, std::string_view theirs, std::string_view lineEnd);

}  // namespace diorama::merging
