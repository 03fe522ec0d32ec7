#include "project/pack/lua_strings.hpp"

#include <algorithm>
#include <cctype>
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

bool isLuaWordByte(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// The words and the single signs of a script, without its comments and strings.
std::vector<std::string_view> luaTokens(std::string_view source) {
  std::vector<std::string_view> tokens;
  while (!source.empty()) {
    if (source.starts_with("--")) {
      source.remove_prefix(2);
      if (!takeLongBrackets(source)) dropUpTo(source, source.find('\n'));
    } else if (source[0] == '"' || source[0] == '\'') {
      takeQuotedLua(source);
    } else if (!takeLongBrackets(source)) {
      const auto word = std::ranges::find_if_not(source, isLuaWordByte) - source.begin();
      const std::string_view token = source.substr(0, std::max<std::size_t>(word, 1));
      if (std::isspace(static_cast<unsigned char>(token[0])) == 0) tokens.push_back(token);
      source.remove_prefix(token.size());
    }
  }
  return tokens;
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

std::vector<std::string_view> luaOverrideNames(std::string_view source) {
  const std::vector<std::string_view> tokens = luaTokens(source);
  std::vector<std::string_view> names;
  // For each open table, whether it is a block of overrides.
  std::vector<bool> tables;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const auto follows = [&](std::string_view sign) {
      return i >= 2 && tokens[i - 2] == "overrides" && tokens[i - 1] == sign;
    };
    if (tokens[i] == "{") tables.push_back(follows("="));
    if (tokens[i] == "}" && !tables.empty()) tables.pop_back();
    const bool isKey = !tables.empty() && tables.back() && i + 1 < tokens.size() && tokens[i + 1] == "=";
    if (isLuaWordByte(tokens[i][0]) && (isKey || follows("."))) names.push_back(tokens[i]);
  }
  return names;
}

}  // namespace diorama
