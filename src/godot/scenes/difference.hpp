/// The least that must be written for a node to have certain fields.
#pragma once

#include <diorama/value.hpp>
#include <string>

namespace diorama::godot {

/// The override that turns the fields `base` into `wanted`.
Value overrideFor(const Value& wanted, const Value& base);

/// The fields of a new node, without those of its source that have their defaults.
Value withoutDefaults(Value fields);

/// The fields as people write them: the source, the transform, and then the rest.
Value inUsualOrder(Value fields);

/// Lays an override over fields.
void layOver(Value& fields, const Value& change);

/// Puts `prefix` before the address of each reference.
void prefixReferences(Value& fields, const std::string& prefix);

}  // namespace diorama::godot
