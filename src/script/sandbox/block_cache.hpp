#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace diorama::lua {

/// Keeps small blocks for reuse. Scripts make a table for each vector, and Lua's collector frees them in
/// thousands at a time, which is malloc's slowest case.
class BlockCache {
 public:
  BlockCache() = default;
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;
  ~BlockCache() {
    for (void* block : lists_) {
      while (block != nullptr) std::free(std::exchange(block, nextOf(block)));
    }
  }

  /// Works like `realloc`, but `size` must not be 0. For a null block, `oldSize` is 0.
  void* resize(void* block, std::size_t oldSize, std::size_t size) {
    if (size > kLargest) return std::realloc(block, size);
    void*& first = lists_[classOf(size)];
    void* fresh = first;
    if (fresh != nullptr) {
      first = nextOf(fresh);
      --kept_;
    } else {
      fresh = std::malloc((classOf(size) + 1) * kStep);
    }
    if (fresh == nullptr || block == nullptr) return fresh;
    std::memcpy(fresh, block, std::min(oldSize, size));
    release(block, oldSize);
    return fresh;
  }

  void release(void* block, std::size_t size) {
    if (block == nullptr || size > kLargest || kept_ == kMostKept) return std::free(block);
    nextOf(block) = std::exchange(lists_[classOf(size)], block);
    ++kept_;
  }

 private:
  static constexpr std::size_t kStep = 8;
  static constexpr std::size_t kLargest = 64;
  static constexpr std::size_t kMostKept = 1U << 18U;

  static std::size_t classOf(std::size_t size) { return (size - 1) / kStep; }
  static void*& nextOf(void* block) { return *static_cast<void**>(block); }

  std::array<void*, kLargest / kStep> lists_{};
  std::size_t kept_ = 0;
};

}  // namespace diorama::lua
