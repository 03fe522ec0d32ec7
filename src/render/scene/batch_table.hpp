/// The distinct geometries, shadings and pairs of the two that a world uses.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "assets/batch_key.hpp"
#include "render/scene/levels.hpp"
#include "render/scene/registry.hpp"

namespace diorama::render {

struct Shape {
  std::shared_ptr<const Geometry> geometry;
  /// Whether it is drawn with textures. A geometry drawn both ways is two shapes, since their levels of
  /// detail differ.
  bool textured = false;
  Bounds bounds;
  /// The levels of detail; empty until they have been computed.
  Levels levels;

  /// The indices of one level of detail. Level 0 is the geometry itself.
  const std::vector<std::uint32_t>& indices(std::uint32_t level) const {
    return level == 0 ? geometry->unposed().indices : levels.indices[level - 1];
  }
};

struct BatchIds {
  std::uint32_t shape = 0;
  std::uint32_t shading = 0;

  auto operator<=>(const BatchIds&) const = default;
};

/// The ids that went out of use, so that stores can free what they keep under them.
struct DroppedIds {
  std::vector<std::uint32_t> shapes;
  std::vector<std::uint32_t> shadings;
};

class BatchTable {
 public:
  /// Returns the id of the batch for this geometry and material, and counts one more use of it.
  std::uint32_t acquire(const std::shared_ptr<const Geometry>& geometry, const Material& material,
                        bool skinned);
  void retain(std::uint32_t batch) { batches_.retain(batch); }
  void release(std::uint32_t batch) { batches_.release(batch); }
  std::uint32_t uses(std::uint32_t batch) const { return batches_.uses(batch); }
  /// Frees the entries that are no longer used. Later calls to `acquire` reuse their ids.
  DroppedIds collect();

  /// Starts computing levels of detail for new shapes, and stores those that are ready; with `wait`, it waits
  /// for all. Returns whether any are still pending.
  bool makeLevels(bool wait);
  /// Increases when a shape gains levels of detail.
  std::uint64_t levelsVersion() const { return levelsVersion_; }

  const BatchIds& operator[](std::uint32_t batch) const { return batches_[batch]; }
  std::uint32_t limit() const { return batches_.limit(); }
  const Shape& shape(std::uint32_t id) const { return shapes_[id]; }
  const ShadingKey& shading(std::uint32_t id) const { return shadings_.key(id); }
  /// The material of the first item that used this shading.
  const Material& material(std::uint32_t shading) const { return shadings_[shading]; }

 private:
  void takeLevels();

  Registry<std::pair<ContentKey, bool>, Shape> shapes_;
  Registry<ShadingKey, Material> shadings_;
  Registry<BatchIds, BatchIds> batches_;

  std::vector<LevelJob> waiting_;
  LevelWorker worker_;
  std::uint64_t levelsVersion_ = 0;
};

}  // namespace diorama::render
