/// What one pass draws, kept from frame to frame.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "render/scene/draw_queue.hpp"
#include "render/scene/instance_groups.hpp"
#include "world/spatial/cull.hpp"

namespace diorama::render {

/// Only the slots that changed, or that a move of the view affects, are listed again. Every other instance
/// keeps its position in the queue.
class DrawList {
 public:
  /// Updates the list, and returns whether the pass may look different from the last time. `tables` must be
  /// in sync with the world. With `repeatable`, the order of the instances does not depend on earlier calls.
  bool update(WorldState& world, const SceneTables& tables, const ListQuery& query, bool repeatable);

  DrawQueue& queue() { return buckets_.queue(); }
  /// The number of nodes that passed culling, including those too small to draw.
  std::size_t drawn() const { return drawn_; }
  std::size_t batched() const { return batched_; }

 private:
  static constexpr SlotIndex kPageSlots = 256;
  /// The number of size classes for radii under half a pixel. They are quarter octaves, largest first.
  static constexpr int kSizeClasses = 40;
  static constexpr std::uint32_t kNowhere = ~0U;

  /// The screen area in pixels that the items of each size class cover.
  using Areas = std::array<float, kSizeClasses>;

  struct SlotList {
    Range listed;
    NodeCounts counts;
  };
  /// A run of slots: the unit of work for a thread.
  struct Page {
    /// Empty when nothing of the page was listed.
    std::vector<SlotList> slots;
    std::vector<Listed> listed;
    /// For each entry of `listed`, its position in the queue, or kNowhere.
    std::vector<std::uint32_t> places;
    Areas areas{};
    /// During a rebuild, the slots that have yet to join their instance groups.
    std::vector<std::pair<SlotIndex, InstanceGroupKey>> joining;
  };

  void rebuild(const WorldState& world, const SceneTables& tables);
  void listPage(const WorldState& world, const SceneTables& tables, std::size_t number);
  SlotList list(const WorldState& world, const SceneTables& tables, SlotIndex slot,
                std::vector<Listed>& listed, InstanceGroupKey& groupKey) const;
  void join(const WorldState& world, const SceneTables& tables, SlotIndex slot,
            const InstanceGroupKey& groupKey, SlotList& own, std::vector<Listed>& listed);
  static void addAreas(Areas& areas, std::span<const Listed> items, std::size_t times);
  void chooseLeastRadius();
  void fillQueue(const SceneTables& tables);
  bool isLargeEnough(const Listed& listed) const { return !(listed.radius < leastRadius_); }

  SlotList listOf(SlotIndex slot) const;
  /// Whether these slots, such as a few large cells, have so many of the items that a rebuild is quicker.
  bool holdMostItems(const std::vector<SlotIndex>& slots);
  std::vector<SlotIndex> slotsAffectedByView(const WorldState& world, const SceneTables& tables) const;
  bool patch(const WorldState& world, const SceneTables& tables, const std::vector<SlotIndex>& slots);
  bool patchSlot(const WorldState& world, const SceneTables& tables, SlotIndex slot);

  ListQuery query_;
  std::uint64_t version_ = 0;
  std::uint64_t levelsVersion_ = 0;
  bool patched_ = false;
  Culling culling_;
  std::vector<Page> pages_;
  /// The number of records in `Page::listed` that no slot points to.
  std::size_t abandoned_ = 0;
  /// How many slots were listed again for moves of the view since `leastRadius_` was chosen.
  std::size_t drift_ = 0;
  std::vector<Listed> fresh_;
  /// The screen radius, in pixels, below which an item is left out.
  float leastRadius_ = 0;
  std::size_t drawn_ = 0;
  std::size_t batched_ = 0;

  InstanceGroups instanceGroups_;
  BucketQueue buckets_;
};

}  // namespace diorama::render
