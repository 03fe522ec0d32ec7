#include "core/load_arena.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <new>

#include "core/platform/pages.hpp"

namespace diorama {

LoadArena::~LoadArena() {
  for (std::byte* block : blocks_) operator delete(block, std::align_val_t{kHugePage});
}

void* LoadArena::do_allocate(std::size_t bytes, std::size_t alignment) {
  // A small scene never fills a page, and a large piece would waste the rest of one.
  if (!open_ || bytes > kHugePage / 16 || givenByHeap_ < kHugePage / 2) {
    if (open_) givenByHeap_ += bytes;
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  if (std::align(alignment, bytes, next_, left_) == nullptr) {
    next_ = operator new(kHugePage, std::align_val_t{kHugePage});
    left_ = kHugePage;
    prefault(next_, left_);
    auto* const block = static_cast<std::byte*>(next_);
    blocks_.insert(std::ranges::upper_bound(blocks_, block), block);
  }
  void* const piece = next_;
  next_ = static_cast<std::byte*>(next_) + bytes;
  left_ -= bytes;
  return piece;
}

void LoadArena::do_deallocate(void* piece, std::size_t bytes, std::size_t alignment) {
  const auto after = std::ranges::upper_bound(blocks_, static_cast<std::byte*>(piece));
  if (after == blocks_.begin() || !std::less<void*>()(piece, *(after - 1) + kHugePage))
    std::pmr::new_delete_resource()->deallocate(piece, bytes, alignment);
}

}  // namespace diorama
