/// What the files say of a node, as values.
#pragma once

#include "compose/address/address.hpp"
#include "document/format/field_path.hpp"
#include "world/state.hpp"

namespace diorama {

/// The fields that a layer holds. `path` receives the way to them from the layer's node.
Value valueOfLayer(const Layer& layer, FieldPath* path = nullptr);

/// The index of the node's own definition among its layers. Those before it are its prefab's root. It is the
/// count of them for a node that has none, as a model's part does not.
std::size_t ownLayerIn(std::span<const Layer> layers);
/// Whether this field of a prefab's root says what the prefab is made from, and is no field of its instances.
bool staysWithRoot(std::string_view field);

/// A reference reads as null once its target is removed, and as a node again once that is back.
void noteReferences(const WorldState& world, const Value& value);

/// The node's layers merged, as written but for the built-in fields that they compute. It has no run-time
/// writes, and no `children` or `overrides`.
Value fileDefinition(WorldState& world, NodeRef node);

/// One top-level field of World::definition, other than the transform, the switches and the components. A
/// node's text is read for it at most once.
Value writtenField(WorldState& world, NodeRef node, const std::string& key);

/// Whether the node is a mesh, a model or a part of one.
bool hasMaterial(const WorldState& world, NodeRef node);

/// The values of the node's `material`, as its first primitive is drawn.
MaterialFields drawnMaterial(const NodeView& state);

/// Sets those of the transform and the switches that `bits` names in an object of node fields.
void putLiveFields(Value& fields, const Transform& local, DVec3 position, std::uint16_t on,
                   std::uint16_t bits);

}  // namespace diorama
