#pragma once

#include <diorama/mesh.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "assets/gltf/file.hpp"

namespace diorama {

/// The texture coordinates that a primitive's materials use.
struct UvPlan {
  /// The numbers of the file's sets that become Geometry::moreUvs. Sets 0 and 1 keep their places.
  std::vector<std::size_t> moreSets;
  /// The set in the Geometry that its normal map uses, for which tangents are derived.
  std::optional<int> normalMapSet;
};

/// The geometry of a primitive, with only the vertices that it uses; null when it would draw nothing.
std::shared_ptr<Geometry> readGltfGeometry(const GltfFile& file, const Json& primitive, const UvPlan& uvs);

}  // namespace diorama
