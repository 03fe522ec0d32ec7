/// Run-time writes, for the world's own use.
#pragma once

#include "world/state.hpp"

namespace diorama {

/// Sets some fields of a component, and adds it if the node lacks it. Null takes it off.
Result<> writeComponent(WorldState& world, NodeRef node, const std::string& name, const Value& values);

}  // namespace diorama
