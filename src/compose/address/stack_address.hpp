/// Addresses in a variant whose bases are not composed, as those of an opened layer are not.
#pragma once

#include <span>

#include "compose/address/address_trace.hpp"

namespace diorama {

/// One file of a stack: a variant comes before its base.
struct StackLevel {
  const Document* document = nullptr;
  /// It is not asked for a root whose base is the next level.
  TemplateOf templateOf;
};

/// A node of one file of the stack, or a part of that node.
struct StackTarget {
  std::size_t level = 0;
  Target target;

  explicit operator bool() const { return static_cast<bool>(target); }
};

/// Works like `resolveInFile` on the first level. `trace` may be null.
StackTarget resolveInStack(std::span<const StackLevel> levels, std::string_view address,
                           std::string* why = nullptr, AddressTrace* trace = nullptr, bool suggests = true);

}  // namespace diorama
