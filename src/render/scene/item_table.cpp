#include "render/scene/item_table.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/packing.hpp>
#include <optional>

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

  if (count == 0) return;
  const SkinPose* const skin = look.skin();
  const std::uint32_t firstJoint =
      writeJoints(items.first, skin != nullptr ? skin->joints() : std::span<const Affine>(), matrix);
  std::uint32_t item = items.first;
  std::size_t painted = look.mesh->primitives.size();
  std::optional<Material> material;
  forEachItemOf(look, matrix, [&](std::size_t number, const Affine& placed) {
    if (number != painted) material.emplace(look.material(painted = number));
    const Primitive& primitive = look.mesh->primitives[number];
    fill(item, primitive, *material, placed, primitive.geometry->unposed().joints.empty() ? nullptr : skin,
         firstJoint);
    ItemInfo& info = info_[item++];
    info.part = part;
    info.flags |= flags;
    info.repeated = !look.mesh->instances.empty();
  });
}

std::uint32_t ItemTable::writeJoints(std::uint32_t first, std::span<const Affine> joints,
                                     const Affine& matrix) {
  if (joints.empty() && jointsOf_.empty()) return 0;
  Range& range = jointsOf_[first];
  if (range.count != joints.size()) {
    if (range.count > 0) jointPlaces_.give(range);
    range = joints.empty() ? Range{} : jointPlaces_.take(static_cast<std::uint32_t>(joints.size()));
    joints_.resize(jointPlaces_.end());
  }
  for (std::size_t i = 0; i < joints.size(); ++i) joints_.set(range.first + i, matrix * joints[i]);
  if (!joints.empty()) return range.first;
  jointsOf_.erase(first);
  return 0;
}

void ItemTable::fill(std::uint32_t item, const Primitive& primitive, const Material& material,
                     const Affine& matrix, const SkinPose* skin, std::uint32_t firstJoint) {
  data_.set(
      item,
      {skin != nullptr ? Affine{{Vec4(static_cast<float>(firstJoint)), Vec4(0), Vec4(0)}} : matrix,
       material.color, material.emissive, glm::packUnorm2x16(Vec2(material.roughness, material.metalness))});
  constexpr std::uint16_t kNeverCasts = Flags::kNoCast | (Flags::kNoCast << 8U);
  const std::uint32_t batch = batches_.acquire(primitive.geometry, material, skin != nullptr);
  const Bounds& bounds = skin != nullptr ? skin->bounds() : batches_.shape(batches_[batch].shape).bounds;
  const bool isClear = !material.unlit && !material.transmissionMap.image &&
                       material.transmission * (1 - material.metalness) > 0.5F;
  const bool solid = primitive.geometry->unposed().topology == Topology::Triangles;
  info_[item] = {.center = matrix.point(bounds.center()),
                 .radius = radiusUnder(matrix, bounds.size() * 0.5F),
                 .scale = largestScale(matrix),
                 .batch = batch,
                 .shape = batches_[batch].shape,
                 .flags = solid && !isClear ? std::uint16_t{0} : kNeverCasts,
                 .mirrored = determinant(matrix) < 0,
                 .skinned = skin != nullptr};
  // Points and lines are a pixel wide however far away they are, so they are never too small to draw.
  if (!solid) info_[item].scale = kInfinity;
}

void ItemTable::erase(Range& items) {
  if (items.count == 0) return;
  releaseBatches(items);
  writeJoints(items.first, {}, {});
  places_.give(std::exchange(items, {}));
  fit();
}

void ItemTable::clear() {
  releaseBatches({0, static_cast<std::uint32_t>(info_.size())});
  jointsOf_.clear();
  jointPlaces_ = {};
  joints_.resize(0);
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
