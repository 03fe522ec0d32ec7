/// The limit on a computed value. Parameters that each hold the one before twice would double it without end.
#pragma once

#include <cstddef>
#include <diorama/result.hpp>
#include <diorama/value.hpp>

namespace diorama {

/// Counts the pieces of one computed value.
class ComputedSize {
 public:
  /// Fails with `limit` once the pieces so far are too large, or if this one nests too deep.
  Result<> add(const Value& piece);
  /// 16 for each item and member, and the lengths of the strings and keys.
  std::size_t bytes() const { return bytes_; }

 private:
  bool count(const Value& value, int depth);

  std::size_t bytes_ = 0;
};

}  // namespace diorama
