#include "core/utf8.hpp"

#include <algorithm>
#include <array>

namespace diorama {

Character firstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xC2 || lead > 0xF4) return {};
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return {};
  char32_t code = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if ((byte & 0xC0U) != 0x80) return {};
    code = code << 6U | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kLeast{0, 0, 0x80, 0x800, 0x10000};
  if (code < kLeast[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return {};
  return {code, length};
}

bool isUtf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = firstCharacter(text).length;
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

void appendUtf8(std::string& out, char32_t code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  unsigned more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xFF80U >> more) | (code >> (6 * more)));
  while (more-- > 0) out += static_cast<char>(0x80U | ((code >> (6 * more)) & 0x3FU));
}

void TextPosition::advance(std::string_view text) {
  // Whole lines that hold no CR are passed at the speed of memchr.
  if (!afterReturn && text.find('\r') == std::string_view::npos) {
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
      ++line;
      column = 1;
      text.remove_prefix(end + 1);
    }
    column += static_cast<int>(std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
    return;
  }
  for (const char c : text) {
    if (c == '\r' || c == '\n') {
      if (c == '\r' || !afterReturn) ++line;
      column = 1;
    } else if ((c & 0xC0) != 0x80) {
      ++column;
    }
    afterReturn = c == '\r';
  }
}

}  // namespace diorama
