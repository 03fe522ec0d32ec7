#include "render/scene/listing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>

#include "render/lens.hpp"

namespace diorama::render {
namespace {

/// The most pixels by which a level of detail may differ from the full geometry on screen.
constexpr float kErrorPixels = 0.3F;
/// A far slot keeps its levels until its distance changes by this share.
constexpr float kDistanceSlack = 0.05F;
/// With fewer instances than this, an instance group's commands would outnumber the entries that it saves.
constexpr std::size_t kSmallestOverrideGroup = 64;

/// The middle of the eighth of an octave that a size lies in. Zero and infinity stay.
float coarsely(float size) {
  constexpr std::uint32_t kEighth = 1U << 20U;
  if (!std::isnormal(size)) return size;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(size) & ~(kEighth - 1)) | kEighth / 2);
}

class SlotLister {
 public:
  SlotLister(const SlotView& slot, const SceneTables& tables, const ListQuery& query,
             std::vector<Listed>& listed)
      : items_(tables.items()),
        query_(query),
        matrix_(slot.matrix),
        listed_(listed),
        refused_(Flags::kUnseen | (query.castersOnly ? Flags::kNoCast : 0)) {
    lodInputs = {0, largestScale(matrix_), slot.flags, determinant(matrix_) < 0};
    counts.distance = kInfinity;
    if (query.pixels == 0) return;
    lodInputs.pixels = query.pixels * lodInputs.scale;
    if (query.orthographic) return;
    // From far away all the slot's items are at about one distance.
    const Bounds bounds = slot.bounds();
    const float distance = nearestIn(bounds, query.eye);
    near_ = !(distance > 8 * glm::length(bounds.size()));
    if (!near_) lodInputs.pixels /= distance;
    counts.distance = near_ ? 0 : distance;
  }

  /// Whether `lodInputs` alone decides how the slot's plain items are listed.
  bool mayJoinInstanceGroup() const {
    return !near_ && query_.batching && (lodInputs.flags & Flags::kNoBatch) == 0 &&
           std::isfinite(lodInputs.pixels + lodInputs.scale);
  }

  /// The items of one node.
  void add(Range items) {
    bool drawn = false;
    bool single = false;
    for (std::uint32_t item = items.first; item < items.end(); ++item) {
      const ItemInfo& info = items_[item];
      const std::uint16_t flags = Flags::combine(lodInputs.flags, info.flags);
      if (info.repeated) counts.distance = 0;
      if ((flags & refused_) != 0 || (info.repeated && !inFrustum(info))) continue;
      drawn = true;
      single = !query_.batching || (flags & Flags::kNoBatch) != 0;
      if (info.radius * lodInputs.scale < query_.leastRadius) continue;
      Listed& listed = listed_.emplace_back();
      std::uint32_t level = 0;
      listed.radius = kInfinity;
      if (lodInputs.pixels > 0 && info.scale != kInfinity) {
        const float pixels = near_ ? lodInputs.pixels / distanceTo(info) : lodInputs.pixels;
        if (!info.skinned)
          level = items_.batches().shape(info.shape).levels.within(kErrorPixels / (pixels * info.scale));
        listed.radius = pixels * info.radius;
      }
      listed.bucket = Bucket::of(info.batch, level, info.mirrored != lodInputs.mirrored, single);
      listed.item = item | ((flags & Flags::kNoReceive) != 0 ? Listed::kNoReceive : 0);
    }
    counts.drawn += drawn ? 1 : 0;
    counts.batched += drawn && !single ? 1 : 0;
  }

  LodInputs lodInputs;
  NodeCounts counts;

 private:
  float distanceTo(const ItemInfo& info) const {
    return std::max(glm::distance(matrix_.point(info.center), query_.eye) - info.radius * lodInputs.scale,
                    1e-9F);
  }

  bool inFrustum(const ItemInfo& info) const {
    const Bounds box{info.center - info.radius, info.center + info.radius};
    return query_.frustum.covers(matrix_ * box) != Coverage::Outside;
  }

  const ItemTable& items_;
  const ListQuery& query_;
  const Affine& matrix_;
  std::vector<Listed>& listed_;
  std::uint16_t refused_;
  /// When this is set, LodInputs::pixels is for a distance of one.
  bool near_ = false;
};

}  // namespace

SlotListing listSlot(const WorldState& world, const SceneTables& tables, const ListQuery& query,
                     SlotIndex slot, Coverage coverage, std::span<const PartIndex> parts,
                     std::vector<Listed>& listed) {
  if (coverage == Coverage::Outside || !world.isNode(slot)) return {};
  const SlotView view = tables.viewOf(world, slot);
  if (!view.mayShow()) return {};
  SlotLister lister(view, tables, query, listed);
  const Instance* instance = view.instance;
  std::span<const PartIndex> hidden;
  if (query.except) {
    if (const auto found = query.except->find(slot); found != query.except->end()) hidden = found->second;
  }
  const auto add = [&](PartIndex part) {
    if (hidden.empty() || !std::ranges::binary_search(hidden, part))
      lister.add(tables.itemsOf(slot, instance, part));
  };
  InstanceGroupKey groupKey;
  if (coverage == Coverage::Inside) {
    const OverrideGroup* overrideGroup = tables.overrideGroupOf(slot);
    if (overrideGroup != nullptr && overrideGroup->members >= kSmallestOverrideGroup && hidden.empty() &&
        lister.mayJoinInstanceGroup()) {
      groupKey = {overrideGroup->number, lister.lodInputs};
      groupKey.lodInputs.pixels = coarsely(lister.lodInputs.pixels);
      groupKey.lodInputs.scale = query.leastRadius > 0 ? coarsely(lister.lodInputs.scale) : 1;
      listed.push_back({.item = Listed::kShared, .radius = kInfinity});
      parts = overrideGroup->ownParts;
    } else {
      parts = instance != nullptr ? instance->source().drawn : std::span<const PartIndex>{};
    }
    add(kInstanceItself);
  }
  for (const PartIndex part : parts) add(part);
  if (coverage != Coverage::Inside) lister.counts.distance = 0;
  return {lister.counts, groupKey};
}

NodeCounts listSharedItems(const WorldState& world, const SceneTables& tables, const ListQuery& query,
                           SlotIndex member, const LodInputs& lodInputs, std::vector<Listed>& listed) {
  SlotLister lister(tables.viewOf(world, member), tables, query, listed);
  lister.lodInputs = lodInputs;
  const Instance& instance = *world.instanceOf(member);
  for (const PartIndex part : instance.source().drawn) {
    if (instance.ownNumber(part) == 0) lister.add(tables.itemsOf(member, &instance, part));
  }
  return lister.counts;
}

bool staysListed(const NodeCounts& listed, const Bounds& bounds, Vec3 eye) {
  return listed.distance == kInfinity ||
         std::abs(nearestIn(bounds, eye) - listed.distance) < kDistanceSlack * listed.distance;
}

}  // namespace diorama::render
