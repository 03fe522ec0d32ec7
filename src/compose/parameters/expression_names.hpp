/// The variables in the Lua source of an `$expr`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// A piece of the source.
struct ExpressionWord {
  std::string text;
  std::size_t offset = 0;
};

struct ExpressionVariable {
  ExpressionWord name;
  /// What stands between the quotes, if the variable is only compared with a string, as in `roof == 'flat'`.
  std::optional<ExpressionWord> comparedWith;
};

/// In the order of the source. A word in a string or a comment is no variable, nor is the name of a field or
/// a method, nor a key in a table.
std::vector<ExpressionVariable> variablesIn(std::string_view source);

/// Whether an `$expr` can name a parameter so: it is a Lua name, and neither a keyword nor a library's.
bool isExpressionName(std::string_view name);

}  // namespace diorama
