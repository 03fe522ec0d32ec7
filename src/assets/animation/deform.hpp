/// Skins and morph targets, applied to vertices.
#pragma once

#include <diorama/mesh.hpp>
#include <memory>
#include <span>

namespace diorama {

/// Applies morph weights and then skinning to a mesh. `joints` transform from the mesh's space in the bind
/// pose to its current space; give one for each joint that the mesh names, or none to skip skinning. Changed
/// geometry has Geometry::rest set, and Mesh::weights holds the weights. Large meshes are processed in
/// parallel.
std::shared_ptr<const Mesh> deformed(const Mesh& mesh, std::span<const Affine> joints,
                                     std::span<const float> weights);

/// Converts a deformed mesh to an ordinary one, for a pose that will last. It can then be batched and
/// simplified.
std::shared_ptr<const Mesh> frozen(const Mesh& posed);

}  // namespace diorama
