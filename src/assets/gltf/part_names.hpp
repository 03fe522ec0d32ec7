#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// The address segments for siblings with these names, where "" means unnamed. The segments are all distinct.
std::vector<std::string> partSegments(std::span<const std::string_view> names);

/// The name that a segment was made from.
std::string partNameOf(std::string_view segment);

}  // namespace diorama
