/// All that a world stores.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/load_arena.hpp"
#include "world/store/cell_store.hpp"
#include "world/store/component_store.hpp"
#include "world/store/moves.hpp"
#include "world/store/slot_table.hpp"
#include "world/store/spawned_keys.hpp"

namespace diorama {

class SpatialIndex;
class Streamer;
struct DefinitionCache;

struct SceneState {
  SceneId id;
  /// Its own file, and that file followed by its bases.
  std::shared_ptr<PlacedFile> placed;
  std::vector<std::shared_ptr<PlacedFile>> levels;
  /// The slot above all its nodes, which is no node itself.
  SlotIndex root = 0;
  /// The node `__root`, if its files have one and code has not removed it; else 0.
  SlotIndex rootNode = 0;
  bool rootDropped = false;
  /// The arguments that it was opened with, those with what code has set since, and all the values in force.
  Value openedArgs;
  Value args;
  SharedArguments arguments = noArguments();
  /// The `env` and `camera` of a variant, with what it inherits; else null.
  std::shared_ptr<const FileFields> settings;
  /// The generated nodes that code removed: each one's host, and the address that it had. No save keeps that.
  std::map<NodeId, std::string> removedOutput;
  /// Whether the scene has been saved since the first of them was removed.
  bool savedWithoutRemovals = false;
  /// Whether the last save left out arguments that code gave the scene.
  bool savedWithoutArguments = false;
  /// The spawned nodes that the last save left out, since they stand under generated ones.
  std::vector<NodeId> unsavedSpawns;
  /// The parts that code removed and that their instance lacks with its present arguments: by the instance,
  /// their addresses in it.
  std::map<NodeId, std::set<std::string>> absentRemovals;
  SpawnedKeys spawned;
  /// The last N of `entity-N` and `instance-N`.
  std::array<std::uint64_t, 2> lastNumber{};
  /// The definitions that World::spawnPrefab has made, by path.
  std::unordered_map<std::string, std::shared_ptr<PlacedFile>> prefabDefinitions;
  /// The last few definitions of a single node that World::spawn was given, newest last. Spawning one of them
  /// again shares it.
  std::vector<std::shared_ptr<PlacedFile>> recentDefinitions;

  /// The parent of the nodes at the top level of its files.
  SlotIndex top() const { return rootNode != 0 ? rootNode : root; }
  const FileFields& settingsInForce() const { return settings ? *settings : placed->file->document->file(); }
};

/// Gives another key to each spawned node whose key one of these nodes of one of the scene's files now has.
void yieldSpawnedKeys(WorldState& world, SceneState& scene, const Document& document,
                      std::span<const DefId> touched);

struct WorldStore {
  SlotTable slots;
  ComponentStore components;
  std::vector<SceneState> scenes;
  std::uint32_t lastScene = 0;
  /// The files that stay open, with their unsaved edits, even while no scene uses them.
  std::vector<SourceFile*> pinned;
  NodeId chosenCamera;
  /// An upper limit on the number of nodes: it counts removed parts.
  std::size_t nodeBudgetUsed = 0;

  /// The slots of the instances of each prefab and model.
  std::unordered_map<const SourceFile*, std::vector<SlotIndex>> slotsUsing;
  /// The files that a slot uses by an argument or an override, so that no path in its own files leads to
  /// them.
  std::map<SlotIndex, std::vector<SourceFile*>> computedUses;
  PartPairs partPairs;
  Moves moves;
  CellStore cells;
  /// True while the world takes arguments from code, or a cell in or out. Unlike an edit, that overrules no
  /// run-time write.
  bool takingArguments = false;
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
  /// Made on first use. It is last, so that its threads end first.
  std::shared_ptr<Streamer> streamer;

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
