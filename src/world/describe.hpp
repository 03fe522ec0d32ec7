/// What the files say of a node, as values.
#pragma once

#include "world/state.hpp"

namespace diorama {

/// "material.color" as {"material", "color"}.
FieldPath splitField(std::string_view dotted);
/// Null when the path leads nowhere. A segment that meets an array is an index.
const Value* valueAt(const Value& root, std::span<const std::string> path);

/// The name and bit of each switch that a node may have.
inline constexpr std::array<std::pair<std::string_view, std::uint16_t>, 6> kSwitchNames{{
    {"visible", Fields::kVisible},
    {"active", Fields::kActive},
    {"castShadows", Fields::kCastShadows},
    {"receiveShadows", Fields::kReceiveShadows},
    {"autoBatch", Fields::kAutoBatch},
    {"locked", Fields::kLocked},
}};

/// The node's layers merged, as written, with no run-time writes and no `children` or `overrides`.
Value fileDefinition(WorldState& world, NodeRef node);

/// Sets those of the transform and the switches that `bits` names in an object of node fields.
void putLiveFields(Value& fields, const Transform& local, std::uint16_t on, std::uint16_t bits);

}  // namespace diorama
