#include "render/scene/instance_groups.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace diorama::render {

std::size_t InstanceGroups::Hash::operator()(const InstanceGroupKey& groupKey) const {
  const auto& [overrideGroup, lodInputs] = groupKey;
  const std::uint64_t sizes = std::bit_cast<std::uint32_t>(lodInputs.pixels) +
                              std::uint64_t{std::bit_cast<std::uint32_t>(lodInputs.scale)} * 31;
  return overrideGroup * 0x9E3779B97F4A7C15 + (sizes << 8U) + lodInputs.flags;
}

std::uint32_t InstanceGroups::join(const WorldState& world, const SceneTables& tables, const ListQuery& query,
                                   SlotIndex slot, const InstanceGroupKey& groupKey) {
  const auto [entry, isNew] = numbers_.try_emplace(groupKey, instanceGroups_.size());
  if (isNew) {
    InstanceGroupKey atAnyDistance = groupKey;
    atAnyDistance.lodInputs.pixels = 0;
    InstanceGroup& instanceGroup = instanceGroups_.emplace_back();
    instanceGroup.family = families_.try_emplace(atAnyDistance, families_.size()).first->second;
    instanceGroup.pixels = groupKey.lodInputs.pixels;
    instanceGroup.counts =
        listSharedItems(world, tables, query, slot, groupKey.lodInputs, instanceGroup.listed);
  }
  ++instanceGroups_[entry->second].joined;
  return entry->second;
}

void InstanceGroups::order(std::vector<Run>& runs) const {
  if (instanceGroups_.empty()) return;
  std::ranges::stable_sort(runs, {}, [&](const Run& run) {
    if (!run.bucket.isInstanceGroup()) return std::pair(~0U, 0.F);
    const InstanceGroup& instanceGroup = instanceGroups_[run.bucket.instanceGroup()];
    return std::pair(instanceGroup.family, instanceGroup.pixels);
  });
}

void InstanceGroups::share(DrawQueue& queue, float leastRadius) const {
  constexpr std::size_t kNone = ~std::size_t{0};
  queue.shared.clear();
  // For each item of the family in hand, the shared run that reaches to the end of the last run.
  std::vector<std::size_t> open;
  const InstanceGroup* before = nullptr;
  for (const Run& run : queue.runs) {
    const InstanceGroup* instanceGroup =
        run.bucket.isInstanceGroup() ? &instanceGroups_[run.bucket.instanceGroup()] : nullptr;
    if (instanceGroup != nullptr && (before == nullptr || before->family != instanceGroup->family))
      open.assign(instanceGroup->listed.size(), kNone);
    before = instanceGroup;
    if (instanceGroup == nullptr) continue;
    for (std::size_t index = 0; index < open.size(); ++index) {
      const Listed& listed = instanceGroup->listed[index];
      if (run.live == 0 || listed.radius < leastRadius) {
        open[index] = kNone;
        continue;
      }
      if (open[index] == kNone || queue.shared[open[index]].bucket != listed.bucket) {
        open[index] = queue.shared.size();
        queue.shared.push_back(
            {.bucket = listed.bucket, .entries = {run.entries.first, 0}, .item = listed.item});
      }
      Run& shared = queue.shared[open[index]];
      shared.entries.count = run.entries.end() - shared.entries.first;
      shared.live += run.live;
    }
  }
}

}  // namespace diorama::render
