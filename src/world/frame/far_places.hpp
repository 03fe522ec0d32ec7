/// World positions in doubles. A world without far places never comes here.
#pragma once

#include <span>

#include "core/exact.hpp"
#include "world/frame/place.hpp"
#include "world/store/slot_table.hpp"

namespace diorama {

/// A point of a node's space in the world, from the local transforms at and above the node alone.
DVec3 climbToWorld(const WorldState& world, NodeRef node, DVec3 point = DVec3(0));
/// The node's axes in the world, in the same way; see exactAxesOf.
glm::dmat3 exactWorldAxes(const WorldState& world, NodeRef node);
/// Whether the node or one above it is far from its parent. The product of their float matrices may then be
/// off by metres, even near the origin.
bool hasFarLocalAbove(const WorldState& world, NodeRef node);

/// Works out the positions of slots that were just placed in floats again: it corrects SlotTable::worlds, and
/// fills SlotTable::farWorlds, which must have room. Slots with nothing far above them keep their bits.
void refinePlaces(WorldState& world, std::span<const SlotRange> ranges);

/// The slot's world matrix, measured from a point of the world.
inline Affine slotMatrixFrom(const SlotTable& slots, DVec3 origin, SlotIndex slot) {
  return origin == DVec3(0) ? slots.worlds[slot]
                            : withPosition(slots.worlds[slot], slots.exactPlace(slot) - origin);
}

}  // namespace diorama
