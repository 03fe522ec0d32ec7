/// The one tree that slots and parts make together.
#pragma once

#include <functional>
#include <vector>

#include "world/store/store.hpp"

namespace diorama {

/// Whether the node is, or is below, a part that stands under another parent than its template gives it.
inline bool isAway(const WorldState& world, NodeRef node) {
  return (world.flagsOf(node) & Flags::kDetached) != 0;
}
/// The parent of a part of an instance that has anchors.
NodeRef parentOfAnchored(const WorldState& world, NodeRef part);

/// A top-level node's parent is its scene's root, whose own is null.
inline NodeRef parentOf(const WorldState& world, NodeRef node) {
  const SlotTable& slots = world.slots;
  if (node.isPart()) {
    const Instance& instance = *slots.instance(node.slot);
    return instance.anchors ? parentOfAnchored(world, node)
                            : NodeRef{node.slot, instance.source().info[node.part].parent};
  }
  const SlotIndex parent = slots.heads[node.slot].parent;
  // Between two steps of a sync the part may be gone.
  return {parent, std::max(slots.partIndex(parent, slots.parentPart(node.slot)), kInstanceItself)};
}

/// The id of a slot's parent, alive or not; null at the top level.
inline NodeId parentIdOf(const WorldState& world, SlotIndex slot) {
  const SlotIndex parent = world.slots.heads[slot].parent;
  const SlotHead& head = world.slots.heads[parent];
  return head.isNode ? NodeId{parent, head.generation, world.slots.parentPart(slot)} : NodeId{};
}

void appendChildren(const WorldState& world, NodeRef node, std::vector<NodeRef>& out);
bool isAtOrBelow(const WorldState& world, NodeRef node, NodeRef ancestor);

enum class Walk : std::uint8_t {
  All,
  /// It may pass over the parts that have no tags, components, light, camera or factory.
  Notable
};

/// Depth first in definition order, from a node, a scene's root (which is not visited) or, with a null
/// one, every scene.
void walkNodes(const WorldState& world, NodeRef root, Walk walk, const std::function<void(NodeRef)>& visit);

}  // namespace diorama
