/// Little-endian numbers in a run of bytes.
#pragma once

#include <bit>
#include <cstring>

#include "godot/read/variant.hpp"

namespace diorama::godot {

/// The caller has checked that the bytes are there.
template <class T>
T numberAt(std::string_view bytes, std::size_t offset) {
  static_assert(std::endian::native == std::endian::little);
  T number;
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

/// Reads from the front, and throws Unreadable at the end.
struct ByteCursor {
  std::string_view rest;

  std::string_view take(std::uint64_t count) {
    if (count > rest.size()) throw Unreadable{"the file ends in the middle of its data; it is truncated"};
    const std::string_view bytes = rest.substr(0, count);
    rest.remove_prefix(count);
    return bytes;
  }
  template <class T = std::uint32_t>
  T next() {
    return numberAt<T>(take(sizeof(T)), 0);
  }
};

}  // namespace diorama::godot
