#pragma once

#include <cstdint>
#include <string_view>

namespace diorama::lua {

/// That of `find` and `match`, of `gsub`, and of `gmatch`, to which `^` is a plain character.
enum class Search : std::uint8_t { First, Each, EachUnanchored };

/// About how many steps Lua takes to look for a pattern in the text from `start` on.
/// Lua's own matcher cannot be interrupted, and can take for ever, so this one tries first. It gives up
/// once it is past `limit`.
std::uint64_t patternCost(std::string_view text, std::size_t start, std::string_view pattern, Search search,
                          std::uint64_t limit);

}  // namespace diorama::lua
