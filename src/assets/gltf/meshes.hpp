#pragma once

#include <diorama/mesh.hpp>
#include <memory>
#include <string>
#include <vector>

#include "assets/content_pool.hpp"
#include "assets/gltf/file.hpp"

namespace diorama {

/// Returns one entry for each mesh of the file: null unless it is `wanted` and has something to draw.
/// Geometry and images are decoded in parallel. Each image file's path is added to `used`, and one that
/// cannot be read adds to `notes`.
std::vector<std::shared_ptr<const Mesh>> readGltfMeshes(const GltfFile& file, const std::vector<bool>& wanted,
                                                        ContentPool& pool, std::vector<std::string>& used,
                                                        std::vector<GltfFault>& notes);

}  // namespace diorama
