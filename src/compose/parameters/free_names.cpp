#include "compose/parameters/free_names.hpp"

#include <algorithm>

#include "assets/project/lua_strings.hpp"
#include "compose/overrides/composed_values.hpp"
#include "compose/parameters/expression_names.hpp"

namespace diorama {
namespace {

void appendFreeNames(std::string_view source, std::vector<std::string>& names) {
  if (std::ranges::any_of(luaTokens(source), [](const LuaToken& token) { return token.is("function"); }))
    return;
  for (const ExpressionVariable& word : variablesIn(source)) {
    if (isExpressionName(word.name.text)) names.push_back(word.name.text);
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
