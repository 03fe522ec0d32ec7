/// Run-time writes, for the world's own use.
#pragma once

#include "world/state.hpp"

namespace diorama {

/// The error for a write to a `light`, `camera` or the like of a node that has none.
Failure hasNone(const WorldState& world, NodeRef node, std::string_view what);

/// `write` is an override with no transform or switches.
Result<> writeFields(WorldState& world, NodeRef node, const Value& write);

/// Sets some fields of a component, and adds it if the node lacks it. Null takes it off.
Result<> writeComponent(WorldState& world, NodeRef node, const std::string& name, const Value& values);

/// `bad-value` for a value that passes FieldInfo::check but not the C++ member, which clamps an integer that
/// it cannot hold and makes a huge number infinite. `at` receives the path from the component to that member.
Result<> checkMemberHolds(const ComponentType& type, const FieldInfo& field, const Value& value,
                          FieldPath* at = nullptr);

/// Sets the `visible` of a part as a clip does: it is no run-time write, and gives way to one.
void showPart(WorldState& world, NodeRef part, bool visible);

}  // namespace diorama
