#pragma once

#include <diorama/mesh.hpp>
#include <functional>
#include <memory>

#include "assets/gltf/file.hpp"

namespace diorama {

/// Gives the pixels for an index into the file's images, or null.
using ImageLookup = std::function<std::shared_ptr<const Image>(std::size_t)>;

/// A missing `material` gives glTF's default one. A slot whose image is null is left unused.
Material readGltfMaterial(const GltfFile& file, const Json& material, const ImageLookup& images);

/// The UV set that a texture slot asks for, which may be an unsupported one.
std::size_t uvSetOf(const Json& slot);

}  // namespace diorama
