#include "render/scene/instance_groups.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace diorama::render {

std::size_t Cohorts::Hash::operator()(const Likeness& likeness) const {
  const auto& [kin, stance] = likeness;
  const std::uint64_t sizes = std::bit_cast<std::uint32_t>(stance.pixels) +
                              std::uint64_t{std::bit_cast<std::uint32_t>(stance.scale)} * 31;
  return kin * 0x9E3779B97F4A7C15 + (sizes << 8U) + stance.flags;
}

std::uint32_t Cohorts::join(const WorldState& world, const SceneTables& tables, const ListQuery& query,
                            SlotIndex slot, const Likeness& likeness) {
  const auto [entry, isNew] = numbers_.try_emplace(likeness, cohorts_.size());
  if (isNew) {
    Likeness atAnyDistance = likeness;
    atAnyDistance.stance.pixels = 0;
    Cohort& cohort = cohorts_.emplace_back();
    cohort.family = families_.try_emplace(atAnyDistance, families_.size()).first->second;
    cohort.pixels = likeness.stance.pixels;
    cohort.counts = listSharedItems(world, tables, query, slot, likeness.stance, cohort.listed);
  }
  ++cohorts_[entry->second].joined;
  return entry->second;
}

void Cohorts::order(std::vector<Run>& runs) const {
  if (cohorts_.empty()) return;
  std::ranges::stable_sort(runs, {}, [&](const Run& run) {
    if (!run.bucket.isCohort()) return std::pair(~0U, 0.F);
    const Cohort& cohort = cohorts_[run.bucket.cohort()];
    return std::pair(cohort.family, cohort.pixels);
  });
}

void Cohorts::share(DrawQueue& queue, float leastRadius) const {
  constexpr std::size_t kNone = ~std::size_t{0};
  queue.shared.clear();
  // For each item of the family in hand, the shared run that reaches to the end of the last run.
  std::vector<std::size_t> open;
  const Cohort* before = nullptr;
  for (const Run& run : queue.runs) {
    const Cohort* cohort = run.bucket.isCohort() ? &cohorts_[run.bucket.cohort()] : nullptr;
    if (cohort != nullptr && (before == nullptr || before->family != cohort->family))
      open.assign(cohort->listed.size(), kNone);
    before = cohort;
    if (cohort == nullptr) continue;
    for (std::size_t index = 0; index < open.size(); ++index) {
      const Listed& listed = cohort->listed[index];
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
