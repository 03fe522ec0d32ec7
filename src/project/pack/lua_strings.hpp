#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// The string literals of a Lua script, in order, without those in comments. Of the escapes, only those
/// that stand for their own character are undone.
std::vector<std::string> luaStrings(std::string_view source);

/// The addresses that a script writes without quotes, as `bulb` in `overrides = { bulb = … }` and in
/// `overrides.bulb`. They are views into the source.
std::vector<std::string_view> luaOverrideNames(std::string_view source);

}  // namespace diorama
