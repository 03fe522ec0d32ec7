/// Finds the values that code has put in components and that a file could not give back.
#pragma once

#include "world/state.hpp"

namespace diorama {

struct UnsavableField {
  NodeId node;
  const FieldInfo* field = nullptr;
  /// Names the node, the field, the cause and the way out.
  std::string message;
};

/// Those of a slot and its parts, for a file of this version. Transient fields, and fields that code left
/// alone, are never among them.
std::vector<UnsavableField> unsavableFields(WorldState& world, SlotIndex slot, int version);

/// A `bad-value` warning for each field of a type that is unsavable on some node, naming the first such node.
void warnOfUnsavableFields(const World& world, Diagnostics& out);

}  // namespace diorama
