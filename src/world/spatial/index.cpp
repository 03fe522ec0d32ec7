#include "world/spatial/index.hpp"

#include <algorithm>
#include <utility>

#include "world/spatial/marker_kind.hpp"
#include "world/spatial/trees.hpp"

namespace diorama {
namespace {

constexpr std::size_t kFewOwnParts = 32;
constexpr std::uint16_t kSpatialChanges =
    Change::kAdded | Change::kRemoved | Change::kMoved | Change::kRestyled | Change::kHierarchy;

template <class BoxOf>
DynamicBoxTree treeOverSlots(const WorldState& world, const BoxOf& boxOf) {
  std::vector<BoxEntry> entries;
  entries.reserve(world.heads.size());
  for (SlotIndex slot = 1; slot < world.heads.size(); ++slot) entries.push_back({boxOf(slot), slot});
  return DynamicBoxTree(std::move(entries));
}

}  // namespace

SpatialIndex& SpatialIndex::of(WorldState& world) {
  world.settle();
  std::call_once(world.spatialMade, [&] {
    world.spatial = std::make_shared<SpatialIndex>(world);
    world.afterSettle = [index = world.spatial.get()] { index->catchUp(); };
  });
  return *world.spatial;
}

SpatialIndex::SpatialIndex(const WorldState& world) : world_(world) {
  world.changes(cursor_);
  rebuild();
}

void SpatialIndex::rebuild() {
  slots_ = treeOverSlots(world_, [&](SlotIndex slot) { return slotBounds(slot); });
  markers_.reset();
  ownParts_.clear();
  std::erase_if(repeats_, [](const auto& entry) { return entry.second.mesh.expired(); });
}

void SpatialIndex::catchUp() {
  const Changes changes = world_.changes(cursor_);
  if (changes.everything) {
    rebuild();
    return;
  }
  SlotIndex previous = 0;
  for (const Change& change : changes.list) {
    if (!change.node || (change.kinds & kSpatialChanges) == 0) continue;
    if (!ownParts_.empty()) noteOwnParts(change);
    const SlotIndex slot = change.node.slot;
    if (slot == std::exchange(previous, slot)) continue;
    slots_.put(slot, slotBounds(slot));
    if (markers_) markers_->put(slot, markerBounds(world_, slot));
  }
  slots_.commit();
  if (markers_) markers_->commit();
}

void SpatialIndex::noteOwnParts(const Change& change) {
  const auto found = ownParts_.find(change.node.slot);
  if (found == ownParts_.end()) return;
  OwnParts& parts = found->second;
  if (change.node.part == 0) {
    // When the instance itself only moves, its parts stay where they are in its space.
    if ((change.kinds & ~(Change::kMoved | Change::kComponents)) != 0) ownParts_.erase(found);
  } else if (parts.changed.size() < parts.tree.tree().size()) {
    parts.changed.push_back(change.node.part);
  } else {
    parts.allChanged = true;
  }
}

const BoxTree& SpatialIndex::markers() {
  const std::scoped_lock lock(mutex_);
  if (!markers_) {
    markers_ = std::make_unique<DynamicBoxTree>(
        treeOverSlots(world_, [&](SlotIndex slot) { return markerBounds(world_, slot); }));
  }
  return markers_->tree();
}

const BoxTree* SpatialIndex::ownParts(SlotIndex slot) {
  if (world_.slots[slot].instance->own().size() <= kFewOwnParts) return nullptr;
  const std::scoped_lock lock(mutex_);
  OwnParts& parts = ownParts_[slot];
  refresh(parts, slot);
  return &parts.tree.tree();
}

void SpatialIndex::refresh(OwnParts& parts, SlotIndex slot) const {
  const Instance& instance = *world_.slots[slot].instance;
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

const BoxTree& SpatialIndex::repeats(const std::shared_ptr<const Mesh>& mesh) {
  const std::scoped_lock lock(mutex_);
  const auto found = repeats_.find(mesh.get());
  if (found != repeats_.end() && !found->second.mesh.expired()) return found->second.tree;
  std::erase_if(repeats_, [](const auto& entry) { return entry.second.mesh.expired(); });
  Bounds one;
  for (const Primitive& primitive : mesh->primitives) one.add(primitive.geometry->bounds);
  std::vector<BoxEntry> entries(mesh->instances.size());
  for (std::uint32_t i = 0; i < entries.size(); ++i) entries[i] = {mesh->instances[i] * one, i};
  return repeats_.emplace(mesh.get(), Repeats{mesh, BoxTree(std::move(entries))}).first->second.tree;
}

}  // namespace diorama
