/// A walk through all the cells of a world, which holds a few at a time.
#pragma once

#include <diorama/world.hpp>
#include <functional>
#include <span>

namespace diorama {

/// Calls `visit` with some cells that have loaded or failed, until it has had each, nested ones too. Those
/// around them are loaded as well. The view is no viewer meanwhile.
void tourCells(World& world, const std::function<void(std::span<const NodeId>)>& visit);

}  // namespace diorama
