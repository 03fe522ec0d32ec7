#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>

#include "core/platform/pages.hpp"

namespace diorama {

/// Hands out objects from ever larger blocks, so that one costs no allocation of its own. A block's objects
/// are destroyed together, when the last of them is let go.
template <class T>
class SharedPool {
 public:
  template <class... Arguments>
  std::shared_ptr<T> make(Arguments&&... arguments) {
    if (!block_ || block_->count == block_->bytes / sizeof(T)) {
      const std::size_t doubled = block_ ? 2 * block_->bytes : sizeof(T);
      block_ = std::make_shared<Block>(doubled > kHugePage / 2 ? kHugePage : doubled);
    }
    T* const made = new (block_->items + block_->count) T{std::forward<Arguments>(arguments)...};
    ++block_->count;
    return {block_, made};
  }

 private:
  struct Block {
    explicit Block(std::size_t size) : bytes(size), items(static_cast<T*>(operator new(size, alignment()))) {
      prefault(items, size);
    }
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block() {
      std::destroy_n(items, count);
      operator delete(items, alignment());
    }
    std::align_val_t alignment() const {
      return std::align_val_t{bytes == kHugePage ? kHugePage : alignof(std::max_align_t)};
    }

    std::size_t bytes;
    T* items;
    std::size_t count = 0;
  };

  std::shared_ptr<Block> block_;
};

}  // namespace diorama
