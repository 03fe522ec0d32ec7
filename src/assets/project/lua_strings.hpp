#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

struct LuaToken {
  enum class Kind : std::uint8_t { Word, Sign, String };

  Kind kind = Kind::Sign;
  /// A name, a keyword or a run of digits; one sign, or `..`; or what a string literal holds.
  std::string text;
  /// The token's offset in the source.
  std::size_t offset = 0;

  /// Whether it is this word or sign, and not a string that spells it.
  bool is(std::string_view code) const { return kind != Kind::String && text == code; }
};

/// Splits a Lua script into tokens, leaving out comments.
std::vector<LuaToken> luaTokens(std::string_view source);

/// The string literals of a Lua script, in order, leaving out those in comments. Only the escapes that stand
/// for their own character, such as an escaped quote, are decoded.
std::vector<std::string> luaStrings(std::string_view source);

/// The addresses that a script writes without quotes, as `bulb` in `overrides = { bulb = … }` and in
/// `overrides.bulb`. They are views into the source.
std::vector<std::string_view> luaOverrideNames(std::string_view source);

}  // namespace diorama
