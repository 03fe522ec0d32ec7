/// Keeps a world in step with its documents, and tells what run-time writes have changed.
#pragma once

#include <span>
#include <unordered_set>

#include "compose/address/address.hpp"
#include "world/state.hpp"

namespace diorama {

/// Makes the world match these files again, after splices, undo, Document::assign or Library::reread.
/// Untouched nodes keep their ids, run-time writes stay, and the cost is that of what changed.
void syncFiles(WorldState& world, std::span<SourceFile* const> changed);
/// Reads an image, a model's buffer or a material file again, and updates all that uses it.
void syncAsset(WorldState& world, const std::string& path);

/// The scenes' files, the spawned and generated definitions, and all that they use; each once.
std::vector<SourceFile*> filesInUse(WorldState& world);

/// The prefabs and models that have an instance in a slot.
std::vector<const SourceFile*> instancedFiles(const WorldState& world);

/// Where a slot comes from and where it stands.
struct SlotOrigin {
  SceneId scene;
  /// Never Part.
  Origin origin = Origin::File;
  /// Its definition. A spawned or generated node's is in a scratch file.
  SourceFile* file = nullptr;
  DefId def = kNoDef;
  /// The parent. At the top level it is the scene's root, whose `def` is kFileDef.
  SlotIndex parent = 0;
  PartId parentPart = 0;
  /// Whether code gave it that parent.
  bool reparented = false;
  /// The mesh that code gave it, or null.
  std::shared_ptr<const Mesh> mesh;
};
SlotOrigin originOf(WorldState& world, SlotIndex slot);
/// The nodes of an open scene's file that code removed.
const std::unordered_set<DefId>& droppedNodes(const WorldState& world, SceneId scene);
/// Whether a node that code spawned in an open scene has this key.
bool isSpawnedKey(const WorldState& world, SceneId scene, const std::string& key);

/// The node that a definition of a scene's file stands for; null when it is not in the world.
NodeId nodeOf(WorldState& world, SceneId scene, DefId def);
/// The files' layers for a node, innermost first. A spawned node's are in a scratch file.
std::vector<Layer> layersOf(WorldState& world, NodeRef node);

/// How run-time writes have made one node differ from what its files say.
struct NodeWrites {
  NodeId node;
  /// As an override: only what differs, with `"removed": true` for a removed part (whose id is no longer
  /// alive), null for a component taken off, nodes for references, and paths as the world reads them
  /// (joined to their folder). Transient components and fields are left out.
  Value fields;
};

/// The writes to a slot and its parts, in definition order.
std::vector<NodeWrites> writesOf(WorldState& world, SlotIndex slot);
/// The slots of a scene that were spawned or reparented, or may have writes; parents first, siblings in
/// order. Generated ones are left out. `droppedNodes` has the nodes that were removed.
std::vector<SlotIndex> writtenSlots(WorldState& world, SceneId scene);

/// Forgets the writes to each field, or with an empty path to all the node's fields, so that the files decide
/// again. The path {"parent"} forgets a reparenting. A node may be a removed part. Each instance is composed
/// again only once, however many of its parts are listed.
void dropWrites(WorldState& world, const std::vector<std::pair<NodeId, FieldPath>>& fields);
/// A dotted field of a node, and its value.
struct HeldField {
  NodeId node;
  std::string name;
  Value value;
};
/// What is transient in a spawned definition has no place in a scene's text. Called before `adoptNode`, this
/// keeps the slot's transient components as run-time writes, and returns the fields to set again afterwards.
std::vector<HeldField> holdTransientFields(WorldState& world, SlotIndex slot);
/// Makes a spawned node the one that a new definition in its scene's file stands for, keeping its id.
/// Call it between the splice and syncFiles.
void adoptNode(WorldState& world, NodeId node, DefId def);
/// Drops every run-time change to a scene: writes, spawns, removals and reparenting. Every component
/// is made anew. Generated nodes stay where their hosts do.
void revertScene(WorldState& world, SceneId scene);

}  // namespace diorama
