#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

namespace diorama {

/// An allocator for types that are aligned to a cache line. glibc's aligned allocation cannot reuse a freed
/// block for another of the same size, so rebuilding a list repeatedly would fragment the heap.
template <class T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::size_t kLine = 64;
  static_assert(alignof(T) <= kLine);

  LineAllocator() = default;
  template <class Other>
  explicit LineAllocator(const LineAllocator<Other>& /*other*/) {}

  /// The byte before the result says how far into its block it is.
  T* allocate(std::size_t count) {
    auto* const block = static_cast<std::uint8_t*>(operator new(count * sizeof(T) + kLine));
    const std::size_t offset = kLine - reinterpret_cast<std::uintptr_t>(block) % kLine;
    block[offset - 1] = static_cast<std::uint8_t>(offset);
    return reinterpret_cast<T*>(block + offset);
  }
  void deallocate(T* items, std::size_t /*count*/) {
    auto* const start = reinterpret_cast<std::uint8_t*>(items);
    operator delete(start - start[-1]);
  }
  bool operator==(const LineAllocator&) const = default;
};

}  // namespace diorama
