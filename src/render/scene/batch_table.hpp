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
  /// A geometry is two shapes when it is drawn both with maps and without, since their levels differ.
  bool textured = false;
  Bounds bounds;
  /// Empty until they are made.
  Levels levels;

  /// Level 0 is the geometry itself.
  const std::vector<std::uint32_t>& indices(std::uint32_t level) const {
    return level == 0 ? geometry->unposed().indices : levels.indices[level - 1];
  }
};

struct BatchIds {
  std::uint32_t shape = 0;
  std::uint32_t shading = 0;

  auto operator<=>(const BatchIds&) const = default;
};

/// The ids that went out of use, for whoever keeps something under them.
struct DroppedIds {
  std::vector<std::uint32_t> shapes;
  std::vector<std::uint32_t> shadings;
};

class BatchTable {
 public:
  /// Counts one more use of a batch.
  std::uint32_t acquire(const std::shared_ptr<const Geometry>& geometry, const Material& material);
  void release(std::uint32_t batch) { batches_.release(batch); }
  /// Lets go of what has no use now. Later calls to `acquire` give those ids out again.
  DroppedIds collect();

  /// Starts on the levels of the new shapes, and takes in those that are ready, or with `wait` all of them.
  /// Returns whether some are still to come.
  bool makeLevels(bool wait);
  /// Rises when a shape gains levels.
  std::uint64_t levelsVersion() const { return levelsVersion_; }

  const BatchIds& operator[](std::uint32_t batch) const { return batches_[batch]; }
  std::uint32_t limit() const { return batches_.limit(); }
  const Shape& shape(std::uint32_t id) const { return shapes_[id]; }
  const ShadingKey& shading(std::uint32_t id) const { return shadings_.key(id); }
  /// That of the shading's first user.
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
