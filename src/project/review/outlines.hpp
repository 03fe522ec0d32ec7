/// Lines that show the shapes of nodes which are not drawn.
#pragma once

#include <diorama/world.hpp>
#include <span>
#include <vector>

namespace diorama {

/// Adds the edges of each node's own mesh, or a cross for a node that has neither a mesh nor children. Meshes
/// with very many edges get a box, and so do all of them once there are very many lines.
void addOutlines(const World& world, std::span<const NodeId> nodes, Vec3 color,
                 std::vector<MarkerLine>& lines);

}  // namespace diorama
