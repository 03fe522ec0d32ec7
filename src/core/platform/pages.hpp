/// Asks the system for memory in bulk, and gives it back.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/jobs.hpp"

namespace diorama {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20U;

/// Makes a large block that is about to be filled resident in one call, on huge pages where it can. That
/// is several times quicker than taking a fault for each page. A small block is left alone.
void prefault(void* block, std::size_t bytes);

/// Gives the system the free pages that the allocator has kept.
void returnFreePages();

/// Prefaults several blocks that are filled together, each from its start. For large blocks another thread
/// runs ahead of the caller. It changes no byte, and the returned task's destructor waits for it.
[[nodiscard]] Task<void> prefaultAhead(std::vector<std::span<const std::byte>> blocks);

}  // namespace diorama
