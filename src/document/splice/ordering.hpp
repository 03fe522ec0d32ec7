/// Finds which items of a reordered list really moved, as opposed to being passed by others.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace diorama {

/// Marks the smallest set of these distinct numbers whose removal leaves the rest in ascending order.
std::vector<bool> outOfOrder(std::span<const std::uint32_t> ranks);

}  // namespace diorama
