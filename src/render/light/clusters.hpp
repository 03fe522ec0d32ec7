/// Divides a view into cells and lists the local lights that reach each, so that a pixel evaluates only
/// those.
#pragma once

#include <cstdint>
#include <glm/ext/vector_int3.hpp>
#include <span>
#include <vector>

#include "render/light/lights.hpp"

namespace diorama::render {

/// The most lights in one cell. If more reach it, those nearest to the eye are kept.
inline constexpr std::uint32_t kMaxLocalLightsInCell = 1024;

struct Clusters {
  /// The grid's size: columns from the left, rows from the bottom, and slices by depth.
  glm::ivec3 cells{1};
  /// A depth is in the slice `log2(depth / nearest) × slicesPerOctave`, kept in range.
  float nearest = 1;
  float slicesPerOctave = 0;
  /// First the offset in this array of each cell's list of lights, with one more for the end; then those
  /// lists.
  std::vector<std::uint32_t> table;

  int sliceAt(float depth) const;
};

Clusters clusterLocalLights(std::span<const LocalLight> localLights, const Lens& lens);

}  // namespace diorama::render
