#include "compose/parameters/expression_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <initializer_list>

#include "assets/project/lua_strings.hpp"

namespace diorama {
namespace {

/// The tokens of an expression, by an index that may lie outside them.
class ExpressionTokens {
 public:
  explicit ExpressionTokens(std::string_view source) : source_(source), tokens_(luaTokens(source)) {}

  std::ptrdiff_t size() const { return std::ssize(tokens_); }
  const LuaToken& operator[](std::ptrdiff_t at) const { return at >= 0 && at < size() ? tokens_[at] : none_; }
  bool isAny(std::ptrdiff_t at, std::initializer_list<std::string_view> codes) const {
    return std::ranges::any_of(codes, [&](std::string_view code) { return (*this)[at].is(code); });
  }

  /// For a word directly inside the braces of a table.
  bool isKey(std::ptrdiff_t at) const {
    return isAny(at - 1, {"{", ",", ";"}) && isAny(at + 1, {"="}) && !isAny(at + 2, {"="});
  }

  std::optional<ExpressionWord> stringComparedWith(std::ptrdiff_t at) const {
    for (const std::ptrdiff_t other : {at + 3, at - 3}) {
      const std::ptrdiff_t left = std::min(at, other);
      const LuaToken& literal = (*this)[other];
      const bool compares = isAny(left + 1, {"=", "~"}) && isAny(left + 2, {"="});
      const bool bindsTighter =
          isAny(left - 1, {"..", "#", "not"}) || isAny(left + 4, {"..", ".", ":", "[", "("});
      // One with escapes or long brackets is not spelt as its text.
      if (compares && !bindsTighter && literal.kind == LuaToken::Kind::String &&
          source_[literal.offset] != '[' && source_.substr(literal.offset + 1).starts_with(literal.text))
        return ExpressionWord{literal.text, literal.offset + 1};
    }
    return std::nullopt;
  }

 private:
  std::string_view source_;
  std::vector<LuaToken> tokens_;
  LuaToken none_;
};

}  // namespace

std::vector<ExpressionVariable> variablesIn(std::string_view source) {
  const ExpressionTokens tokens(source);
  std::vector<ExpressionVariable> variables;
  // For each open bracket or block, whether it is a table.
  std::vector<bool> tables{false};
  for (std::ptrdiff_t at = 0; at < tokens.size(); ++at) {
    const LuaToken& token = tokens[at];
    if (tokens.isAny(at, {"{", "(", "[", "function", "do", "if", "repeat"})) {
      tables.push_back(token.is("{"));
    } else if (tokens.isAny(at, {"}", ")", "]", "end", "until"})) {
      if (tables.size() > 1) tables.pop_back();
    } else if (token.kind == LuaToken::Kind::Word && !tokens.isAny(at - 1, {".", ":"}) &&
               !(tables.back() && tokens.isKey(at))) {
      variables.push_back({{token.text, token.offset}, tokens.stringComparedWith(at)});
    }
  }
  return variables;
}

bool isExpressionName(std::string_view name) {
  static constexpr auto kReserved = std::to_array<std::string_view>(
      {"and",      "break",  "do",   "else", "elseif", "end",   "false", "for",
       "function", "goto",   "if",   "in",   "local",  "nil",   "not",   "or",
       "repeat",   "return", "then", "true", "until",  "while", "math",  "string"});
  const auto inName = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, inName) && std::ranges::count(kReserved, name) == 0;
}

}  // namespace diorama
