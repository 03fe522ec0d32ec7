/// The memory budget. Linux grants nearly any request and kills the process later, so a step whose size a
/// file dictates compares that size with `WorldOptions::memoryBudget` before it allocates.
#pragma once

#include <cstddef>
#include <diorama/result.hpp>
#include <limits>
#include <string_view>

namespace diorama {

inline constexpr std::size_t kNoMemoryBudget = std::numeric_limits<std::size_t>::max();

/// Fails with `limit`, and no location, when `bytes` is over `budget`. The message names the `step` that
/// would need them, and gives the `advice`.
Result<> checkMemory(std::size_t bytes, std::size_t budget, std::string_view step, std::string_view advice);

}  // namespace diorama
