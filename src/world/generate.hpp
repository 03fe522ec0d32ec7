/// What generators, factories and script hosts need of a world.
#pragma once

#include "world/state.hpp"

namespace diorama {

/// Replaces the host's output of one type. `definitions` is a list of nodes, each with an optional
/// `name`, whose `children` are such lists too, and whose paths start beside `basePath`. In place of a
/// source a node may have `"lines": {"points": [[x, y, z], …], "closed": false}`, an unlit line through
/// those points. A failure leaves the old output. Returns the top-level nodes.
Result<std::vector<NodeId>> setGenerated(WorldState& world, NodeId host, std::string_view type,
                                         const Value& definitions, const std::string& basePath);
void clearGenerated(WorldState& world, NodeId host, std::string_view type);

/// For the top of a generator's output, its type; else "".
std::string_view generatorOf(const WorldState& world, SlotIndex slot);

/// World::spawn with paths that start beside `basePath`; `children` may be lists, and `name` is a key
/// that is made unique.
Result<NodeId> spawnFrom(WorldState& world, const Value& definition, NodeId parent, SceneId scene,
                         const std::string& basePath);

/// A `make` node's call: `fn`, a factory's name or a Lua file joined to its folder, and `args`, with
/// nodes for references and each `$expr` computed. Null for another node.
Value makeCall(WorldState& world, NodeId node);

struct ScriptUse {
  std::string type;
  /// Joined to its folder.
  std::string path;
  Location where;
  /// The format version of the file that names it.
  int version = 1;
};

/// The `scripts` of the open scenes and of all that they use, outermost first.
std::vector<ScriptUse> scriptsInUse(WorldState& world);

}  // namespace diorama
