#include "world/spatial/cull.hpp"

#include <algorithm>
#include <utility>

#include "core/exact.hpp"
#include "core/jobs.hpp"
#include "world/spatial/index.hpp"
#include "world/spatial/traverse.hpp"
#include "world/spatial/trees.hpp"

namespace diorama {
namespace {

constexpr std::size_t kParallelCullFrom = 30'000;
constexpr std::size_t kStraddlersPerJob = 64;

bool mayShow(const Frustum& frustum, const Bounds& box) {
  return frustum.covers(storable(box)) != Coverage::Outside;
}

Coverage slotCoverage(const WorldState& world, SlotIndex slot, const Frustum& frustum) {
  const Coverage coverage = frustum.covers(storable(world.boundsOf(slot)));
  return coverage == Coverage::Partly && world.slots.instance(slot) == nullptr ? Coverage::Inside : coverage;
}

/// The frustum in the slot's space.
Frustum frustumInSlot(const WorldState& world, SlotIndex slot, const Frustum& frustum) {
  const Frustum inner = frustum.seenFrom(world.slots.worlds[slot]);
  const SlotContent& content = world.slots.content(slot);
  return content.hasFarParts ? inner.widened(slackOf(content.extent)) : inner;
}

/// The start of a straddling slot's list. `inner` is the frustum in its space.
std::vector<PartIndex> ownLookIfShown(const SlotContent& slot, const Frustum& inner) {
  if (slot.look && mayShow(inner, slot.look->bounds())) return {kInstanceItself};
  return {};
}

/// Sorts distinct parts of a template of this size.
void sortParts(std::vector<PartIndex>& parts, PartIndex size) {
  if (std::ssize(parts) < size / 16) return void(std::ranges::sort(parts));
  std::vector<std::uint8_t> isListed(size + 1);
  for (const PartIndex part : parts) isListed[part - kInstanceItself] = 1;
  for (std::size_t next = 0, at = 0; next < parts.size(); next += isListed[at++])
    parts[next] = static_cast<PartIndex>(at) + kInstanceItself;
}

std::vector<PartIndex> survivingParts(const WorldState& world, SpatialIndex& index, SlotIndex slot,
                                      const Frustum& frustum) {
  const Instance& instance = *world.slots.instance(slot);
  const Frustum inner = frustumInSlot(world, slot, frustum);
  std::vector<PartIndex> parts = ownLookIfShown(world.slots.content(slot), inner);
  const auto takeFrom = [&](const Bvh& tree, bool own) {
    const CoveredItems found = coveredItems(tree, inner);
    for (const auto* items : {&found.inside, &found.partly}) {
      for (const PartIndex part : *items) {
        if ((instance.ownNumber(part) != 0) == own) parts.push_back(part);
      }
    }
  };
  takeFrom(PartTree::of(instance.source()).looks, false);
  if (const Bvh* own = index.ownParts(slot)) {
    takeFrom(*own, true);
  } else {
    for (const auto& [part, place] : instance.own()) {
      if (mayShow(inner, lookBounds(part))) parts.push_back(place);
    }
  }
  sortParts(parts, instance.source().size());
  return parts;
}

}  // namespace

void Culling::start(const WorldState& world, const Frustum& frustum) {
  frustum_ = frustum;
  coverage_.assign(world.slots.heads.size(), Coverage::Outside);
  parts_.clear();
}

void Culling::keep(SlotIndex slot, std::vector<PartIndex> parts) {
  coverage_[slot] = parts.empty() ? Coverage::Outside : Coverage::Partly;
  if (!parts.empty()) parts_[slot] = std::move(parts);
}

void Culling::cull(WorldState& world, const Frustum& frustum) {
  SpatialIndex& index = SpatialIndex::of(world);
  start(world, frustum);
  const SlotClusters& clusters = index.clusters();
  const std::size_t jobs = world.slots.size() >= kParallelCullFrom ? BoxNode::kWidth : 1;
  std::array<std::vector<SlotIndex>, BoxNode::kWidth> straddlersOfJob;
  parallelFor(jobs, [&](std::size_t job) {
    const CoveredItems found = coveredItems(clusters.tree(), frustum, jobs == 1 ? ~0U : 1U << job);
    for (const SlotIndex cluster : found.inside)
      clusters.forEachSlot(cluster, [&](SlotIndex slot) { coverage_[slot] = Coverage::Inside; });
    for (const SlotIndex cluster : found.partly) {
      clusters.forEachSlot(cluster, [&](SlotIndex slot) {
        coverage_[slot] = slotCoverage(world, slot, frustum);
        if (coverage_[slot] == Coverage::Partly) straddlersOfJob[job].push_back(slot);
      });
    }
  });
  std::vector<SlotIndex> straddlers;
  for (const auto& some : straddlersOfJob) straddlers.insert(straddlers.end(), some.begin(), some.end());
  std::vector<std::vector<PartIndex>> lists(straddlers.size());
  parallelFor((lists.size() + kStraddlersPerJob - 1) / kStraddlersPerJob, [&](std::size_t job) {
    for (std::size_t i = job * kStraddlersPerJob; i < std::min(lists.size(), (job + 1) * kStraddlersPerJob);
         ++i) {
      lists[i] = survivingParts(world, index, straddlers[i], frustum);
    }
  });
  for (std::size_t i = 0; i < lists.size(); ++i) keep(straddlers[i], std::move(lists[i]));
}

void Culling::cullPlainly(WorldState& world, const Frustum& frustum) {
  world.updateTransforms();
  start(world, frustum);
  for (SlotIndex slot = 1; slot < coverage_.size(); ++slot) {
    coverage_[slot] = slotCoverage(world, slot, frustum);
    if (coverage_[slot] != Coverage::Partly) continue;
    const Instance& instance = *world.slots.instance(slot);
    const Frustum inner = frustumInSlot(world, slot, frustum);
    std::vector<PartIndex> parts = ownLookIfShown(world.slots.content(slot), inner);
    for (PartIndex part = 0; part < instance.source().size(); ++part) {
      if (mayShow(inner, lookBounds(instance[part]))) parts.push_back(part);
    }
    keep(slot, std::move(parts));
  }
}

std::vector<SlotIndex> Culling::recull(WorldState& world, std::span<const SlotIndex> slots) {
  SpatialIndex& index = SpatialIndex::of(world);
  coverage_.resize(world.slots.heads.size(), Coverage::Outside);
  std::vector<SlotIndex> different(slots.begin(), slots.end());
  std::ranges::sort(different);
  different.erase(std::ranges::unique(different).begin(), different.end());
  std::erase_if(different, [&](SlotIndex slot) {
    if (slot >= coverage_.size()) return true;
    const Coverage before = std::exchange(coverage_[slot], slotCoverage(world, slot, frustum_));
    std::vector<PartIndex> partsBefore;
    if (before == Coverage::Partly) partsBefore = std::move(parts_.extract(slot).mapped());
    if (coverage_[slot] == Coverage::Partly) keep(slot, survivingParts(world, index, slot, frustum_));
    return coverage_[slot] == before && std::ranges::equal(parts(slot), partsBefore);
  });
  return different;
}

std::span<const PartIndex> Culling::parts(SlotIndex slot) const {
  if (coverage(slot) != Coverage::Partly) return {};
  return parts_.at(slot);
}

}  // namespace diorama
