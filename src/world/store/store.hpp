/// All that a world stores.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/load_arena.hpp"
#include "world/store/component_store.hpp"
#include "world/store/slot_table.hpp"
#include "world/store/spawned_keys.hpp"

namespace diorama {

class SpatialIndex;
struct DefinitionCache;

struct SceneState {
  SceneId id;
  std::shared_ptr<PlacedFile> placed;
  /// The parent of the top-level nodes.
  SlotIndex root = 0;
  /// The file's nodes that were removed at run time.
  std::unordered_set<DefId> dropped;
  SpawnedKeys spawned;
  /// The last N of `entity-N` and `instance-N`.
  std::array<std::uint64_t, 2> lastNumber{};
  /// The definitions that World::spawnPrefab has made, by path.
  std::unordered_map<std::string, std::shared_ptr<PlacedFile>> prefabDefinitions;
  /// The last few definitions of a single node that World::spawn was given, newest last. Spawning one of them
  /// again shares it.
  std::vector<std::shared_ptr<PlacedFile>> recentDefinitions;
};

/// Gives another key to each spawned node whose key one of these nodes of the scene's file now has.
void yieldSpawnedKeys(WorldState& world, SceneState& scene, std::span<const DefId> touched);

struct WorldStore {
  SlotTable slots;
  ComponentStore components;
  std::vector<SceneState> scenes;
  std::uint32_t lastScene = 0;
  /// An upper limit on the number of nodes: it counts removed parts.
  std::size_t nodeBudgetUsed = 0;

  /// The slots of the instances of each prefab and model.
  std::unordered_map<const SourceFile*, std::vector<SlotIndex>> slotsUsing;
  /// The files that slots stopped using since the last sync.
  std::unordered_set<SourceFile*> abandoned;
  /// The spawned and generated definitions, oldest first. Some have expired.
  std::vector<std::weak_ptr<PlacedFile>> codeDefinitions;

  /// Answers of the `with…` queries, good while WorldState::structureVersion is `queriedVersion`.
  std::map<std::string, std::vector<NodeId>, std::less<>> queries;
  std::uint64_t queriedVersion = 0;
  std::shared_ptr<DefinitionCache> definitions;
  /// Set while a scene is being placed, for its instances.
  std::shared_ptr<LoadArena> loading;
  /// Made by the first pick or cull.
  std::shared_ptr<SpatialIndex> spatial;
  std::once_flag spatialMade;

  /// The default id means the first scene. Null when there is no such scene.
  SceneState* scene(SceneId id) {
    const auto found = id ? std::ranges::find(scenes, id, &SceneState::id) : scenes.begin();
    return found == scenes.end() ? nullptr : &*found;
  }
  SceneState& sceneOf(SlotIndex slot) { return *scene(slots.placed(slot).scene); }
  /// Whether the world may take this many more nodes.
  bool hasRoomFor(std::size_t nodes) const { return nodeBudgetUsed + nodes <= kMaxNodes + scenes.size(); }
};

}  // namespace diorama
