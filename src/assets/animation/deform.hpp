/// Skins and morph targets, applied to vertices.
#pragma once

#include <diorama/mesh.hpp>
#include <memory>
#include <span>

namespace diorama {

/// The mesh with these morph weights, and then skinned. `joints` lead from the mesh's space in the bind pose
/// to its space now; there is one for each joint that the mesh names, or none for no skinning. What changes
/// has Geometry::rest set, and Mesh::weights holds the weights. Large meshes are done on all cores.
std::shared_ptr<const Mesh> deformed(const Mesh& mesh, std::span<const Affine> joints,
                                     std::span<const float> weights);

/// A deformed mesh as an ordinary one, for a pose that will last: it can batch by value and be simplified.
std::shared_ptr<const Mesh> frozen(const Mesh& posed);

}  // namespace diorama
