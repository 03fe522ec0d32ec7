#include "render/light/clusters.hpp"

#include <algorithm>
#include <cmath>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>

namespace diorama::render {
namespace {

/// So few local lights are quicker to try at every pixel.
constexpr std::size_t kFewLocalLights = 4;

/// The cell for a coordinate, clamped to the grid. NaN gives cell 0.
int cellIndex(float place, int count) {
  return place > 0 ? static_cast<int>(std::min(place, static_cast<float>(count - 1))) : 0;
}

class CellFinder {
 public:
  CellFinder(const Clusters& clusters, const Lens& lens) : clusters_(clusters), lens_(lens) {}

  /// Calls `visit` with each cell that the light may reach.
  template <class Visit>
  void forEachCell(const LocalLight& localLight, Visit visit) const {
    const Vec3 center = (localLight.placed.position - lens_.eye()) * lens_.axes;
    const float depth = -center.z;
    const glm::ivec3 cells = clusters_.cells;
    for (int slice = clusters_.sliceAt(depth - localLight.reach);
         slice <= clusters_.sliceAt(depth + localLight.reach); ++slice) {
      const float near = std::max(
          {depth - localLight.reach, slice == 0 ? 0 : startOf(slice), lens_.view.camera.near, 1e-6F});
      const float far = std::max(
          near, std::min(depth + localLight.reach, slice + 1 == cells.z ? kInfinity : startOf(slice + 1)));
      const float gap = depth - std::clamp(depth, near, far);
      const float radius = std::sqrt(std::max(0.F, localLight.reach * localLight.reach - gap * gap));
      const Vec2 low = glm::min(onGrid(Vec2(center) - radius, near), onGrid(Vec2(center) - radius, far));
      const Vec2 high = glm::max(onGrid(Vec2(center) + radius, near), onGrid(Vec2(center) + radius, far));
      if (high.x < 0 || high.y < 0 || low.x > static_cast<float>(cells.x) ||
          low.y > static_cast<float>(cells.y))
        continue;
      for (int row = cellIndex(low.y, cells.y); row <= cellIndex(high.y, cells.y); ++row) {
        for (int column = cellIndex(low.x, cells.x); column <= cellIndex(high.x, cells.x); ++column) {
          visit((slice * cells.y + row) * cells.x + column);
        }
      }
    }
  }

 private:
  float startOf(int slice) const {
    return clusters_.nearest * std::exp2(static_cast<float>(slice) / clusters_.slicesPerOctave);
  }
  Vec2 onGrid(Vec2 across, float depth) const {
    return (across / lens_.halfSizeAt(depth) * 0.5F + 0.5F) * Vec2(clusters_.cells);
  }

  const Clusters& clusters_;
  const Lens& lens_;
};

void sizeGrid(Clusters& clusters, std::span<const LocalLight> localLights, const Lens& lens) {
  if (localLights.size() <= kFewLocalLights) return;
  float nearest = kInfinity;
  float farthest = 0;
  for (const LocalLight& localLight : localLights) {
    const float depth = glm::dot(localLight.placed.position - lens.eye(), lens.forward());
    nearest = std::min(nearest, std::max(depth - localLight.reach, localLight.reach / 4));
    farthest = std::max(farthest, depth + localLight.reach);
  }
  clusters.cells = localLights.size() <= 64 ? glm::ivec3(16, 9, 16) : glm::ivec3(32, 18, 32);
  clusters.nearest = nearest;
  clusters.slicesPerOctave =
      static_cast<float>(clusters.cells.z) / std::max(std::log2(std::max(farthest / nearest, 1.F)), 0.01F);
}

}  // namespace

int Clusters::sliceAt(float depth) const {
  return depth > nearest ? cellIndex(std::log2(depth / nearest) * slicesPerOctave, cells.z) : 0;
}

Clusters clusterLocalLights(std::span<const LocalLight> localLights, const Lens& lens) {
  Clusters clusters;
  sizeGrid(clusters, localLights, lens);
  const CellFinder finder(clusters, lens);
  const auto cells = static_cast<std::uint32_t>(clusters.cells.x * clusters.cells.y * clusters.cells.z);
  std::vector<std::uint32_t> next(cells);
  for (const LocalLight& localLight : localLights)
    finder.forEachCell(localLight, [&](int cell) { ++next[cell]; });

  std::vector<std::uint32_t>& table = clusters.table;
  table.assign(cells + 1, cells + 1);
  for (std::uint32_t cell = 0; cell < cells; ++cell) {
    table[cell + 1] = table[cell] + std::min(next[cell], kMaxLocalLightsInCell);
    next[cell] = table[cell];
  }
  table.resize(table[cells]);
  for (std::uint32_t number = 0; number < localLights.size(); ++number) {
    finder.forEachCell(localLights[number], [&](int cell) {
      if (next[cell] < table[cell + 1]) table[next[cell]++] = number;
    });
  }
  return clusters;
}

}  // namespace diorama::render
