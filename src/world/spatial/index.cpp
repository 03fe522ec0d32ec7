#include "world/spatial/index.hpp"

#include <algorithm>
#include <utility>

#include "world/spatial/marker_kind.hpp"
#include "world/spatial/trees.hpp"
#include "world/store/store.hpp"

namespace diorama {
namespace {

constexpr std::size_t kFewOwnParts = 32;
constexpr std::uint16_t kSpatialChanges =
    Change::kAdded | Change::kRemoved | Change::kMoved | Change::kRestyled | Change::kHierarchy;

}  // namespace

SpatialIndex& SpatialIndex::of(WorldState& world) {
  world.updateTransforms();
  WorldStore& store = *world.store;
  std::call_once(store.spatialMade, [&] { store.spatial = std::make_shared<SpatialIndex>(world); });
  if (store.spatial->caughtUpAt_.load(std::memory_order_acquire) != world.log.end()) store.spatial->catchUp();
  return *store.spatial;
}

void SpatialIndex::catchUp() {
  const std::scoped_lock lock(mutex_);
  const ChangeRuns changes = world_.log.read(cursor_);
  if (changes.everything) {
    clusters_.rebuild();
    ownParts_.clear();
    std::erase_if(repeats_, [](const auto& entry) { return entry.second.mesh.expired(); });
  }
  for (const ChangeRun& run : changes.list) {
    if (!run.node || (run.kinds & kSpatialChanges) == 0) continue;
    clusters_.touch(run.node.slot, run.count);
    // When an instance only moves, its parts stay where they are in its space.
    if (ownParts_.empty() || (run.node.part == 0 && (run.kinds & kSpatialChanges) == Change::kMoved))
      continue;
    for (std::uint32_t i = 0; i < run.count; ++i) noteOwnParts(run[i]);
  }
  clusters_.refit();
  caughtUpAt_.store(world_.log.end(), std::memory_order_release);
}

void SpatialIndex::noteOwnParts(const Change& change) {
  const auto found = ownParts_.find(change.node.slot);
  if (found == ownParts_.end()) return;
  OwnParts& parts = found->second;
  if (change.node.part == 0) {
    ownParts_.erase(found);
  } else if (parts.changed.size() < parts.tree.tree().size()) {
    parts.changed.push_back(change.node.part);
  } else {
    parts.allChanged = true;
  }
}

const Bvh& SpatialIndex::markers() {
  const std::scoped_lock lock(mutex_);
  const ChangeRuns changes = world_.log.read(markerCursor_);
  if (changes.everything) {
    std::vector<BoxEntry> entries;
    for (SlotIndex slot = 1; slot < world_.slots.size(); ++slot) {
      if (const Bounds box = markerBounds(world_, slot); !box.empty()) entries.push_back({box, slot});
    }
    markers_ = DynamicBvh(std::move(entries));
  }
  SlotIndex previous = 0;
  changes.forEach(kSpatialChanges, [&](const Change& change) {
    const SlotIndex slot = change.node.slot;
    if (slot != 0 && slot != std::exchange(previous, slot)) markers_.put(slot, markerBounds(world_, slot));
  });
  if (previous != 0) markers_.commit();
  return markers_.tree();
}

const Bvh* SpatialIndex::ownParts(SlotIndex slot) {
  if (world_.slots.instance(slot)->own().size() <= kFewOwnParts) return nullptr;
  const std::scoped_lock lock(mutex_);
  OwnParts& parts = ownParts_[slot];
  refresh(parts, slot);
  return &parts.tree.tree();
}

void SpatialIndex::refresh(OwnParts& parts, SlotIndex slot) const {
  const Instance& instance = *world_.slots.instance(slot);
  if (parts.changed.empty() && !parts.allChanged && parts.known == instance.own().size()) return;
  const Template& source = instance.source();
  std::vector<std::pair<PartIndex, PartIndex>> ranges;
  if (parts.allChanged) ranges.emplace_back(0, source.size());
  for (const PartId id : parts.changed) {
    const PartIndex index = world_.partIndex(slot, id);
    if (index >= 0) ranges.emplace_back(index, source.info[index].end);
  }
  for (; !parts.allChanged && parts.known < instance.own().size(); ++parts.known) {
    ranges.emplace_back(instance.own()[parts.known].index, instance.own()[parts.known].index + 1);
  }
  parts.known = instance.own().size();
  std::ranges::sort(ranges);
  PartIndex index = 0;
  for (const auto& [first, end] : ranges) {
    for (index = std::max(index, first); index < end; ++index) {
      parts.tree.put(index, instance.ownNumber(index) != 0 ? lookBounds(instance[index]) : Bounds{});
    }
  }
  parts.tree.commit();
  parts.changed.clear();
  parts.allChanged = false;
}

const Bvh& SpatialIndex::repeats(const std::shared_ptr<const Mesh>& mesh) {
  const std::scoped_lock lock(mutex_);
  const auto found = repeats_.find(mesh.get());
  if (found != repeats_.end() && !found->second.mesh.expired()) return found->second.tree;
  std::erase_if(repeats_, [](const auto& entry) { return entry.second.mesh.expired(); });
  Bounds one;
  for (const Primitive& primitive : mesh->primitives) one.add(primitive.geometry->bounds);
  std::vector<BoxEntry> entries(mesh->instances.size());
  for (std::uint32_t i = 0; i < entries.size(); ++i) entries[i] = {mesh->instances[i] * one, i};
  return repeats_.emplace(mesh.get(), Repeats{mesh, Bvh(std::move(entries))}).first->second.tree;
}

}  // namespace diorama
