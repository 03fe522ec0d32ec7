#include "world/sync.hpp"

#include <algorithm>
#include <iterator>

#include "world/hierarchy.hpp"
#include "world/placer.hpp"
#include "world/slots.hpp"

namespace diorama {
namespace {

std::vector<SourceFile*> sceneFiles(const WorldState& world) {
  std::vector<SourceFile*> files;
  files.reserve(world.scenes.size());
  for (const SceneState& scene : world.scenes) files.push_back(scene.unit->file);
  return files;
}

/// Gives back the memory of the prefabs and models that the last change left unused.
void releaseUnused(WorldState& world, std::span<SourceFile* const> recomposed) {
  std::vector<SourceFile*> candidates(world.abandoned.begin(), world.abandoned.end());
  world.abandoned.clear();
  for (const SourceFile* file : recomposed) {
    if (!file->composed) continue;
    for (const auto& uses : file->uses) {
      for (const auto& entry : uses) candidates.push_back(entry.second.file);
    }
  }
  std::erase_if(candidates, [](const SourceFile* file) { return file->composed.use_count() != 1; });
  for (SourceFile* file : candidates) world.library.release(*file);
  if (!candidates.empty()) world.library.assets().collect();
}

/// Appends the keys that may name another node, or one in another place, after these nodes were touched: the
/// present and former keys at and below them. It gives up, and returns false, past `limit` keys.
bool appendKeysAtAndBelow(const Document& document, std::span<const DefId> touched, std::size_t limit,
                          std::vector<std::string_view>& keys) {
  for (const DefId root : touched) {
    if (root == kFileDef || !document[root].alive) continue;
    const DefId parent = document[root].parent;
    if (parent != kFileDef && std::ranges::binary_search(touched, parent)) continue;
    for (DefId def = root; def != kNoDef; def = document.nextBelow(def, root)) {
      if (keys.size() > limit) return false;
      keys.push_back(document[def].key);
      if (const auto& rare = document.fields(def)->rare)
        keys.insert(keys.end(), rare->was.begin(), rare->was.end());
    }
  }
  return true;
}

/// One pass of syncFiles. `restyle` lists more slots to compose again.
void syncOnce(WorldState& world, std::span<SourceFile* const> changed, std::vector<SlotIndex> restyle) {
  std::unordered_map<const SourceFile*, std::vector<DefId>> touched;
  std::vector<std::string> lostKeys;
  for (SourceFile* file : changed) {
    if (!file->document || touched.contains(file)) continue;
    std::ranges::move(file->document->takeLostKeys(), std::back_inserter(lostKeys));
    std::ranges::sort(touched[file] = file->document->takeTouched());
  }
  const std::vector<SourceFile*> files = world.library.invalidate(changed, sceneFiles(world));
  bool rebind = false;
  for (const SourceFile* file : files) {
    const auto users = world.slotsUsing.find(file);
    if (users == world.slotsUsing.end() || users->second.empty()) continue;
    restyle.insert(restyle.end(), users->second.begin(), users->second.end());
    rebind = true;
    const auto defs = touched.find(file);
    if (defs != touched.end() && std::ranges::binary_search(defs->second, kFileDef))
      world.record({}, Change::kSettings);
  }
  std::vector<std::string_view> keys(lostKeys.begin(), lostKeys.end());
  bool keysChanged = false;
  const bool restyles = !restyle.empty();
  for (SceneState& scene : world.scenes) {
    const std::vector<DefId>& defs = touched[scene.unit->file];
    Placer placer(world, scene);
    for (const SlotIndex index : restyle) {
      const Slot& slot = world.slots[index];
      if (slot.scene != scene.id) continue;
      if (slot.origin != Origin::File || !std::ranges::binary_search(defs, slot.def)) placer.refill(index);
    }
    std::erase_if(restyle, [&](SlotIndex index) { return world.slots[index].scene == scene.id; });
    placer.sync(defs);
    if (!placer.changedAddresses()) continue;
    keysChanged = true;
    // With more keys than references it is quicker to look at every reference.
    rebind = rebind || restyles ||
             !appendKeysAtAndBelow(*scene.unit->file->document, defs, countReferrers(world), keys);
  }
  if (rebind) {
    rebindComponents(world);
  } else if (keysChanged) {
    rebindComponents(world, keys);
  }
  releaseUnused(world, files);
}

void syncWith(WorldState& world, std::span<SourceFile* const> changed, std::vector<SlotIndex> restyle) {
  const bool hadCycles = world.library.hasCycles();
  syncOnce(world, changed, std::move(restyle));
  // A new cycle is cut where the change met it; a second pass cuts it where a fresh load would.
  if (!hadCycles && world.library.hasCycles()) syncOnce(world, changed, {});
  ++world.structureVersion;
  flushComponents(world);
}

/// Whether a node or one of its overrides names this image, or any material file.
bool mayPaintWith(const Fields& fields, const std::string& path) {
  if (materialFileOf(fields) != nullptr || std::ranges::count(filesOf(fields), path, &FileField::path) > 0)
    return true;
  return fields.instance && std::ranges::any_of(fields.instance->overrides, [&](const Override& override) {
           return mayPaintWith(*override.fields, path);
         });
}

bool fileMayPaintWith(const Document& document, const std::string& path) {
  return std::ranges::any_of(document.nodesWith(Traits::kRare),
                             [&](DefId def) { return mayPaintWith(*document[def].fields, path); });
}

/// Returns whether the slot had any.
bool forgetAllWrites(WorldState& world, SlotIndex index) {
  Slot& slot = world.slots[index];
  bool had = std::exchange(slot.state.written, 0) != 0;
  had |= std::exchange(slot.partsWritten, false);
  if (!slot.extra) return had;
  had |= !std::exchange(slot.extra->writes, {}).empty();
  if (slot.origin == Origin::File) had |= std::exchange(slot.extra->mesh, nullptr) != nullptr;
  if (!slot.extra->components.empty()) world.components.stale.push_back(world.id({index}));
  retireComponents(world, index);
  return had;
}

}  // namespace

void syncFiles(WorldState& world, std::span<SourceFile* const> changed) { syncWith(world, changed, {}); }

std::vector<SourceFile*> filesInUse(WorldState& world) {
  std::vector<SourceFile*> roots = sceneFiles(world);
  for (SlotIndex index = 1; world.library.hasMadeScratch() && index < world.slots.size(); ++index) {
    const Slot& slot = world.slots[index];
    if (slot.unit && slot.unit->scratch && roots.back() != slot.unit->file) roots.push_back(slot.unit->file);
  }
  return world.library.reachable(roots);
}

void syncAsset(WorldState& world, const std::string& path) {
  world.library.forgetAsset(path);
  std::vector<SourceFile*> changed;
  for (SourceFile* file : filesInUse(world)) {
    if (file->isModel) {
      const bool uses = !file->model || std::ranges::count(file->model->files, path) > 0;
      if (uses && world.library.reread(*file)) changed.push_back(file);
    } else if (file->composed && fileMayPaintWith(*file->document, path)) {
      changed.push_back(file);
    }
  }
  std::vector<SlotIndex> restyle;
  for (SlotIndex index = 1; index < world.slots.size(); ++index) {
    if (!world.isNode(index)) continue;
    const Slot& slot = world.slots[index];
    if (mayPaintWith(*slot.state.fields, path) || (slot.extra && !slot.extra->writes.empty()))
      restyle.push_back(index);
  }
  world.record({}, Change::kSettings);
  syncWith(world, changed, std::move(restyle));
}

NodeId nodeOf(WorldState& world, SceneId id, DefId def) {
  const SceneState* scene = world.scene(id);
  if (scene == nullptr || def == kFileDef || def >= scene->unit->slotOf.size()) return {};
  const SlotIndex slot = scene->unit->slotOf[def];
  return slot != 0 ? world.id({slot}) : NodeId{};
}

void adoptNode(WorldState& world, NodeId node, DefId def) {
  Slot& slot = world.slots[node.slot];
  SceneState& scene = *world.scene(slot.scene);
  scene.spawned.erase(slot.extra->key);
  if (slot.unit->slotOf[slot.def] == node.slot) slot.unit->slotOf[slot.def] = 0;
  slot.unit = scene.unit;
  slot.def = def;
  slot.origin = Origin::File;
  slot.reparented = false;
  if (def >= scene.unit->slotOf.size()) scene.unit->slotOf.resize(def + 1);
  scene.unit->slotOf[def] = node.slot;
}

void revertScene(WorldState& world, SceneId id) {
  if (world.scene(id) == nullptr) return;
  id = world.scene(id)->id;
  announceRemoval(world, world.id({world.scene(id)->root}));
  SceneState& scene = *world.scene(id);
  Placer placer(world, scene);
  std::vector<DefId> touched(scene.dropped.begin(), scene.dropped.end());
  std::ranges::sort(touched);
  scene.dropped.clear();
  std::vector<NodeId> spawned;
  std::vector<NodeId> written;
  for (SlotIndex index = 1; index < world.slots.size(); ++index) {
    Slot& slot = world.slots[index];
    if (!world.isNode(index) || slot.scene != id) continue;
    if (slot.origin == Origin::Spawned) {
      spawned.push_back(world.id({index}));
      continue;
    }
    if (forgetAllWrites(world, index)) written.push_back(world.id({index}));
    if (std::exchange(slot.reparented, false)) touched.push_back(slot.def);
  }
  for (const NodeId node : written) placer.refill(node.slot);
  placer.sync(std::move(touched));
  for (const NodeId node : spawned) {
    if (world.find(node)) destroySlot(world, node.slot, false);
  }
  scene.lastNumber = {};
  if (world.scenes.size() == 1) {
    for (ComponentPool& pool : world.components.pools) pool.allModified = false;
  }
  flushComponents(world);
}

}  // namespace diorama
