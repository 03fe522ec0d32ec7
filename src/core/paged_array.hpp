/// An array whose items never move, so growing it copies nothing.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "core/shared_pool.hpp"

namespace diorama {

/// Unlike a deque's, its pages are large and lie side by side, so a pass over it is as quick as over a
/// vector.
template <class T>
class PagedArray {
 public:
  /// Enough for a range-based `for`. The array may grow meanwhile.
  struct Iterator {
    const PagedArray* array;
    std::size_t index;

    T& operator*() const { return (*array)[index]; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  PagedArray() = default;
  PagedArray(PagedArray&&) noexcept = default;
  PagedArray& operator=(PagedArray&&) noexcept = default;

  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) const { return (*pages_[index / kPageSize])[index % kPageSize]; }
  T& back() const { return (*this)[size_ - 1]; }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size_}; }

  /// Adds a default item.
  T& append() {
    if (size_ == pages_.size() * kPageSize) pages_.push_back(pool_.make());
    return (*this)[size_++];
  }
  void dropLast() { (*this)[--size_] = {}; }

 private:
  static constexpr std::size_t kPageSize = 64;
  using Page = std::array<T, kPageSize>;

  SharedPool<Page> pool_;
  std::vector<std::shared_ptr<Page>> pages_;
  std::size_t size_ = 0;
};

}  // namespace diorama
