/// Finding a node again after its cell has gone and come back.
#pragma once

#include <string_view>
#include <vector>

#include "world/store/store.hpp"

namespace diorama {

Bookmark bookmarkOf(const WorldState& world, NodeRef node);
/// For the node that a `$ref` of `holder` names, whether or not it is there.
Bookmark bookmarkOfReference(const WorldState& world, NodeRef holder, const Value& form);
/// The slot that the node is, or is a part of; 0 while that is gone.
SlotIndex slotOf(const WorldState& world, const Bookmark& mark);
/// The node, even a removed part; null while it is gone.
NodeRef follow(const WorldState& world, const Bookmark& mark);
/// The unloaded cell with which the node would come back; null if there is none.
NodeId cellHolding(const WorldState& world, const Bookmark& mark);

/// The cells that exist now, loaded or not, and whose parts a scene's address leads into or below.
std::vector<NodeId> cellsAlong(const WorldState& world, const SceneState& scene, std::string_view address);

}  // namespace diorama
