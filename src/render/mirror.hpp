/// The CPU's copy of a GPU buffer, which tracks the ranges that have not been uploaded.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace diorama::render {

/// The elements from `first` up to `end`.
struct ElementRange {
  std::size_t first = 0;
  std::size_t end = 0;

  bool operator==(const ElementRange&) const = default;
};

/// Writing a value that is already there marks nothing. Values are compared as bytes, so T must have no
/// padding.
template <class T>
class MirroredArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  std::size_t size() const { return values_.size(); }
  const T& operator[](std::size_t index) const { return values_[index]; }
  std::span<const T> values() const { return values_; }

  void resize(std::size_t size) {
    if (size > values_.size()) mark(values_.size(), size);
    values_.resize(size);
    if (size < values_.capacity() / 4) values_.shrink_to_fit();
  }

  void set(std::size_t index, const T& value) {
    if (same(&values_[index], &value, 1)) return;
    values_[index] = value;
    mark(index, index + 1);
  }

  /// Swaps the content with `values` and marks the differences. The caller can reuse the former content's
  /// memory.
  void exchange(std::vector<T>& values) {
    constexpr std::size_t kBlock = std::max<std::size_t>(1, 256 / sizeof(T));
    const std::size_t common = std::min(values.size(), values_.size());
    for (std::size_t first = 0; first < common; first += kBlock) {
      const std::size_t count = std::min(kBlock, common - first);
      if (!same(&values[first], &values_[first], count)) mark(first, first + count);
    }
    if (values.size() > common) mark(common, values.size());
    values_.swap(values);
  }
  void assign(std::vector<T> values) { exchange(values); }

  /// The ranges that changed since the last call, sorted and disjoint.
  std::vector<ElementRange> takeChanges() {
    std::vector<ElementRange> marked = std::exchange(changes_, {});
    // Sorting so many would take longer than sending everything.
    if (marked.size() > 256 + size() * sizeof(T) / 256) return {{0, size()}};
    std::sort(marked.begin(), marked.end(), [](ElementRange a, ElementRange b) { return a.first < b.first; });
    for (const ElementRange range : marked) {
      if (range.first < size()) mark(range.first, std::min(range.end, size()));
    }
    return std::exchange(changes_, {});
  }

 private:
  static bool same(const void* a, const void* b, std::size_t count) {
    return std::memcmp(a, b, count * sizeof(T)) == 0;
  }

  void mark(std::size_t first, std::size_t end) {
    // Sending a few bytes again is cheaper than another call.
    constexpr std::size_t kBridged = 128 / sizeof(T);
    if (!changes_.empty() && first >= changes_.back().first && first <= changes_.back().end + kBridged) {
      changes_.back().end = std::max(changes_.back().end, end);
    } else {
      changes_.push_back({first, end});
    }
  }

  std::vector<T> values_;
  std::vector<ElementRange> changes_;
};

}  // namespace diorama::render
