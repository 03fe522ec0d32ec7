/// A BVH over a world's slots whose leaves are clusters: slots that follow one another and stand close
/// together.
///
/// The nodes of one building or one lamp are usually written together, so a world of a million nodes has some
/// tens of thousands of leaves, and moving a subtree refits few. No box is stored for a slot.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "world/spatial/dynamic_bvh.hpp"
#include "world/store/slot_table.hpp"

namespace diorama {

class SlotClusters {
 public:
  explicit SlotClusters(const SlotTable& slots) : slots_(slots) {}

  /// Each item is the first slot of a cluster. A slot with an instance is a cluster by itself.
  const Bvh& tree() const { return tree_.tree(); }
  /// Whether the cluster holds nothing but this slot, so that its box is the slot's.
  bool isSingle(SlotIndex item) const { return std::has_single_bit(membersOf(item)); }
  /// Calls `visit` for each slot of a cluster. Only slots that have an extent are in one.
  template <class Visit>
  void forEachSlot(SlotIndex item, Visit visit) const {
    for (std::uint32_t rest = membersOf(item); rest != 0; rest &= rest - 1)
      visit(item / kPageSlots * kPageSlots + std::countr_zero(rest));
  }

  /// Forms every cluster anew.
  void rebuild();
  /// Notes that these slots came, went, moved or changed their extent.
  void touch(SlotIndex first, std::uint32_t count);
  /// Brings the tree up to date with the slots touched since the last call.
  void refit();

 private:
  /// No cluster reaches across two pages. Each mask has one bit for each slot of the page.
  static constexpr std::uint32_t kPageSlots = 32;
  struct Page {
    /// The slots that have an extent.
    std::uint32_t members = 0;
    /// The first of each cluster.
    std::uint32_t firsts = 0;
    std::uint32_t touched = 0;

    std::uint32_t clusterAt(std::uint32_t bit) const {
      const std::uint32_t later = firsts & (~1U << bit);
      return members & (~0U << bit) & ((later & -later) - 1);
    }
  };

  std::uint32_t membersOf(SlotIndex item) const {
    return pages_[item / kPageSlots].clusterAt(item % kPageSlots);
  }
  /// The boxes for the tree, from `update` called for each of `count` pages, in order.
  template <class Update>
  static std::vector<std::vector<BoxEntry>> collect(std::size_t count, Update update);
  /// Appends the new boxes of the touched clusters. Fails if the clusters no longer suit the page's slots.
  bool measure(std::uint32_t page, std::vector<BoxEntry>& boxes) const;
  /// Appends the boxes of the new clusters, and an empty one for each that is gone.
  void regroup(std::uint32_t page, std::vector<BoxEntry>& boxes);

  const SlotTable& slots_;
  DynamicBvh tree_;
  std::vector<Page> pages_;
  std::vector<std::uint32_t> touchedPages_;
};

}  // namespace diorama
