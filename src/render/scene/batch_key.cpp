#include "render/scene/batch_key.hpp"

#include <bit>

namespace diorama::render {

std::array<const Texture*, kMapCount> mapsOf(const Material& material) {
  return {&material.colorMap, &material.metalRoughnessMap, &material.normalMap, &material.occlusionMap,
          &material.emissiveMap};
}

bool hasRichVertices(const Geometry& geometry) {
  const Geometry& unposed = geometry.unposed();
  return !geometry.tangents.empty() || !unposed.uvs[1].empty() || !unposed.colors.empty();
}

ShadingKey ShadingKey::of(const Geometry& geometry, const Material& material) {
  const auto bitsIf = [](bool matters, float value) {
    return matters ? std::bit_cast<std::uint32_t>(value) : 0;
  };
  const Topology topology = geometry.unposed().topology;
  ShadingKey key{.alphaMode = material.alphaMode,
                 .topology = topology,
                 .unlit = material.unlit || (topology != Topology::Triangles && geometry.normals.empty()),
                 .doubleSided = material.doubleSided,
                 .richVertices = hasRichVertices(geometry),
                 .factors = {bitsIf(material.alphaMode == AlphaMode::Mask, material.alphaCutoff),
                             bitsIf(material.normalMap.image != nullptr, material.normalScale),
                             bitsIf(material.occlusionMap.image != nullptr, material.occlusionStrength)}};
  const auto maps = mapsOf(material);
  for (int slot = 0; slot < kMapCount; ++slot) {
    const Texture& map = *maps[slot];
    if (!map.image) continue;
    key.maps[slot] = {ContentKey::of(*map.image), map.sampler, map.uvSet,
                      std::bit_cast<std::array<std::uint32_t, 6>>(map.uvTransform)};
  }
  return key;
}

}  // namespace diorama::render
