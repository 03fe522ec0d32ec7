#include "assets/project/lua_strings.hpp"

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

}  // namespace

std::vector<LuaToken> luaTokens(std::string_view source) {
  std::vector<LuaToken> tokens;
  for (std::string_view rest = source; !rest.empty();) {
    const std::size_t offset = source.size() - rest.size();
    if (rest.starts_with("--")) {
      rest.remove_prefix(2);
      if (!takeLongBrackets(rest)) dropUpTo(rest, rest.find('\n'));
    } else if (rest[0] == '"' || rest[0] == '\'') {
      tokens.push_back({LuaToken::Kind::String, takeQuotedLua(rest), offset});
    } else if (const auto content = takeLongBrackets(rest)) {
      tokens.push_back({LuaToken::Kind::String, std::string(*content), offset});
    } else {
      const auto word =
          static_cast<std::size_t>(std::ranges::find_if_not(rest, isLuaWordByte) - rest.begin());
      const std::string_view text =
          rest.substr(0, rest.starts_with("..") ? 2 : std::max<std::size_t>(word, 1));
      if (std::isspace(static_cast<unsigned char>(text[0])) == 0)
        tokens.push_back({word > 0 ? LuaToken::Kind::Word : LuaToken::Kind::Sign, std::string(text), offset});
      rest.remove_prefix(text.size());
    }
  }
  return tokens;
}

std::vector<std::string> luaStrings(std::string_view source) {
  std::vector<std::string> strings;
  for (LuaToken& token : luaTokens(source)) {
    if (token.kind == LuaToken::Kind::String) strings.push_back(std::move(token.text));
  }
  return strings;
}

std::vector<std::string_view> luaOverrideNames(std::string_view source) {
  const std::vector<LuaToken> tokens = luaTokens(source);
  std::vector<std::string_view> names;
  // For each open table, whether it is a block of overrides.
  std::vector<bool> tables;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const auto follows = [&](std::string_view sign) {
      return i >= 2 && tokens[i - 2].is("overrides") && tokens[i - 1].is(sign);
    };
    if (tokens[i].is("{")) tables.push_back(follows("="));
    if (tokens[i].is("}") && !tables.empty()) tables.pop_back();
    const bool isKey = !tables.empty() && tables.back() && i + 1 < tokens.size() && tokens[i + 1].is("=");
    if (tokens[i].kind == LuaToken::Kind::Word && (isKey || follows(".")))
      names.push_back(source.substr(tokens[i].offset, tokens[i].text.size()));
  }
  return names;
}

}  // namespace diorama
