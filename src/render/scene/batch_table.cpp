#include "render/scene/batch_table.hpp"

#include <algorithm>

namespace diorama::render {
namespace {

/// A job's id may have gone to another shape since it was made.
bool isFor(const LevelJob& job, const Shape& shape) {
  return job.geometry == shape.geometry && job.textured == shape.textured;
}

}  // namespace

std::uint32_t BatchTable::acquire(const std::shared_ptr<const Geometry>& geometry, const Material& material,
                                  bool skinned) {
  const ShadingKey shading = ShadingKey::of(*geometry, material, skinned);
  const bool textured = !shading.maps.empty();
  const auto makeShape = [&](std::uint32_t id) {
    if (isWorthSimplifying(*geometry)) waiting_.push_back({id, geometry, textured});
    Shape shape{geometry, textured, geometry->bounds};
    if (shape.bounds.empty()) {
      for (const Vec3 position : geometry->positions) shape.bounds.add(position);
    }
    return shape;
  };
  const BatchIds ids{shapes_.acquire({ContentKey::of(*geometry), textured}, makeShape),
                     shadings_.acquire(shading, [&](std::uint32_t) { return material; })};
  bool isNew = false;
  const std::uint32_t batch = batches_.acquire(ids, [&](std::uint32_t) {
    isNew = true;
    return ids;
  });
  if (!isNew) {
    shapes_.release(ids.shape);
    shadings_.release(ids.shading);
  }
  return batch;
}

DroppedIds BatchTable::collect() {
  batches_.collect([&](std::uint32_t batch) {
    shapes_.release(batches_[batch].shape);
    shadings_.release(batches_[batch].shading);
  });
  DroppedIds dropped;
  shapes_.collect([&](std::uint32_t id) { dropped.shapes.push_back(id); });
  shadings_.collect([&](std::uint32_t id) { dropped.shadings.push_back(id); });
  if (!dropped.shapes.empty()) {
    std::erase_if(waiting_, [&](const LevelJob& job) { return !isFor(job, shapes_[job.shape]); });
  }
  return dropped;
}

bool BatchTable::makeLevels(bool wait) {
  if (wait || worker_.finished()) takeLevels();
  if (!worker_.busy() && !waiting_.empty()) worker_.start(std::exchange(waiting_, {}));
  if (wait) takeLevels();
  return worker_.busy();
}

void BatchTable::takeLevels() {
  for (LevelJob& job : worker_.take()) {
    if (!isFor(job, shapes_[job.shape]) || job.levels.indices.empty()) continue;
    shapes_[job.shape].levels = std::move(job.levels);
    ++levelsVersion_;
  }
}

}  // namespace diorama::render
