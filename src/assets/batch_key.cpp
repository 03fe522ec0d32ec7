#include "assets/batch_key.hpp"

#include <bit>
#include <string>
#include <type_traits>

#include "assets/content_pool.hpp"

namespace diorama {

namespace {

bool hasRichVertices(const Geometry& geometry) {
  const Geometry& unposed = geometry.unposed();
  return !geometry.tangents.empty() || !unposed.uvs[1].empty() || !unposed.colors.empty();
}

}  // namespace

VertexLayout vertexLayoutOf(const Geometry& geometry) {
  const Geometry& unposed = geometry.unposed();
  if (!unposed.joints.empty() || !unposed.moreUvs[0].empty() || !unposed.moreUvs[1].empty())
    return VertexLayout::Full;
  return hasRichVertices(geometry) ? VertexLayout::Rich : VertexLayout::Plain;
}

ShadingKey ShadingKey::of(const Geometry& geometry, const Material& material, bool skinned) {
  const auto bitsIf = [](bool matters, float value) {
    return matters ? std::bit_cast<std::uint32_t>(value) : 0;
  };
  const Topology topology = geometry.unposed().topology;
  ShadingKey key{.alphaMode = material.alphaMode,
                 .topology = topology,
                 .unlit = material.unlit || (topology != Topology::Triangles && geometry.normals.empty()),
                 .doubleSided = material.doubleSided,
                 .layout = vertexLayoutOf(geometry),
                 .richVertices = hasRichVertices(geometry),
                 .skinned = skinned,
                 .factors = {bitsIf(material.alphaMode == AlphaMode::Mask, material.alphaCutoff),
                             bitsIf(material.normalMap.image != nullptr, material.normalScale),
                             bitsIf(material.occlusionMap.image != nullptr, material.occlusionStrength)}};
  key.transmits = !key.unlit && material.transmission > 0;
  if (!key.unlit && hasLayers(material)) {
    const auto bits =
        std::bit_cast<std::array<std::uint32_t, sizeof(LayerFactors) / 4>>(layerFactorsOf(material));
    key.layers.assign(bits.begin(), bits.end());
  }
  for (std::uint8_t slot = 0; slot < kMapCount; ++slot) {
    const Texture& map = material.*kMaterialMaps[slot].member;
    if (!map.image) continue;
    key.maps.push_back({slot, ContentKey::of(*map.image), map.sampler, map.uvSet,
                        std::bit_cast<std::array<std::uint32_t, 6>>(map.uvTransform)});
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
  const auto& [alpha, shape, isUnlit, isDoubleSided, vertices, isRich, isSkinned, isGlass, numbers,
               layerNumbers, textures] = *this;
  append(mirrored, alpha, shape, isUnlit, isDoubleSided, vertices, isRich, isSkinned, isGlass, numbers,
         layerNumbers.size());
  for (const std::uint32_t number : layerNumbers) append(number);
  for (const auto& [slot, image, sampler, uvSet, transform] : textures)
    append(slot, image.hash, sampler, uvSet, transform);
  return hashOf(bytes);
}

}  // namespace diorama
