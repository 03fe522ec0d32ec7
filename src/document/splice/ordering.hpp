/// Telling what moved from what was only passed by.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace diorama {

/// Marks the fewest of these distinct numbers that must move for the rest to be in rising order.
std::vector<bool> outOfOrder(std::span<const std::uint32_t> ranks);

}  // namespace diorama
