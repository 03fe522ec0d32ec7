/// An instance group is a set of slots that a pass lists identically. The queue holds each such slot once,
/// rather than once for each of its template's items, and every item is drawn over the whole run of slots.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "render/scene/draw_queue.hpp"

namespace diorama::render {

class InstanceGroups {
 public:
  struct InstanceGroup {
    /// Groups of one family differ only in their distance. Families are numbered in the order in which they
    /// are met.
    std::uint32_t family = 0;
    float pixels = 0;
    /// The items that each member of the group draws.
    std::vector<Listed> listed;
    NodeCounts counts;
    /// The number of slots that joined since `clear`.
    std::size_t joined = 0;
  };

  void clear() { *this = {}; }
  /// Adds a slot to the group for its key, and returns the group's number.
  std::uint32_t join(const WorldState& world, const SceneTables& tables, const ListQuery& query,
                     SlotIndex slot, const InstanceGroupKey& groupKey);
  const std::vector<InstanceGroup>& all() const { return instanceGroups_; }

  /// Sorts the runs by family and then by distance, so that an item has one contiguous range for each level
  /// of detail.
  void order(std::vector<Run>& runs) const;
  /// Builds `queue.shared` from the instance groups' runs, leaving out items smaller than `leastRadius`.
  void share(DrawQueue& queue, float leastRadius) const;

 private:
  struct Hash {
    std::size_t operator()(const InstanceGroupKey& groupKey) const;
  };

  std::vector<InstanceGroup> instanceGroups_;
  std::unordered_map<InstanceGroupKey, std::uint32_t, Hash> numbers_;
  std::unordered_map<InstanceGroupKey, std::uint32_t, Hash> families_;
};

}  // namespace diorama::render
