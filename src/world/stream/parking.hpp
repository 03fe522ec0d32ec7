/// Keeps what code has changed in a cell's nodes while they are away, and writes it to them again.
#pragma once

#include <functional>
#include <vector>

#include "world/store/store.hpp"

namespace diorama {

/// Takes the run-time changes out of those nodes of a slot for which `goes` holds.
std::vector<ParkedNode> takeChanges(WorldState& world, SlotIndex slot,
                                    const std::function<bool(NodeRef)>& goes);
/// Those of a node's typed components alone. They stay in the node.
ParkedNode componentChangesOf(WorldState& world, NodeRef node);
/// Leaves in it only the components that the node has lost since. Returns whether there are any.
bool keepLostComponents(WorldState& world, NodeId node, ParkedNode& parked);

/// Writes back all that is parked under a slot, and has a node again.
void restoreChanges(World& owner, NodeId slot);

}  // namespace diorama
