// What a save or an edit asks the world about its nodes, and tells it afterwards.
#include <algorithm>
#include <iterator>

#include "document/format/field_path.hpp"
#include "world/addresses.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/placer.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

/// The nodes that code removed, without those that went with their parents, in the order of their ids.
std::vector<DefId> topmostDropped(const PlacedFile& placed) {
  std::vector<DefId> defs;
  for (const DefId def : placed.dropped) {
    if (!placed.dropped.contains((*placed.file->document)[def].parent) || isMovedByOverride(placed, def))
      defs.push_back(def);
  }
  std::ranges::sort(defs);
  return defs;
}

std::vector<NodeId> spawnedUnderGenerated(const WorldState& world, SceneId scene) {
  std::vector<NodeId> nodes;
  for (SlotIndex slot = 1; slot < world.slots.size(); ++slot) {
    if (!world.isNode(slot)) continue;
    const PlacedFile& placed = world.slots.placed(slot);
    if (placed.origin == Origin::Spawned && placed.scene == scene &&
        world.slots.placed(world.slots.heads[slot].parent).origin == Origin::Generated)
      nodes.push_back(world.id({slot}));
  }
  return nodes;
}

}  // namespace

SlotOrigin originOf(WorldState& world, SlotIndex slot) {
  const SlotTable& slots = world.slots;
  const PlacedFile& placed = slots.placed(slot);
  const bool isRoot = placed.level == PlacedFile::kRootLevel;
  SourceFile* const file = isRoot ? world.fileOf(placed.scene) : placed.file;
  return {.scene = placed.scene,
          .origin = placed.level > 0 ? Origin::Part : placed.origin,
          .file = file,
          .def = isRoot ? rootNodeOf(*file->document) : slots[slot].def,
          .isRoot = isRoot,
          .parent = slots.heads[slot].parent,
          .parentPart = slots.parentPart(slot),
          .reparented = slots.heads[slot].reparented,
          .mesh = slots.extra(slot) != nullptr ? slots.extra(slot)->mesh : nullptr};
}

const std::unordered_set<DefId>& droppedNodes(const WorldState& world, SceneId scene) {
  return world.store->scene(scene)->placed->dropped;
}

std::vector<std::string> droppedFromBases(const WorldState& world, SceneId id) {
  const SceneState& scene = *world.store->scene(id);
  std::vector<std::string> addresses;
  for (std::size_t level = 1; level < scene.levels.size(); ++level) {
    const PlacedFile& base = *scene.levels[level];
    for (const DefId def : topmostDropped(base)) addresses.push_back(addressInStack(scene, base, def));
  }
  return addresses;
}

std::vector<std::string> droppedAddresses(const WorldState& world, SceneId id) {
  const SceneState& scene = *world.store->scene(id);
  std::vector<std::string> addresses = droppedFromBases(world, id);
  for (const DefId def : topmostDropped(*scene.placed))
    addresses.push_back(addressInStack(scene, *scene.placed, def));
  return addresses;
}

void noteSave(WorldState& world, SceneId id, bool holdsArguments) {
  SceneState& scene = *world.store->scene(id);
  scene.savedWithoutRemovals = !scene.removedOutput.empty();
  scene.savedWithoutArguments = !holdsArguments && scene.args != scene.openedArgs;
  scene.unsavedSpawns = spawnedUnderGenerated(world, scene.id);
  if (scene.savedWithoutRemovals || scene.savedWithoutArguments || !scene.unsavedSpawns.empty())
    ++world.structureVersion;
}

bool isRootDropped(const WorldState& world, SceneId scene) { return world.store->scene(scene)->rootDropped; }

void forgetSceneArguments(WorldState& world, SceneId id) {
  SceneState& scene = *world.store->scene(id);
  scene.args = scene.openedArgs = {};
}

NodeId nodeEvenIfRemoved(const WorldState& world, SceneId scene, std::string_view address) {
  const NodeRef node = findInStack(world, *world.store->scene(scene), 0, address);
  return node ? world.id(node) : NodeId{};
}

void forgetDroppedFromBases(WorldState& world, SceneId id) {
  for (const std::shared_ptr<PlacedFile>& level : world.store->scene(id)->levels) {
    if (level->level > 0) level->dropped.clear();
  }
}

std::vector<RemovedNode> removedBaseNodes(WorldState& world, NodeRef parent) {
  std::vector<RemovedNode> removed;
  SceneState& scene = world.store->sceneOf(parent.slot);
  for (const std::shared_ptr<PlacedFile>& level : scene.levels) {
    std::vector<DefId> defs;
    for (const auto& entry : level->routes.byNode) {
      const bool isNode = entry.first != kFileDef && entry.first != level->file->document->root();
      if (isNode && isRemovedByOverride(world, scene, *level, entry.first) &&
          Placer(world, scene, level).parentFor(entry.first) == parent)
        defs.push_back(entry.first);
    }
    std::ranges::sort(defs);
    for (const DefId def : defs) {
      RemovedNode& node = removed.emplace_back(
          RemovedNode{addressInStack(scene, *level, def), std::string((*level->file->document)[def].key)});
      for (const RoutedOverride& override : level->routes.to(def)) {
        if (override.address.empty() && (override.fields->set & Fields::kRemoved) != 0)
          node.by = override.layer;
      }
    }
  }
  return removed;
}

Value givenSceneArguments(WorldState& world, SceneId id) {
  const SceneState& scene = *world.store->scene(id);
  return evaluateValue(world, {scene.root}, scene.args);
}

const std::optional<CameraBlock>& cameraBlockOf(const WorldState& world, SceneId scene) {
  return world.store->scene(scene)->settingsInForce().camera;
}

bool isSpawnedKey(const WorldState& world, SceneId scene, const std::string& key) {
  return world.store->scene(scene)->spawned.find(world.slots, key) != 0;
}

NodeId nodeOf(WorldState& world, SceneId id, DefId def) {
  const SceneState* scene = world.store->scene(id);
  if (scene != nullptr && def == scene->placed->file->document->root())
    return scene->rootNode != 0 ? world.id({scene->rootNode}) : NodeId{};
  if (scene == nullptr || def == kFileDef || def >= scene->placed->slotOf.size()) return {};
  const SlotIndex slot = scene->placed->slotOf[def];
  return slot != 0 ? world.id({slot}) : NodeId{};
}

std::vector<HeldField> holdTransientFields(WorldState& world, SlotIndex slot) {
  std::vector<HeldField> held;
  forEachLink(world, slot, [&](const ComponentLink& link) {
    const ComponentPool& pool = world.components.pools[link.type];
    const ComponentEntry& entry = pool.entries[link.entry];
    const ComponentType& type = *pool.type;
    if (type.transient) {
      Value writes = runTimeWrites(world, slot, link.part);
      mergeValue(writes, nestedIn(FieldPath{"components", type.name}, Value::Object{}));
      storeRunTimeWrites(world, slot, link.part, std::move(writes));
    }
    for (const FieldInfo& field : type.fields) {
      if (!type.transient && !field.options.transient) continue;
      held.push_back({entry.node, "components." + type.name + "." + field.name, field.get(entry.data)});
    }
  });
  return held;
}

void adoptNode(WorldState& world, NodeId node, DefId def) {
  SlotTable& slots = world.slots;
  SceneState& scene = world.store->sceneOf(node.slot);
  scene.spawned.erase(slots, node.slot);
  slots.redefine(node.slot, scene.placed, def);
  slots.heads[node.slot].reparented = false;
}

}  // namespace diorama
