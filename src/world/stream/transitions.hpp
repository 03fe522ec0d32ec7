/// Gives a cell its parts, and takes them away.
#pragma once

#include <memory>

#include "world/store/store.hpp"

namespace diorama {

/// Reads and composes whatever the library lacks. Returns false, and leaves the cell unloaded, if it gets no
/// template. Hooks may run.
bool takeCellIn(World& owner, NodeId cell);
/// Hooks may run, and if they entangle the cell it stays. No cell inside it may be loaded.
void putCellAway(World& owner, NodeId cell);

/// Whether some node has a place that could not be kept without the cell's parts: code has spawned or moved
/// it under one of them, or has moved one of them. So it is when code has given one of them as an argument,
/// or has given one of them a node as an argument.
bool isEntangled(const WorldState& world, NodeRef cell);
/// Whether the node is one of the cell's parts, or below one.
bool goesWith(const WorldState& world, NodeRef node, NodeRef cell);

}  // namespace diorama
