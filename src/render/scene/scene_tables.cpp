#include "render/scene/scene_tables.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

namespace diorama::render {
namespace {

constexpr std::size_t kFewestSharedMeshes = 4;

bool showsMesh(const NodeState& state) { return state.look && (state.flags & Flags::kUnseen) == 0; }

void placeLight(std::vector<PlacedLight>& lights, const std::optional<Light>& light, const Affine& matrix,
                std::uint16_t flags) {
  if (!light || (flags & Flags::kRemoved) != 0) return;
  const float length = glm::length(matrix.axis(2));
  lights.push_back({*light, matrix.position(), length > 0 ? -matrix.axis(2) / length : Vec3(0, 0, -1),
                    (flags & Flags::kUnseen) == 0});
}

}  // namespace

DroppedIds SceneTables::sync(WorldState& world, DVec3 eye, bool repeatable) {
  const bool changed = readChanges(world);
  hasFarPlaces_ = world.hasFarPlaces();
  if (followEye(eye, repeatable)) {
    everything_ = true;
  } else if (!changed) {
    return items_.batches().collect();
  }
  ++version_;
  matrices_.resize(slots_.size());
  if (everything_) {
    syncEverything(world);
  } else {
    for (const SlotIndex slot : changed_) {
      if (std::exchange(slots_[slot].reshaped, false) || (hasFarPlaces_ && world.view(slot).hasFarParts))
        syncItems(world, slot);
      syncPlace(world, slot);
    }
    changesSinceTight_ += changed_.size();
    if (changesSinceTight_ > slots_.size() / 64) tightenBounds(world);
  }
  dropUnusedTemplates();
  slots_.resize(world.slotLimit());
  matrices_.resize(world.slotLimit());
  if (items_.sparse()) {
    items_.clear();
    templates_.clear();
    slots_.assign(slots_.size(), {});
    flatExtents_.clear();
    meshes_ = 0;
    everything_ = true;
    syncEverything(world);
  }
  return items_.batches().collect();
}

bool SceneTables::readChanges(WorldState& world) {
  world.updateTransforms();
  const bool anotherWorld = world_.lock() != world.identity;
  if (anotherWorld) {
    world_ = world.identity;
    cursor_ = {.listScenes = true};
    streamCursor_ = 0;
    world.slotsStreamedSince(streamCursor_);
  }
  const ChangeRuns changes = world.log.read(cursor_);
  const auto matters = [](const Change& change) { return change.kinds != Change::kComponents; };
  if (!anotherWorld && !changes.everything && std::ranges::none_of(changes.list, matters)) return false;
  everything_ = anotherWorld || changes.everything;
  changed_.clear();
  slots_.resize(std::max<std::size_t>(slots_.size(), world.slotLimit()));
  changes.forEach(static_cast<std::uint16_t>(~Change::kComponents), [&](const Change& change) {
    const SlotIndex slot = change.node.slot;
    if (!change.node) return;
    if (changed_.empty() || changed_.back() != slot) changed_.push_back(slot);
    if (change.kinds != Change::kMoved || change.node.part != 0) slots_[slot].reshaped = true;
  });
  if (!std::ranges::is_sorted(changed_)) std::ranges::sort(changed_);
  changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
  return true;
}

std::vector<std::uint32_t> SceneTables::takeStreamedBatches(const WorldState& world) {
  std::vector<std::uint32_t> batches;
  std::vector<bool> isListed;
  const auto add = [&](Range items) {
    isListed.resize(items_.batches().limit());
    for (std::uint32_t item = items.first; item < items.end(); ++item) {
      const std::uint32_t batch = items_[item].batch;
      if (isListed[batch]) continue;
      isListed[batch] = true;
      batches.push_back(batch);
    }
  };
  for (const SlotIndex slot : world.slotsStreamedSince(streamCursor_)) {
    const SlotRecord& record = slots_[slot];
    add(record.items);
    if (record.source != nullptr) add(record.source->allItems);
    for (const PartRecord& part : record.parts) add(part.items);
  }
  return batches;
}

bool SceneTables::followEye(DVec3 eye, bool repeatable) {
  // An eye that hovers between two origins must not place the world again in each frame.
  constexpr double kLeash = 2000;
  if (hasFarPlaces_ && !repeatable && origin_ != DVec3(0) && glm::distance(eye, origin_) < kLeash)
    return false;
  const DVec3 wanted = hasFarPlaces_ ? originNear(eye) : DVec3(0);
  return std::exchange(origin_, wanted) != wanted;
}

SlotView SceneTables::viewAmongFarPlaces(const WorldState& world, SlotIndex slot) const {
  const SlotView view = world.view(slot);
  return {matrices_[slot], slots_[slot].flat ? flatExtents_.at(slot) : view.extent, view.look, view.instance,
          view.flags};
}

void SceneTables::syncEverything(const WorldState& world) {
  for (SlotIndex slot = 1; slot < slots_.size(); ++slot) {
    syncItems(world, slot);
    syncPlace(world, slot);
  }
  tightenBounds(world);
}

void SceneTables::syncItems(const WorldState& world, SlotIndex slot) {
  // After a larger world, the tables have more slots than this one. Slot 0 is always free.
  const SlotIndex shown = slot < world.slotLimit() ? slot : 0;
  const SlotView state = world.view(shown);
  const Instance* instance = state.instance;
  SlotRecord& record = slots_[slot];
  const bool wasFlat = std::exchange(record.flat, mustBeFlat(state));
  if (record.look != state.look || record.flat || wasFlat) {
    record.look = state.look;
    items_.write(record.items, state.look, 0, record.flat ? world.matrixFrom(origin_, {slot}) : Affine{},
                 kInstanceItself);
  }
  if (wasFlat && !record.flat) flatExtents_.erase(slot);
  syncTemplate(record, instance);
  const std::ptrdiff_t moreMeshes = record.flat ? syncFlatParts(world, slot) : syncParts(record, instance);
  if (!record.overrideGroup && !record.flat && record.source != nullptr && record.source->hasOverrideGroups)
    joinOverrideGroup(record);

  meshes_ -= record.meshes;
  record.meshes = 0;
  if (state.mayShow()) {
    record.meshes = (state.look ? 1 : 0) + (instance != nullptr ? record.source->meshes + moreMeshes : 0);
  }
  meshes_ += record.meshes;
  const bool shines = (world.isNode(shown) && world.stateOf({shown}).fields->source == Source::Light) ||
                      (instance != nullptr && !record.source->lights.empty());
  if (std::exchange(record.shines, shines) && !shines && lights_.erase(slot) > 0) ++lightsVersion_;
}

void SceneTables::syncPlace(const WorldState& world, SlotIndex slot) {
  if (slots_[slot].meshes > 0) {
    if (hasFarPlaces_) {
      matrices_.set(slot, slots_[slot].flat ? Affine{} : world.matrixFrom(origin_, {slot}));
    } else {
      matrices_.set(slot, world.view(slot).matrix);
    }
    addBounds(world, slot);
  }
  if (slots_[slot].shines) syncLights(world, slot);
}

void SceneTables::syncTemplate(SlotRecord& record, const Instance* instance) {
  const Template* before = record.source != nullptr ? record.source->source.get() : nullptr;
  const Template* now = instance != nullptr ? &instance->source() : nullptr;
  if (before == now) return;
  leaveOverrideGroup(record);
  if (before != nullptr && --record.source->users == 0) idleTemplates_.push_back(before);
  record.source = now != nullptr ? &templates_[now] : nullptr;
  if (now == nullptr) return;
  TemplateRecord& shared = *record.source;
  ++shared.users;
  if (shared.source) return;
  shared.source = instance->sharedSource();
  shared.allItems = items_.writeAll(*now, shared.items);
  for (const PartIndex part : now->drawn) shared.meshes += showsMesh(now->parts[part].state) ? 1 : 0;
  shared.hasOverrideGroups = shared.meshes >= kFewestSharedMeshes;
  for (std::uint32_t item = shared.allItems.first; item < shared.allItems.end(); ++item) {
    const ItemInfo& info = items_[item];
    if (info.repeated || (info.flags & Flags::kNoBatch) != 0) shared.hasOverrideGroups = false;
  }
  for (const PartIndex part : now->notable) {
    if (lightOf(*now->parts[part].state.fields, now->info[part].modelNode)) shared.lights.push_back(part);
  }
}

std::ptrdiff_t SceneTables::syncParts(SlotRecord& record, const Instance* instance) {
  const auto own = instance != nullptr ? instance->own() : std::span<const Instance::OwnPart>{};
  for (std::size_t gone = own.size(); gone < record.parts.size(); ++gone)
    items_.erase(record.parts[gone].items);
  if (own.size() != record.parts.size()) leaveOverrideGroup(record);
  record.parts.resize(own.size());
  std::ptrdiff_t moreMeshes = 0;
  for (std::size_t number = 0; number < own.size(); ++number) {
    const auto& [part, index] = own[number];
    PartRecord& known = record.parts[number];
    moreMeshes += int{showsMesh(part.state)} - int{showsMesh(instance->source().parts[index].state)};
    if (known.index != index) leaveOverrideGroup(record);
    syncPart(known, part.state, part.matrix, index);
  }
  return moreMeshes;
}

std::ptrdiff_t SceneTables::syncFlatParts(const WorldState& world, SlotIndex slot) {
  SlotRecord& record = slots_[slot];
  const Instance& instance = *world.instanceOf(slot);
  const Template& source = instance.source();
  leaveOverrideGroup(record);
  for (std::size_t gone = source.parts.size(); gone < record.parts.size(); ++gone)
    items_.erase(record.parts[gone].items);
  record.parts.resize(source.parts.size());
  Bounds& extent = flatExtents_[slot];
  extent = record.look ? world.matrixFrom(origin_, {slot}) * record.look->bounds() : Bounds{};
  std::ptrdiff_t moreMeshes = 0;
  for (PartIndex index = 0; index < source.size(); ++index) {
    const NodeState& state = instance[index].state;
    const Affine matrix = state.look ? world.matrixFrom(origin_, {slot, index}) : Affine{};
    moreMeshes += int{showsMesh(state)} - int{showsMesh(source.parts[index].state)};
    if (state.look) extent.add(matrix * state.look->bounds());
    syncPart(record.parts[index], state, matrix, index);
  }
  return moreMeshes;
}

void SceneTables::syncPart(PartRecord& known, const NodeState& state, const Affine& matrix, PartIndex index) {
  if (known.look == state.look && known.index == index && known.flags == state.flags &&
      known.matrix == matrix)
    return;
  known = {state.look, matrix, known.items, index, state.flags};
  items_.write(known.items, state.look, state.flags, matrix, index);
}

void SceneTables::joinOverrideGroup(SlotRecord& record) {
  ownParts_.clear();
  for (const PartRecord& part : record.parts) {
    if (record.source->source->parts[part.index].state.look) ownParts_.push_back(part.index);
  }
  std::ranges::sort(ownParts_);
  const auto [entry, isNew] = record.source->overrideGroups.try_emplace(ownParts_);
  if (isNew) entry->second = {entry->first, 0, ++lastOverrideGroup_};
  ++entry->second.members;
  record.overrideGroup = entry;
}

void SceneTables::leaveOverrideGroup(SlotRecord& record) {
  if (record.overrideGroup && --(*record.overrideGroup)->second.members == 0)
    record.source->overrideGroups.erase(*record.overrideGroup);
  record.overrideGroup.reset();
}

void SceneTables::syncLights(const WorldState& world, SlotIndex slot) {
  std::vector<PlacedLight> lights;
  const SlotView node = world.view(slot);
  placeLight(lights, lightOf(*world.stateOf({slot}).fields, nullptr), world.matrixFrom(origin_, {slot}),
             node.flags);
  if (node.instance != nullptr) {
    for (const PartIndex index : slots_[slot].source->lights) {
      const Part& part = (*node.instance)[index];
      placeLight(lights, lightOf(*part.state.fields, node.instance->source().info[index].modelNode),
                 world.matrixFrom(origin_, {slot, index}), world.flagsOf({slot, index}));
    }
  }
  const auto known = lights_.find(slot);
  if (known == lights_.end() ? lights.empty() : known->second == lights) return;
  ++lightsVersion_;
  if (lights.empty()) {
    lights_.erase(known);
  } else {
    lights_[slot] = std::move(lights);
  }
}

void SceneTables::addBounds(const WorldState& world, SlotIndex slot) {
  const Bounds box = viewOf(world, slot).bounds();
  const Vec3 size = box.size();
  if (std::isfinite(glm::dot(size, size))) bounds_.add(box);
}

void SceneTables::tightenBounds(const WorldState& world) {
  bounds_ = {};
  changesSinceTight_ = 0;
  for (SlotIndex slot = 1; slot < slots_.size(); ++slot) {
    if (slots_[slot].meshes > 0) addBounds(world, slot);
  }
}

void SceneTables::dropUnusedTemplates() {
  for (const Template* source : std::exchange(idleTemplates_, {})) {
    const auto found = templates_.find(source);
    if (found == templates_.end() || found->second.users != 0) continue;
    items_.erase(found->second.allItems);
    templates_.erase(found);
  }
}

}  // namespace diorama::render
