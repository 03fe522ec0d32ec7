#pragma once

#include <cstdint>
#include <string_view>

namespace diorama::lua {

/// How a pattern is searched: as by `find` and `match`, by `gsub`, or by `gmatch`, for which `^` is a plain
/// character.
enum class Search : std::uint8_t { First, Each, EachUnanchored };

/// Estimates the steps that Lua takes to search for a pattern in the text from `start`, and stops once past
/// `limit`. Lua's own matcher cannot be interrupted and may run for ever, so this runs first.
std::uint64_t patternCost(std::string_view text, std::size_t start, std::string_view pattern, Search search,
                          std::uint64_t limit);

}  // namespace diorama::lua
