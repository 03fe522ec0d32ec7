/// A cohort is a set of slots that a pass lists alike. The queue holds each such slot once, in place of each
/// of its template's items, and every item is drawn over the whole run of them.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "render/scene/draw_queue.hpp"

namespace diorama::render {

class InstanceGroups {
 public:
  struct InstanceGroup {
    /// Groups of one family differ in their distance alone. Families are numbered as they are met.
    std::uint32_t family = 0;
    float pixels = 0;
    /// What each member stands for.
    std::vector<Listed> listed;
    NodeCounts counts;
    /// Those that joined since `clear`.
    std::size_t joined = 0;
  };

  void clear() { *this = {}; }
  /// The number of the slot's cohort.
  std::uint32_t join(const WorldState& world, const SceneTables& tables, const ListQuery& query,
                     SlotIndex slot, const InstanceGroupKey& groupKey);
  const std::vector<InstanceGroup>& all() const { return instanceGroups_; }

  /// Puts each family's runs side by side, by distance. An item then has one stretch of them for each level.
  void order(std::vector<Run>& runs) const;
  /// Makes `queue.shared` from its cohorts' runs, leaving out what is smaller than `leastRadius`.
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
