#include "render/scene/listing.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "render/lens.hpp"

namespace diorama::render {
namespace {

/// How far from the full geometry a level may be on screen.
constexpr float kErrorPixels = 0.3F;
/// A far slot keeps its levels until its distance changes by this share.
constexpr float kDistanceSlack = 0.05F;

class SlotLister {
 public:
  SlotLister(const WorldState& world, const SceneTables& tables, const ListQuery& query, SlotIndex slot,
             std::vector<Listed>& listed)
      : items_(tables.items()),
        query_(query),
        matrix_(world.worlds[slot]),
        listed_(listed),
        flags_(world.slots[slot].state.flags),
        refused_(Flags::kUnseen | (query.castersOnly ? Flags::kNoCast : 0)),
        mirrored_(determinant(matrix_) < 0),
        scale_(largestScale(matrix_)) {
    counts.distance = kInfinity;
    if (query.pixels == 0) return;
    pixels_ = query.pixels * scale_;
    if (query.orthographic) return;
    // From far away all the slot's items are at about one distance.
    const Bounds& bounds = world.bounds[slot];
    const float distance = nearestIn(bounds, query.eye);
    near_ = !(distance > 8 * glm::length(bounds.size()));
    if (!near_) pixels_ /= distance;
    counts.distance = near_ ? 0 : distance;
  }

  /// The items of one node.
  void add(Range items) {
    bool drawn = false;
    bool single = false;
    for (std::uint32_t item = items.first; item < items.end(); ++item) {
      const ItemInfo& info = items_[item];
      const std::uint16_t flags = Flags::combine(flags_, info.flags);
      if (info.repeated || (info.blended && query_.sortBlended)) counts.distance = 0;
      if ((flags & refused_) != 0 || (info.repeated && !inFrustum(info))) continue;
      drawn = true;
      single = !query_.batching || (flags & Flags::kNoBatch) != 0;
      if (info.radius * scale_ < query_.leastRadius) continue;
      Listed& listed = listed_.emplace_back();
      std::uint32_t level = 0;
      listed.radius = kInfinity;
      if (pixels_ > 0 && info.scale != kInfinity) {
        const float pixels = near_ ? pixels_ / distanceTo(info) : pixels_;
        level = items_.batches().shape(info.shape).levels.within(kErrorPixels / (pixels * info.scale));
        listed.radius = pixels * info.radius;
      }
      listed.bucket = Bucket::of(info.batch, level, info.mirrored != mirrored_, single);
      listed.item = item | ((flags & Flags::kNoReceive) != 0 ? Listed::kNoReceive : 0) |
                    (info.blended && query_.sortBlended ? Listed::kSorted : 0);
    }
    counts.drawn += drawn ? 1 : 0;
    counts.batched += drawn && !single ? 1 : 0;
  }

  NodeCounts counts;

 private:
  float distanceTo(const ItemInfo& info) const {
    return std::max(glm::distance(matrix_.point(info.center), query_.eye) - info.radius * scale_, 1e-9F);
  }

  bool inFrustum(const ItemInfo& info) const {
    const Bounds box{info.center - info.radius, info.center + info.radius};
    return query_.frustum.covers(matrix_ * box) != Coverage::Outside;
  }

  const ItemTable& items_;
  const ListQuery& query_;
  const Affine& matrix_;
  std::vector<Listed>& listed_;
  std::uint16_t flags_;
  std::uint16_t refused_;
  bool mirrored_;
  float scale_;
  /// For a unit of the slot's space; when `near_`, at a distance of one.
  float pixels_ = 0;
  bool near_ = false;
};

}  // namespace

NodeCounts listSlot(const WorldState& world, const SceneTables& tables, const ListQuery& query,
                    SlotIndex slot, Coverage coverage, std::span<const PartIndex> parts,
                    std::vector<Listed>& listed) {
  if (coverage == Coverage::Outside || !world.isNode(slot) ||
      (world.slots[slot].state.flags & Flags::kUnseen) != 0) {
    return {};
  }
  SlotLister lister(world, tables, query, slot, listed);
  const Instance* instance = world.slots[slot].instance.get();
  if (coverage == Coverage::Inside) {
    lister.add(tables.itemsOf(slot, instance, kInstanceItself));
    parts = instance != nullptr ? instance->source().drawn : std::span<const PartIndex>{};
  }
  for (const PartIndex part : parts) lister.add(tables.itemsOf(slot, instance, part));
  if (coverage != Coverage::Inside) lister.counts.distance = 0;
  return lister.counts;
}

bool staysListed(const NodeCounts& listed, const Bounds& bounds, Vec3 eye) {
  return listed.distance == kInfinity ||
         std::abs(nearestIn(bounds, eye) - listed.distance) < kDistanceSlack * listed.distance;
}

}  // namespace diorama::render
