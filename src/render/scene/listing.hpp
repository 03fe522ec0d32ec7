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

/// Identifies the instances that one indirect command can draw: a batch at one level of detail, with one
/// winding. An odd id stands for the members of an instance group instead.
struct Bucket {
  static constexpr std::uint32_t kPerBatch = kLevelCount * 8;

  static Bucket of(std::uint32_t batch, std::uint32_t level, bool mirrored, bool single) {
    return {batch * kPerBatch + level * 8 + (mirrored ? 4 : 0) + (single ? 2 : 0)};
  }
  static Bucket ofInstanceGroup(std::uint32_t number) { return {number * 2 + 1}; }
  std::uint32_t batch() const { return id / kPerBatch; }
  std::uint32_t level() const { return id % kPerBatch / 8; }
  bool mirrored() const { return (id & 4U) != 0; }
  /// Whether each instance gets a draw call of its own.
  bool single() const { return (id & 2U) != 0; }
  bool isInstanceGroup() const { return (id & 1U) != 0; }
  std::uint32_t instanceGroup() const { return id / 2; }
  bool operator==(const Bucket&) const = default;

  std::uint32_t id = 0;
};

/// A set of nodes, as the sorted parts of each slot. kInstanceItself stands for the slot's own node.
using PartsBySlot = std::map<SlotIndex, std::vector<PartIndex>>;

/// What a pass asks to draw. Its places are measured from SceneTables::origin.
struct ListQuery {
  Frustum frustum{};
  /// If set, these nodes are drawn instead of those in the frustum.
  std::shared_ptr<const PartsBySlot> only{};
  /// If set, these nodes are not drawn.
  std::shared_ptr<const PartsBySlot> except{};
  bool batching = true;
  bool castersOnly = false;

  /// The view used for levels of detail. Shadow passes use the camera's view too, so that an
  /// object and its shadow have the same geometry.
  Vec3 eye{0};

  bool orthographic = false;
  /// The pixels that one metre covers at a distance of one metre; 0 draws everything in full detail.
  float pixels = 0;
  /// Items smaller than a pixel are left out, smallest first, until their area adds up to this many pixels.
  /// So a lone speck is dropped, but a distant crowd of them is not.
  float skippedArea = 0;
  /// Items with a radius below this many metres are left out.
  float leastRadius = 0;

  bool operator==(const ListQuery&) const = default;
};

struct Listed {
  /// Bits of `item`. The shader reads them.
  static constexpr std::uint32_t kNoReceive = 1U << 31U, kShared = 1U << 29U, kItemMask = kShared - 1;

  Bucket bucket;
  std::uint32_t item = 0;
  /// The item's radius on screen, in pixels.
  float radius = 0;
};

struct NodeCounts {
  std::uint32_t drawn = 0;
  std::uint32_t batched = 0;
  /// The distance from the eye for which the slot's levels of detail were chosen. It is infinite if the view
  /// did not matter, and 0 if any other view may list the slot differently.
  float distance = 0;
};

/// The properties of a distant slot that decide how its items are listed.
struct LodInputs {
  /// Screen pixels covered by one unit of the slot's local space.
  float pixels = 0;
  float scale = 0;
  std::uint16_t flags = 0;
  bool mirrored = false;

  bool operator==(const LodInputs&) const = default;
};

/// What all members of an instance group have in common; see instance_groups.hpp.
struct InstanceGroupKey {
  /// OverrideGroup::number, or 0 for a slot that joins no instance group.
  std::uint64_t overrideGroup = 0;
  LodInputs lodInputs;

  bool operator==(const InstanceGroupKey&) const = default;
};

struct SlotListing {
  NodeCounts counts;
  InstanceGroupKey groupKey;
};

/// Whether a slot's listing is still valid for another view that contains the whole slot.
bool staysListed(const NodeCounts& listed, const Bounds& bounds, Vec3 eye);

/// Appends the items of a slot whose coverage is Inside, or those of `parts` if it is Partly. If the slot is
/// to join an instance group, the first record is a placeholder for all the template's items, with no bucket
/// or counts yet.
SlotListing listSlot(const WorldState& world, const SceneTables& tables, const ListQuery& query,
                     SlotIndex slot, Coverage coverage, std::span<const PartIndex> parts,
                     std::vector<Listed>& listed);
/// Appends the template's items that the placeholder from `listSlot` stands for.
NodeCounts listSharedItems(const WorldState& world, const SceneTables& tables, const ListQuery& query,
                           SlotIndex member, const LodInputs& lodInputs, std::vector<Listed>& listed);

}  // namespace diorama::render
