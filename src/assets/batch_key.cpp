#include "assets/batch_key.hpp"

#include <bit>
#include <string>
#include <type_traits>

#include "assets/content_pool.hpp"

namespace diorama {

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

ContentHash ShadingKey::digest(bool mirrored) const {
  std::string bytes;
  const auto append = [&]<class... T>(const T&... values) {
    static_assert((std::has_unique_object_representations_v<T> && ...), "padding has no fixed value");
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
  };
  // With structured bindings, a member that is added to the key but not here fails to compile.
  const auto& [alpha, shape, isUnlit, isDoubleSided, isRich, numbers, textures] = *this;
  append(mirrored, alpha, shape, isUnlit, isDoubleSided, isRich, numbers);
  for (const auto& [image, sampler, uvSet, transform] : textures)
    append(image.hash, sampler, uvSet, transform);
  return hashOf(bytes);
}

}  // namespace diorama
