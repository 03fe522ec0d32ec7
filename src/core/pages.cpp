#include "core/pages.hpp"

#include <sys/mman.h>

#include <cstdint>

namespace diorama {

void prefault(void* block, std::size_t bytes) {
  constexpr std::size_t kPage = 4096;
  if (bytes < 64 * kPage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(block) % kPage;
  const std::size_t length = (bytes - skipped) / kPage * kPage;
  // Both are hints: where the system refuses them, the pages come one by one.
  madvise(static_cast<char*>(block) + skipped, length, MADV_HUGEPAGE);
  madvise(static_cast<char*>(block) + skipped, length, MADV_POPULATE_WRITE);
}

}  // namespace diorama
