#pragma once

#include <diorama/mesh.hpp>
#include <memory>
#include <optional>

#include "assets/gltf/file.hpp"

namespace diorama {

/// The geometry of a primitive, with only the vertices that it uses; null when it would draw nothing.
/// `normalMapUvs` is the UV set of its normal map, if it has one, for which tangents are derived.
std::shared_ptr<Geometry> readGltfGeometry(const GltfFile& file, const Json& primitive,
                                           std::optional<int> normalMapUvs);

}  // namespace diorama
