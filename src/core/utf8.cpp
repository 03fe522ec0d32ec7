#include "core/utf8.hpp"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <iterator>

namespace diorama {

Utf8Character firstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  constexpr std::size_t kLongestCharacter = 4;
  const char* const start = text.data();
  if (utf8::find_invalid(start, start + std::min(text.size(), kLongestCharacter)) == start) return {};
  const char* end = start;
  const char32_t code = utf8::unchecked::next(end);
  return {code, static_cast<std::size_t>(end - start)};
}

bool isUtf8(std::string_view text) {
  // Most texts are ASCII, which the library would decode one character at a time.
  return utf8::is_valid(std::ranges::find_if(text, [](unsigned char c) { return c >= 0x80; }), text.end());
}

std::string asUtf8(std::string_view text) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  return valid;
}

void appendUtf8(std::string& out, char32_t code) { utf8::unchecked::append(code, std::back_inserter(out)); }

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
