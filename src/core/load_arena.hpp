/// Memory for the many small arrays that opening a scene makes.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

namespace diorama {

/// While it is open it hands out pieces of huge pages, which spares a page fault for
/// every 4 kB. Those pieces are given back together, when the arena is destroyed. Once closed it passes
/// requests on to the heap, and any number of threads may use it.
class LoadArena : public std::pmr::memory_resource {
 public:
  LoadArena() = default;
  LoadArena(const LoadArena&) = delete;
  LoadArena& operator=(const LoadArena&) = delete;
  ~LoadArena() override;

  void close() { open_ = false; }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* piece, std::size_t bytes, std::size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  /// Each is one huge page. They are sorted by address.
  std::vector<std::byte*> blocks_;
  /// What is left of the newest block.
  void* next_ = nullptr;
  std::size_t left_ = 0;
  std::size_t givenByHeap_ = 0;
  bool open_ = true;
};

}  // namespace diorama
