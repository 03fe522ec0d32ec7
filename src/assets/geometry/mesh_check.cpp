#include "assets/geometry/mesh_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "assets/material_table.hpp"

namespace diorama {
namespace {

/// Describes what is wrong with the geometry; null if it is valid.
const char* geometryFault(const Geometry& geometry) {
  const std::size_t count = geometry.positions.size();
  const auto fit = [&](const auto&... arrays) { return ((arrays.empty() || arrays.size() == count) && ...); };
  const auto targetFits = [&](const MorphTarget& t) { return fit(t.positions, t.normals, t.tangents); };
  if (const Geometry* rest = geometry.rest.get()) {
    const bool agrees = !rest->rest && rest->positions.size() == count &&
                        rest->normals.size() == geometry.normals.size() && fit(geometry.tangents);
    return agrees ? geometryFault(*rest) : "has a pose whose vertices are not those of its geometry at rest";
  }
  if (geometry.hash == ContentHash{}) return "has geometry that is not sealed; call seal on it";
  if (!fit(geometry.normals, geometry.tangents, geometry.uvs[0], geometry.uvs[1], geometry.moreUvs[0],
           geometry.moreUvs[1], geometry.colors, geometry.joints, geometry.weights) ||
      !std::ranges::all_of(geometry.targets, targetFits)) {
    return "has an attribute without one entry for each position";
  }
  if (geometry.topology == Topology::Triangles && geometry.normals.size() != count) {
    return "has triangles without normals";
  }
  if (geometry.indices.size() % (static_cast<std::size_t>(geometry.topology) + 1) != 0) {
    return "has indices that end within a line or a triangle";
  }
  const auto past = [&](std::uint32_t index) { return index >= count; };
  return std::ranges::any_of(geometry.indices, past) ? "has an index past its last position" : nullptr;
}

const char* materialFault(const Material& material) {
  for (const MaterialMap& map : kMaterialMaps) {
    const Texture* texture = &(material.*map.member);
    const Image* image = texture->image.get();
    if (image == nullptr) continue;
    if (image->width < 1 || image->height < 1 ||
        image->rgba.size() != std::size_t{4} * image->width * image->height) {
      return "has an image without four bytes for each pixel";
    }
    if (image->hash == ContentHash{}) return "has an image that is not sealed; call seal on it";
    if (texture->uvSet >= kUvSets) return "has a texture whose uvSet is above 3";
  }
  return nullptr;
}

}  // namespace

Result<> checkMesh(const Mesh& mesh) {
  for (std::size_t i = 0; i < mesh.primitives.size(); ++i) {
    const auto& [geometry, material] = mesh.primitives[i];
    const char* fault = geometry ? geometryFault(*geometry) : "has no geometry";
    if (fault == nullptr) fault = materialFault(material);
    if (fault != nullptr) return fail("bad-value", fmt::format("primitive {} of the mesh {}", i, fault));
    if (mesh.bounds.empty() && !geometry->bounds.empty()) {
      return fail("bad-value", "the mesh is not sealed; call seal on it");
    }
  }
  return {};
}

}  // namespace diorama
