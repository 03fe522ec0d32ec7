#pragma once

#include <diorama/mesh.hpp>
#include <memory>
#include <string>
#include <vector>

#include "assets/content_pool.hpp"
#include "assets/gltf/file.hpp"

namespace diorama {

struct GltfMesh {
  /// Null if it has nothing to draw.
  std::shared_ptr<const Mesh> plain;
  /// As ModelNode::variantMeshes.
  std::vector<std::shared_ptr<const Mesh>> variants;
};

/// Returns one entry for each mesh of the file, which is empty unless the mesh is `wanted`. Geometry and
/// images are decoded in parallel, and each image file's path is added to `used`.
std::vector<GltfMesh> readGltfMeshes(const GltfFile& file, const std::vector<bool>& wanted,
                                     std::size_t variants, ContentPool& pool, std::vector<std::string>& used,
                                     GltfNotes& notes);

}  // namespace diorama
