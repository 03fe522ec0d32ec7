/// What the other layers must know of the cells that are not loaded.
#pragma once

#include <diorama/subscription.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "world/state.hpp"

namespace diorama {

/// Whether the world has a cell, or has had one.
bool mayHaveCells(const WorldState& world);
/// Whether a scene's address names nothing only because a cell is not loaded.
bool leadsIntoUnloadedCell(const WorldState& world, SceneId scene, std::string_view address);
/// The same for a `$ref` of a node.
bool refersIntoUnloadedCell(WorldState& world, NodeRef holder, const Value& form);

/// What code has changed in a node that is away, or in a reference to one.
struct UnloadedWrites {
  /// The node that is in the world and stands for it.
  NodeId near;
  /// The slot that it is or belongs to. If that went with the cell it is 0, and its definition is given.
  SlotIndex slot = 0;
  const SourceFile* file = nullptr;
  DefId def = kNoDef;
  /// The address of that slot or definition in the scene.
  std::string address;
  /// The node's address in that; "" for the slot itself.
  std::string part;
  /// As NodeWrites::fields, but a reference to a node that is away is a `$ref`.
  Value fields;
  /// The components as its files give them; may be null.
  std::shared_ptr<const RareFields> source;
};
/// Later entries win. `addressOf` says how the saved text names a slot, or "" if it cannot.
std::vector<UnloadedWrites> unloadedWrites(WorldState& world, SceneId scene,
                                           const std::function<std::string(SlotIndex)>& addressOf);
/// Call it once the scene's file holds them. What is transient stays.
void forgetSavedUnloadedWrites(WorldState& world, SceneId scene);
/// Forgets all of them.
void forgetUnloadedWrites(WorldState& world, SceneId scene);

/// Call it after a scene has closed, before the library forgets its files.
void forgetClosedCells(WorldState& world);

/// Why cells have failed, and the run-time changes that were lost with them.
void appendCellProblems(const WorldState& world, Diagnostics& out);
/// Calls back after each cell that comes, before any hook of its components.
Subscription onCellArrival(WorldState& world, std::function<void()> callback);
/// Makes a point stand for the view, or with nothing the world's camera again.
void setEditViewer(World& world, std::optional<DVec3> position);
/// Drops the pins and viewers that code has made.
void forgetPinsAndViewers(World& world);

}  // namespace diorama
