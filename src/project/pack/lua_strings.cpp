#include "project/pack/lua_strings.hpp"

#include <algorithm>
#include <optional>

namespace diorama {
namespace {

void dropUpTo(std::string_view& rest, std::size_t count) { rest.remove_prefix(std::min(count, rest.size())); }

/// Takes `[[…]]` or `[==[…]==]`, if that comes next.
std::optional<std::string_view> takeLongBrackets(std::string_view& rest) {
  if (!rest.starts_with('[')) return std::nullopt;
  const std::size_t second = rest.find_first_not_of('=', 1);
  if (second == std::string_view::npos || rest[second] != '[') return std::nullopt;
  const std::string closing = std::string("]").append(second - 1, '=').append("]");
  rest.remove_prefix(second + 1);
  const std::string_view content = rest.substr(0, rest.find(closing));
  dropUpTo(rest, content.size() + closing.size());
  return content;
}

std::string takeQuotedLua(std::string_view& rest) {
  std::string text;
  std::size_t at = 1;
  for (; at < rest.size() && rest[at] != rest[0] && rest[at] != '\n'; ++at) {
    if (rest[at] == '\\' && at + 1 < rest.size()) ++at;
    text += rest[at];
  }
  dropUpTo(rest, at + 1);
  return text;
}

}  // namespace

std::vector<std::string> luaStrings(std::string_view source) {
  std::vector<std::string> strings;
  while (!source.empty()) {
    if (source.starts_with("--")) {
      source.remove_prefix(2);
      if (!takeLongBrackets(source)) dropUpTo(source, source.find('\n'));
    } else if (source[0] == '"' || source[0] == '\'') {
      strings.push_back(takeQuotedLua(source));
    } else if (const auto content = takeLongBrackets(source)) {
      strings.emplace_back(*content);
    } else {
      source.remove_prefix(1);
    }
  }
  return strings;
}

}  // namespace diorama
