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

/// Gives an open scene the nodes of another file, or of its own file anew. The scene keeps its id and its
/// place among the others. `file` comes from Library::open, and `args` from `acceptedArguments`. The `pinned`
/// files stay open until the next such call, even though no scene uses them.
Result<> replaceScene(World& world, SceneId scene, SourceFile& file, const Value& args,
                      std::vector<SourceFile*> pinned);
/// The camera that World::setViewCamera chose; null if none.
NodeId chosenCamera(const WorldState& world);

/// The scenes' files, the spawned and generated definitions, and all that they use; each once.
std::vector<SourceFile*> filesInUse(WorldState& world);

/// The prefabs and models that have an instance in a slot, and the bases of the scenes.
std::vector<const SourceFile*> instancedFiles(const WorldState& world);

/// Where a slot comes from and where it stands.
struct SlotOrigin {
  SceneId scene;
  /// Part for a node of the scene's base.
  Origin origin = Origin::File;
  /// Its definition. A spawned or generated node's is in a scratch file. That of `__root` is kFileDef if the
  /// scene's own file writes no root.
  SourceFile* file = nullptr;
  DefId def = kNoDef;
  /// Whether it is `__root`.
  bool isRoot = false;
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
/// The addresses of those of its bases, and of both kinds, without the nodes that went with their parents.
std::vector<std::string> droppedFromBases(const WorldState& world, SceneId scene);
std::vector<std::string> droppedAddresses(const WorldState& world, SceneId scene);
/// Makes World::diagnostics say which of the run-time changes so far a save could not keep.
void noteSave(WorldState& world, SceneId scene, bool holdsArguments);
/// Whether code removed `__root`, and the whole scene with it.
bool isRootDropped(const WorldState& world, SceneId scene);
/// Call it once the scene's file has overrides that remove those of its bases.
void forgetDroppedFromBases(WorldState& world, SceneId scene);

/// A node of a scene's files that an override or a choice leaves out.
struct RemovedNode {
  std::string address;
  std::string name;
  Layer by{};
};
/// Those whose parent this would be.
std::vector<RemovedNode> removedBaseNodes(WorldState& world, NodeRef parent);

/// The arguments that an open scene was given, as World::sceneArguments spells them.
Value givenSceneArguments(WorldState& world, SceneId scene);
/// Call it once its root has those arguments.
void forgetSceneArguments(WorldState& world, SceneId scene);
/// The `camera` of an open scene, with what it inherits.
const std::optional<CameraBlock>& cameraBlockOf(const WorldState& world, SceneId scene);
/// Whether a node that code spawned in an open scene has this key.
bool isSpawnedKey(const WorldState& world, SceneId scene, const std::string& key);

/// The node that a definition of a scene's file stands for; null when it is not in the world.
NodeId nodeOf(WorldState& world, SceneId scene, DefId def);
/// The node or part of a scene's files that an address names, even a removed part; else null.
NodeId nodeEvenIfRemoved(const WorldState& world, SceneId scene, std::string_view address);
/// The files' layers for a node, innermost first. A spawned node's are in a scratch file.
std::vector<Layer> layersOf(WorldState& world, NodeRef node);

/// How run-time writes have made one node differ from what its files say.
struct NodeWrites {
  NodeId node;
  /// As an override: only what differs, with `"removed": true` for a removed part (whose id is no longer
  /// alive), null for a component taken off, nodes for references, and paths as the world reads them
  /// (joined to their folder). A part's `parent` is a node, or "__root" for the top level. Transient
  /// components and fields are left out.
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
