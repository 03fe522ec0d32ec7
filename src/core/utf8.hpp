/// Characters, and the lines and columns that they make.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace diorama {

inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

struct Utf8Character {
  char32_t code = 0;
  /// The length in bytes; 0 if they are not valid UTF-8.
  std::size_t length = 0;
};

/// The first character of a text that is not empty.
Utf8Character firstCharacter(std::string_view text);
bool isUtf8(std::string_view text);
/// The text with U+FFFD for each byte that is no part of a character.
std::string asUtf8(std::string_view text);
void appendUtf8(std::string& out, char32_t code);

struct TextPosition {
  int line = 1;
  int column = 1;
  bool afterReturn = false;

  /// Moves past `text`. LF, CRLF and a lone CR each end a line.
  void advance(std::string_view text);
};

}  // namespace diorama
