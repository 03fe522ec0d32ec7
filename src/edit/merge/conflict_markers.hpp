/// Git's conflict markers.
#pragma once

#include <string>
#include <string_view>

namespace diorama::merging {

/// `ours` and `theirs` are one merge, with its conflicts settled each way. What they share is written once,
/// and the rest between markers. A line is broken where that keeps other fields out of the markers.
std::string withMarkers(std::string_view ours, std::string_view theirs, std::string_view lineEnd);

}  // namespace diorama::merging
