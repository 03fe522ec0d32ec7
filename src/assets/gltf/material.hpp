#pragma once

#include <diorama/mesh.hpp>
#include <functional>
#include <memory>

#include "assets/gltf/file.hpp"

namespace diorama {

/// Gives the pixels for an index into the file's images, or null.
using ImageLookup = std::function<std::shared_ptr<const Image>(std::size_t)>;

/// A missing `material` gives glTF's default one. A slot whose image is null is left unused, and a texture's
/// `uvSet` is the number that the file gives.
Material readGltfMaterial(const GltfFile& file, const Json& material, const ImageLookup& images,
                          GltfNotes& notes);

}  // namespace diorama
