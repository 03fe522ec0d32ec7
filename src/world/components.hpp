/// The objects of registered component types, for the layers that run code on them.
#pragma once

#include <functional>
#include <vector>

#include "world/state.hpp"

namespace diorama {

/// Takes up newly registered types, gives each changed node the objects that its fields ask for, and tells
/// the listeners.
void flushComponents(WorldState& world);

/// By ComponentType::id, the types that the world's objects have. They are the registry's at the last flush.
std::size_t componentTypeCount(const WorldState& world);
const ComponentType& componentTypeOf(const WorldState& world, std::uint32_t type);
/// Whether any field of the type may refer to a node.
bool mayHoldNodes(const WorldState& world, std::uint32_t type);

/// The type that a component's name stands for on one node; null where it is plain data.
const ComponentType* componentTypeOn(const WorldState& world, NodeId node, std::string_view name);
/// The same as `componentData`, with the object's number. Its `data` is null if there is none.
ComponentRef componentRef(WorldState& world, NodeId node, std::uint32_t type);
/// The node's object of this type, or null. Its references to removed nodes are made null first.
void* componentData(WorldState& world, NodeId node, std::uint32_t type);
/// Rises whenever a node is removed. While it stays the same, no reference needs to be made null.
const std::uint64_t& removalCount(const WorldState& world);
std::vector<ComponentRef> componentsOfType(const WorldState& world, std::uint32_t type);
/// Visits the objects of a slot and of its parts. The visitor must not change the world.
void forEachComponentIn(const WorldState& world, SlotIndex slot,
                        const std::function<void(const ComponentRef&)>& visit);
/// The ids of the types that one node has an object of.
std::vector<std::uint32_t> componentTypesOf(const WorldState& world, NodeId node);

/// Notes that code may have changed every component of a type, as an aspect's update does.
void touchComponents(WorldState& world, std::uint32_t type);
/// The same for one node's.
void touchComponent(WorldState& world, NodeId node, std::uint32_t type);
/// Whether code has changed a field of the node's component that a save would write.
bool hasChangedFields(WorldState& world, NodeId node, std::uint32_t type);
/// Whether a listener, such as a game, runs code for the components of this type.
bool hasHooks(const WorldState& world, const std::string& type);

}  // namespace diorama
