/// The names that computed values expect their file's parameters to supply.
#pragma once

#include <diorama/value.hpp>
#include <string>
#include <vector>

namespace diorama {

/// The name of each `$param` in the value, and the variables that each `$expr` reads, apart from `math` and
/// `string`. It lists none for an `$expr` that defines a function, which may declare variables of its own.
std::vector<std::string> freeNamesIn(const Value& value);

}  // namespace diorama
