/// The maps and factors of a Material, for the code that treats them all alike: reading and writing glTF,
/// clips, batching and drawing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <diorama/mesh.hpp>
#include <span>
#include <string_view>

namespace diorama {

inline constexpr std::size_t kUvSets = 4;

struct MaterialMap {
  Texture Material::* member;
  /// Its place in a glTF material, as keys joined by `/`; "" if it has none of its own.
  std::string_view gltfPath;
  /// The macro that tells a shader that it has the map.
  std::string_view macro;
  bool isSrgb = false;
};

/// The first five are glTF's own, in the order of TextureSlot.
inline constexpr auto kMaterialMaps = std::to_array<MaterialMap>({
    {&Material::colorMap, "pbrMetallicRoughness/baseColorTexture", "COLOR_MAP", true},
    {&Material::metalRoughnessMap, "pbrMetallicRoughness/metallicRoughnessTexture", "METAL_ROUGHNESS_MAP"},
    {&Material::normalMap, "normalTexture", "NORMAL_MAP"},
    {&Material::occlusionMap, "occlusionTexture", "OCCLUSION_MAP"},
    {&Material::emissiveMap, "emissiveTexture", "EMISSIVE_MAP", true},
    {&Material::transmissionMap, "extensions/KHR_materials_transmission/transmissionTexture",
     "TRANSMISSION_MAP"},
    {&Material::thicknessMap, "extensions/KHR_materials_volume/thicknessTexture", "THICKNESS_MAP"},
    {&Material::specularMap, "extensions/KHR_materials_specular/specularTexture", "SPECULAR_MAP"},
    {&Material::specularColorMap, "extensions/KHR_materials_specular/specularColorTexture",
     "SPECULAR_COLOR_MAP", true},
    {&Material::clearcoatMap, "extensions/KHR_materials_clearcoat/clearcoatTexture", "COAT_MAP"},
    {&Material::clearcoatRoughnessMap, "extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture",
     "COAT_ROUGHNESS_MAP"},
    {&Material::clearcoatNormalMap, "extensions/KHR_materials_clearcoat/clearcoatNormalTexture",
     "COAT_NORMAL_MAP"},
    {&Material::sheenColorMap, "extensions/KHR_materials_sheen/sheenColorTexture", "SHEEN_COLOR_MAP", true},
    {&Material::sheenRoughnessMap, "extensions/KHR_materials_sheen/sheenRoughnessTexture",
     "SHEEN_ROUGHNESS_MAP"},
    {&Material::glossinessMap, "", "GLOSSINESS_MAP", true},
});
inline constexpr std::uint8_t kMapCount = kMaterialMaps.size();
inline constexpr std::uint8_t kPlainMapCount = 5;

/// A number or a colour of a Material.
struct MaterialFactor {
  /// Its place in a glTF material, as keys joined by `/`.
  std::string_view gltfPath;
  std::span<float> (*in)(Material& material);
  float least = 0;
  float most = 1;

  /// Sets it, within its range, and keeps Material::emissive the product of its two factors.
  void assign(Material& material, std::span<const float> value) const;
  /// Its numbers, and then zeros.
  Vec4 of(const Material& material) const;
  std::size_t width() const;
};

std::span<const MaterialFactor> materialFactors();

/// A Material with glTF's defaults, which are not those of a scene file.
Material gltfDefaultMaterial();

/// Whether it needs more than glTF's plain metal-roughness model.
bool hasLayers(const Material& material);

/// The factors of those layers, as the shaders read them.
struct LayerFactors {
  /// How much a non-metal reflects head-on, and in `w` the strength of all its reflections.
  Vec4 specular;
  /// The colour, and the roughness.
  Vec4 sheen;
  /// The strength, the roughness and the scale of the normal map.
  Vec4 clearcoat;
  /// The transmission, the thickness and the reciprocal of the index of refraction.
  Vec4 glass;
  /// The base 2 logarithm of the share of each colour that gets through one metre.
  Vec4 absorption;
};
LayerFactors layerFactorsOf(const Material& material);

}  // namespace diorama
