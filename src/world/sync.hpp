/// Keeps a world in step with its documents, and tells what run-time writes have changed.
#pragma once

#include <span>

#include "compose/address.hpp"
#include "world/state.hpp"

namespace diorama {

/// Makes the world match these files again, after splices, undo, Document::assign or Library::reread.
/// Untouched nodes keep their ids, run-time writes stay, and the cost is that of what changed.
void syncFiles(WorldState& world, std::span<SourceFile* const> changed);
/// Reads an image, a model's buffer or a material file again, and updates all that uses it.
void syncAsset(WorldState& world, const std::string& path);

/// The scenes' files, the spawned and generated definitions, and all that they use; each once.
std::vector<SourceFile*> filesInUse(WorldState& world);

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
/// order. Generated ones are left out. SceneState::dropped has the nodes that were removed.
std::vector<SlotIndex> writtenSlots(WorldState& world, SceneId scene);

/// Forgets the writes to each field, or with an empty path to all the node's fields, so that the files decide
/// again. The path {"parent"} forgets a reparenting. A node may be a removed part. Each instance is composed
/// again only once, however many of its parts are listed.
void dropWrites(WorldState& world, const std::vector<std::pair<NodeId, FieldPath>>& fields);
/// Makes a spawned node the one that a new definition in its scene's file stands for, keeping its id.
/// Call it between the splice and syncFiles.
void adoptNode(WorldState& world, NodeId node, DefId def);
/// Drops every run-time change to a scene: writes, spawns, removals and reparenting. Every component
/// is made anew. Generated nodes stay where their hosts do.
void revertScene(WorldState& world, SceneId scene);

}  // namespace diorama
