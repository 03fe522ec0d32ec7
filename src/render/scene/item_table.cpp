#include "render/scene/item_table.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/packing.hpp>

#include "compose/look_items.hpp"

namespace diorama::render {
namespace {

/// Marks the record of an item that is not in use.
constexpr std::uint32_t kNoBatchId = ~0U;

/// Exact for a box that is turned and stretched along its own axes; never too small under shear.
float radiusUnder(const Affine& matrix, Vec3 halfSize) {
  const Vec3 x = matrix.axis(0) * halfSize.x;
  const Vec3 y = matrix.axis(1) * halfSize.y;
  const Vec3 z = matrix.axis(2) * halfSize.z;
  const float shear = std::abs(glm::dot(x, y)) + std::abs(glm::dot(y, z)) + std::abs(glm::dot(z, x));
  return std::sqrt(glm::dot(x, x) + glm::dot(y, y) + glm::dot(z, z) + 2 * shear);
}

}  // namespace

float largestScale(const Affine& matrix) {
  const Vec4 squares =
      matrix.rows[0] * matrix.rows[0] + matrix.rows[1] * matrix.rows[1] + matrix.rows[2] * matrix.rows[2];
  return std::sqrt(std::max({squares.x, squares.y, squares.z}));
}

void ItemTable::write(Range& items, const std::shared_ptr<const Look>& drawn, std::uint16_t flags,
                      const Affine& matrix, PartIndex part) {
  if (!drawn || !drawn->mesh) return erase(items);
  const Look& look = *drawn;
  std::uint32_t count = 0;
  forEachItemOf(look, matrix, [&](std::size_t, const Affine&) { ++count; });
  if (count == items.count) {
    releaseBatches(items);
  } else {
    erase(items);
    items = places_.take(count);
    fit();
  }

  std::uint32_t item = items.first;
  std::size_t painted = look.mesh->primitives.size();
  Material material;
  forEachItemOf(look, matrix, [&](std::size_t primitive, const Affine& placed) {
    if (primitive != painted) material = look.material(painted = primitive);
    fill(item, look.mesh->primitives[primitive], material, placed);
    ItemInfo& info = info_[item++];
    info.part = part;
    info.flags |= flags;
    info.repeated = !look.mesh->instances.empty();
  });
}

void ItemTable::fill(std::uint32_t item, const Primitive& primitive, const Material& material,
                     const Affine& matrix) {
  data_.set(item, {matrix, material.color, material.emissive,
                   glm::packUnorm2x16(Vec2(material.roughness, material.metalness))});
  constexpr std::uint16_t kNeverCasts = Flags::kNoCast | (Flags::kNoCast << 8U);
  const std::uint32_t batch = batches_.acquire(primitive.geometry, material);
  const Bounds& bounds = batches_.shape(batches_[batch].shape).bounds;
  const bool solid = primitive.geometry->unposed().topology == Topology::Triangles;
  info_[item] = {.center = matrix.point(bounds.center()),
                 .radius = radiusUnder(matrix, bounds.size() * 0.5F),
                 .scale = largestScale(matrix),
                 .batch = batch,
                 .shape = batches_[batch].shape,
                 .flags = solid ? std::uint16_t{0} : kNeverCasts,
                 .mirrored = determinant(matrix) < 0,
                 .blended = material.alphaMode == AlphaMode::Blend};
  // Points and lines are a pixel wide however far away they are, so they are never too small to draw.
  if (!solid) info_[item].scale = kInfinity;
}

void ItemTable::erase(Range& items) {
  if (items.count == 0) return;
  releaseBatches(items);
  places_.give(std::exchange(items, {}));
  fit();
}

void ItemTable::clear() {
  releaseBatches({0, static_cast<std::uint32_t>(info_.size())});
  places_ = {};
  places_.take(1);
  fit();
}

void ItemTable::releaseBatches(Range items) {
  for (std::uint32_t item = items.first; item < items.end(); ++item) {
    if (info_[item].batch != kNoBatchId) batches_.release(std::exchange(info_[item].batch, kNoBatchId));
  }
}

void ItemTable::fit() {
  data_.resize(places_.end());
  info_.resize(places_.end(), {.batch = kNoBatchId});
  if (info_.size() < info_.capacity() / 4) info_.shrink_to_fit();
}

}  // namespace diorama::render
