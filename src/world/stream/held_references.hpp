/// The references that code has put into components, kept by address while either end is unloaded.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "world/store/store.hpp"

namespace diorama {

/// Takes on what code has written to such fields since. Call it before any cell comes or goes, and before a
/// save.
void followWritesToReferences(WorldState& world);
/// Holds those that lead to or from a node which is about to go with a cell.
void holdReferences(WorldState& world, NodeId cell, const std::function<bool(NodeId)>& goes);
/// Gives each field the nodes that are there again, and forgets the references that wait for nothing more.
void restoreReferences(WorldState& world);

/// Whether code has written the field since it was held. That is unknown, and false, while its node is away.
bool isOverwritten(WorldState& world, const HeldReference& held);
/// The held value, with what `replace` gives for each of its targets.
Value withTargets(const HeldReference& held, const std::function<Value(const Bookmark&)>& replace);

}  // namespace diorama
