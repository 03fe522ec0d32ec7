/// How the loaded cells take part in composing a slot.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "world/store/store.hpp"

namespace diorama {

/// The override that says that the cell at this address in a slot is loaded.
RoutedOverride cellLoad(std::string address);
/// Appends one for each loaded cell that the slot is, or has now among its parts.
void appendCellLoads(const WorldState& world, SlotIndex slot, std::vector<RoutedOverride>& overrides);
/// Call it before the slot is composed. An instance that an edit turns into a cell keeps its parts until it
/// is unloaded in the ordinary way.
void keepPartsOfNewCell(WorldState& world, SlotIndex slot, const NodeSite& site);
/// Call it after the slot has been composed, and before it is freed.
void noteCellsOf(WorldState& world, SlotIndex slot);
void forgetCellsOf(WorldState& world, SlotIndex slot);

/// Whether `test(holder, target)` holds for a node that code has given as an argument to the slot or a part.
bool anyNodeArgument(const WorldState& world, SlotIndex slot,
                     const std::function<bool(NodeId, NodeId)>& test);

inline bool isCell(const WorldState& world, NodeRef node) {
  return world.library.isCell(*world.slots.stateOf(node).fields);
}
inline bool isUnloadedCell(const WorldState& world, NodeRef node) {
  return isCell(world, node) && !world.store->cells.loaded.contains(world.slots.id(node));
}

}  // namespace diorama
