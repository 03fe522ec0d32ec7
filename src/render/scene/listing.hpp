/// Decides, for each item of a slot, whether and how one pass draws it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "render/scene/scene_tables.hpp"
#include "world/spatial/frustum.hpp"

namespace diorama::render {

/// The instances that can be drawn by one indirect command: a batch at one level, with one winding. Or, with
/// an odd id, the members of a cohort.
struct Bucket {
  static constexpr std::uint32_t kPerBatch = kLevelCount * 8;

  static Bucket of(std::uint32_t batch, std::uint32_t level, bool mirrored, bool single) {
    return {batch * kPerBatch + level * 8 + (mirrored ? 4 : 0) + (single ? 2 : 0)};
  }
  static Bucket ofInstanceGroup(std::uint32_t number) { return {number * 2 + 1}; }
  std::uint32_t batch() const { return id / kPerBatch; }
  std::uint32_t level() const { return id % kPerBatch / 8; }
  bool mirrored() const { return (id & 4U) != 0; }
  /// Each instance gets a draw call of its own.
  bool single() const { return (id & 2U) != 0; }
  bool isInstanceGroup() const { return (id & 1U) != 0; }
  std::uint32_t instanceGroup() const { return id / 2; }
  bool operator==(const Bucket&) const = default;

  std::uint32_t id = 0;
};

/// Some nodes' looks, by slot; the parts ascend, with kInstanceItself for the slot's own.
using PartsBySlot = std::map<SlotIndex, std::vector<PartIndex>>;

/// What a pass asks to draw.
struct ListQuery {
  Frustum frustum{};
  /// When set, these nodes in place of those in the frustum.
  std::shared_ptr<const PartsBySlot> only{};
  bool batching = true;
  bool castersOnly = false;
  /// Blended items go to a queue of their own, farthest first.
  bool sortBlended = false;

  /// The view that sorts and that chooses levels; in a shadow pass too, so that a thing shades itself truly.
  Vec3 eye{0};
  Vec3 forward{0, 0, -1};
  bool orthographic = false;
  /// The pixels that a metre covers at a distance of one; 0 draws everything in full.
  float pixels = 0;
  /// Things smaller than a pixel are left out, smallest first, until they add up to this many pixels. So a
  /// speck goes, but a distant crowd of them does not.
  float skippedArea = 0;
  /// In metres; anything smaller is left out.
  float leastRadius = 0;

  bool operator==(const ListQuery&) const = default;
};

struct Listed {
  /// Bits of `item`. The shader reads kNoReceive and kShared.
  static constexpr std::uint32_t kNoReceive = 1U << 31U, kSorted = 1U << 30U, kShared = 1U << 29U,
                                 kItemMask = kShared - 1;

  Bucket bucket;
  std::uint32_t item = 0;
  /// On screen, in pixels.
  float radius = 0;
};

struct NodeCounts {
  std::uint32_t drawn = 0;
  std::uint32_t batched = 0;
  /// The distance from the eye that the slot's levels were chosen for. It is infinite when the view played
  /// no part, and 0 when any other view may list the slot differently.
  float distance = 0;
};

/// All that the listing of a far slot's items takes from the slot.
struct LodInputs {
  /// That a unit of the slot's space covers.
  float pixels = 0;
  float scale = 0;
  std::uint16_t flags = 0;
  bool mirrored = false;

  bool operator==(const LodInputs&) const = default;
};

/// The same for all members of a cohort; see cohorts.hpp.
struct InstanceGroupKey {
  /// Kin::number, or 0 for a slot that joins no cohort.
  std::uint64_t overrideGroup = 0;
  LodInputs lodInputs;

  bool operator==(const InstanceGroupKey&) const = default;
};

struct SlotListing {
  NodeCounts counts;
  InstanceGroupKey groupKey;
};

/// Whether what was listed for a slot will do for another view, in which the slot is wholly inside.
bool staysListed(const NodeCounts& listed, const Bounds& bounds, Vec3 eye);

/// Appends the items of a slot that is Inside, or of those `parts` of one that is Partly. For a slot that is
/// to join a cohort, the first record stands for all of the template's items, and has no bucket and no counts
/// yet.
SlotListing listSlot(const WorldState& world, const SceneTables& tables, const ListQuery& query,
                     SlotIndex slot, Coverage coverage, std::span<const PartIndex> parts,
                     std::vector<Listed>& listed);
/// Appends what that record stands for.
NodeCounts listSharedItems(const WorldState& world, const SceneTables& tables, const ListQuery& query,
                           SlotIndex member, const LodInputs& lodInputs, std::vector<Listed>& listed);

}  // namespace diorama::render
