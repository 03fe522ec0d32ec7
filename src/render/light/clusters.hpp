/// Cuts a view into cells, and lists the lamps that reach each, so that a pixel pays only for those.
#pragma once

#include <cstdint>
#include <glm/ext/vector_int3.hpp>
#include <span>
#include <vector>

#include "render/light/lights.hpp"

namespace diorama::render {

/// Where more reach one cell, those nearest to the view count.
inline constexpr std::uint32_t kMaxLampsInCell = 1024;

struct Clusters {
  /// Columns from the left, rows from the bottom, and slices by depth.
  glm::ivec3 cells{1};
  /// A depth is in the slice `log2(depth / nearest) × slicesPerOctave`, kept in range.
  float nearest = 1;
  float slicesPerOctave = 0;
  /// For each cell, and one more, the place in this array where its lamps' numbers start; then those.
  std::vector<std::uint32_t> table;

  int sliceAt(float depth) const;
};

Clusters clusterLamps(std::span<const LocalLight> lamps, const Lens& lens);

}  // namespace diorama::render
