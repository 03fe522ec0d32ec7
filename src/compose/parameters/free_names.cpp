#include "compose/parameters/free_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "assets/project/lua_strings.hpp"
#include "compose/overrides/composed_values.hpp"

namespace diorama {
namespace {

void appendFreeNames(std::string_view source, std::vector<std::string>& names) {
  // Without a function, these are all the keywords that an expression can hold.
  static constexpr auto kGiven =
      std::to_array<std::string_view>({"and", "or", "not", "nil", "true", "false", "math", "string"});
  const std::vector<LuaToken> tokens = luaTokens(source);
  if (std::ranges::any_of(tokens, [](const LuaToken& token) { return token.is("function"); })) return;
  const auto is = [&](std::size_t at, std::string_view code) {
    return at < tokens.size() && tokens[at].is(code);
  };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string& word = tokens[at].text;
    if (tokens[at].kind != LuaToken::Kind::Word || std::isdigit(static_cast<unsigned char>(word[0])) != 0)
      continue;
    const bool isMember = at > 0 && (is(at - 1, ".") || is(at - 1, ":"));
    const bool isKey = is(at + 1, "=") && !is(at + 2, "=");
    if (!isMember && !isKey && std::ranges::count(kGiven, word) == 0) names.push_back(word);
  }
}

}  // namespace

std::vector<std::string> freeNamesIn(const Value& value) {
  std::vector<std::string> names;
  walkForms(value, nullptr, [&](const Value& form) {
    if (const Value* name = form.find("$param")) return names.push_back(name->asString());
    appendFreeNames(form["$expr"].asString(), names);
  });
  return names;
}

}  // namespace diorama
