/// From addresses and scoped values (see compose/overrides/composed_values.hpp) to live nodes.
#pragma once

#include "world/state.hpp"

namespace diorama {

/// What a `$ref` among the node's composed fields leads to; null when it names nothing.
NodeId resolveReference(WorldState& world, NodeRef node, const Value& form);

/// The value as code sees it: references are nodes or null, each `$expr` is computed and each `$asset`
/// is joined to its folder. What each `$ref` led to is appended to `targets`.
Value evaluateValue(WorldState& world, NodeRef node, const Value& scoped,
                    std::vector<NodeId>* targets = nullptr);
/// The value as it was written, but for its references, which are nodes or null.
Value writtenValue(WorldState& world, NodeRef node, const Value& scoped);

std::string addressOf(const WorldState& world, NodeRef node);
/// The value with each node in it turned into a `$ref`, or into null if it is gone.
Value addressedValue(const WorldState& world, const Value& value);

}  // namespace diorama
