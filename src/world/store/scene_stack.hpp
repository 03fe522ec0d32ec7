/// An open scene as a stack of files: its own, and below it each base if it is a variant.
///
/// The nodes of every file in the stack get slots, so a layer costs what its level does. What the files above
/// say of a node reaches it as routed overrides. All the roots together make one slot, `__root`.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "compose/composed_node.hpp"
#include "world/store/store.hpp"

namespace diorama {

/// The nodes of each file that must be placed again.
using TouchedNodes = std::unordered_map<const SourceFile*, std::vector<DefId>>;

/// What reaches the nodes of `placed`: its own choices, and then all that the variant above says of its base.
Routes routesOf(Library& library, const Arguments& arguments, const PlacedFile& placed,
                const PlacedFile* variant);

/// Gives a scene that has only its `root` slot all its nodes.
void buildScene(WorldState& world, SceneState& scene);
/// Makes the scene's slots match its files and its arguments again. `refilled` are slots to compose again
/// though their definitions are unchanged. Returns whether any address may now lead elsewhere.
bool syncScene(WorldState& world, SceneState& scene, const TouchedNodes& touched,
               std::span<const SlotIndex> refilled = {});

/// Composes one slot again, and places the nodes that its files add under the parts that it has now.
void refillKeepingPlace(WorldState& world, SlotIndex slot);

/// A node of a file that has slots.
NodeSite siteOf(const SceneState& scene, const PlacedFile& placed, DefId def);
/// Where the slot's parts come from. For `__root` it is the root of the last file in the stack.
NodeSite siteOfSlot(const WorldState& world, SlotIndex slot);
/// The slot as its files make it. `site` is `siteOfSlot`, with any further overrides.
ComposedNode composeSlot(WorldState& world, SlotIndex slot, const NodeSite& site);

/// Whether an override from outside the node's file leaves it out, or gives it a `parent`.
bool isRemovedByOverride(WorldState& world, const SceneState& scene, const PlacedFile& placed, DefId def);
bool isMovedByOverride(const PlacedFile& placed, DefId def);

/// A node or a part by its address from one file of the stack. A part may be a removed one. Null if the
/// address names nothing, or a node that has no slot: `isLeftOut`, if given, tells which.
NodeRef findInStack(const WorldState& world, const SceneState& scene, std::size_t level,
                    std::string_view address, std::string* why = nullptr, bool* isLeftOut = nullptr);
/// The address of a node of one of the scene's files.
std::string addressInStack(const SceneState& scene, const PlacedFile& placed, DefId def);
/// The node, of its files or spawned, that a scene's address names; null for a removed part.
NodeRef findInScene(const WorldState& world, const SceneState& scene, std::string_view address,
                    std::string* why = nullptr);

}  // namespace diorama
