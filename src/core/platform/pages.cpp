#include "core/platform/pages.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>

namespace diorama {
namespace {

constexpr std::uintptr_t kPage = 4096;
constexpr std::size_t kFewestBytes = 64 * kPage;

/// For the whole pages of a range. It is a hint: where the system refuses it, the pages come one by one.
void advise(const std::byte* start, std::size_t bytes, int advice) {
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % kPage;
  if (bytes < skipped + kPage) return;
  madvise(const_cast<std::byte*>(start) + skipped, (bytes - skipped) / kPage * kPage, advice);
}

/// Prefaults share number `step` of `steps` in each block. Shares end at huge-page boundaries.
void populateShare(std::span<const std::span<const std::byte>> blocks, std::size_t step, std::size_t steps) {
  for (const std::span<const std::byte> block : blocks) {
    const auto endOf = [&](std::size_t share) {
      const std::size_t even = block.size() * share / steps;
      const std::size_t rest = -(reinterpret_cast<std::uintptr_t>(block.data()) + even) % kHugePage;
      return share == 0 ? 0 : std::min(block.size(), even + rest);
    };
    advise(block.data() + endOf(step), endOf(step + 1) - endOf(step), MADV_POPULATE_WRITE);
  }
}

}  // namespace

void prefault(void* block, std::size_t bytes) {
  if (bytes < kFewestBytes) return;
  advise(static_cast<std::byte*>(block), bytes, MADV_HUGEPAGE);
  advise(static_cast<std::byte*>(block), bytes, MADV_POPULATE_WRITE);
}

void returnFreePages() { malloc_trim(0); }

Task<void> prefaultAhead(std::vector<std::span<const std::byte>> blocks) {
  std::erase_if(blocks, [](auto block) { return block.size() < kFewestBytes; });
  std::size_t bytes = 0;
  for (const std::span<const std::byte> block : blocks) {
    advise(block.data(), block.size(), MADV_HUGEPAGE);
    bytes += block.size();
  }
  const std::size_t steps = bytes < 4 * kHugePage ? 1 : bytes / kHugePage;
  Task<void> rest;
  if (steps > 1) {
    rest = Task<void>([blocks, steps] {
      for (std::size_t step = 1; step < steps; ++step) populateShare(blocks, step, steps);
    });
  }
  populateShare(blocks, 0, steps);
  return rest;
}

}  // namespace diorama
