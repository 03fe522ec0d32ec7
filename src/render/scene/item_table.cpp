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

void placeItem(ItemInfo& info, const Affine& matrix, const Bounds& bounds) {
  info.center = matrix.point(bounds.center());
  info.radius = radiusUnder(matrix, bounds.size() * 0.5F);
  if (info.scale != kInfinity) info.scale = largestScale(matrix);
  info.mirrored = determinant(matrix) < 0;
}

}  // namespace

float largestScale(const Affine& matrix) {
  const Vec4 squares =
      matrix.rows[0] * matrix.rows[0] + matrix.rows[1] * matrix.rows[1] + matrix.rows[2] * matrix.rows[2];
  return std::sqrt(std::max({squares.x, squares.y, squares.z}));
}

std::uint32_t ItemTable::countItems(const Look& look) {
  const auto isDrawn = [](const Primitive& each) {
    return each.geometry && !each.geometry->unposed().indices.empty();
  };
  return look.mesh ? static_cast<std::uint32_t>(std::ranges::count_if(look.mesh->primitives, isDrawn) *
                                                std::max<std::size_t>(look.mesh->instances.size(), 1))
                   : 0;
}

Range ItemTable::writeAll(const Template& source, std::vector<Range>& ofPart) {
  ofPart.assign(source.parts.size(), {});
  // The parts of nested instances share their looks, and working out an item's batch is most of its cost.
  std::unordered_map<const Look*, PartIndex> firstWith;
  std::vector<PartIndex> firsts;
  firsts.reserve(source.drawn.size());
  std::uint32_t total = 0;
  for (const PartIndex part : source.drawn) {
    const Look& look = *source.parts[part].state.look;
    const PartIndex first = firsts.emplace_back(firstWith.try_emplace(&look, part).first->second);
    ofPart[part] = {total, first == part ? countItems(look) : ofPart[first].count};
    total += ofPart[part].count;
  }
  const Range all = places_.take(total);
  fit();
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    const PartIndex index = source.drawn[i];
    const Part& part = source.parts[index];
    Range& items = ofPart[index];
    items.first += all.first;
    if (items.count == 0) continue;
    const Look& look = *part.state.look;
    if (firsts[i] != index && source.parts[firsts[i]].state.flags == part.state.flags &&
        look.skin() == nullptr) {
      copyAll(ofPart[firsts[i]], items.first, look, part.matrix, index);
    } else {
      fillAll(items, look, part.state.flags, part.matrix, index);
    }
  }
  return all;
}

void ItemTable::copyAll(Range from, std::uint32_t to, const Look& look, const Affine& matrix,
                        PartIndex part) {
  std::uint32_t item = from.first;
  forEachItemOf(look, matrix, [&](std::size_t /*primitive*/, const Affine& placed) {
    ItemData data = data_[item];
    data.matrix = placed;
    data_.set(to, data);
    ItemInfo& info = info_[to++] = info_[item++];
    info.part = part;
    batches_.retain(info.batch);
    placeItem(info, placed, batches_.shape(info.shape).bounds);
  });
}

void ItemTable::write(Range& items, const std::shared_ptr<const Look>& drawn, std::uint16_t flags,
                      const Affine& matrix, PartIndex part) {
  if (!drawn || !drawn->mesh) return erase(items);
  const Look& look = *drawn;
  const std::uint32_t count = countItems(look);
  if (count == items.count) {
    releaseBatches(items);
  } else {
    erase(items);
    items = places_.take(count);
    fit();
  }
  if (count > 0) fillAll(items, look, flags, matrix, part);
}

void ItemTable::fillAll(Range items, const Look& look, std::uint16_t flags, const Affine& matrix,
                        PartIndex part) {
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
  // Points and lines are a pixel wide however far away they are, so they are never too small to draw.
  info_[item] = {.scale = solid ? 0 : kInfinity,
                 .batch = batch,
                 .shape = batches_[batch].shape,
                 .flags = solid && !isClear ? std::uint16_t{0} : kNeverCasts,
                 .skinned = skin != nullptr};
  placeItem(info_[item], matrix, bounds);
}

void ItemTable::erase(Range& items) {
  if (items.count == 0) return;
  releaseBatches(items);
  for (std::uint32_t item = items.first; !jointsOf_.empty() && item < items.end(); ++item) {
    if (jointsOf_.contains(item)) writeJoints(item, {}, {});
  }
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
