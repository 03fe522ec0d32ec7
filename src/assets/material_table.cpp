#include "assets/material_table.hpp"

#include <algorithm>
#include <glm/exponential.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <limits>

namespace diorama {
namespace {

template <class T>
std::span<float> numbersIn(T& value) {
  if constexpr (std::is_same_v<T, float>) {
    return {&value, 1};
  } else {
    return {glm::value_ptr(value), sizeof(T) / sizeof(float)};
  }
}

template <auto Member>
std::span<float> factorIn(Material& material) {
  return numbersIn(material.*Member);
}
template <auto Member>
std::span<float> factorInFile(Material& material) {
  return numbersIn(material.inFile.*Member);
}

/// Large enough for any real value, and small enough that a shader's products of a few stay finite.
constexpr float kHuge = 1e9F;

constexpr auto kMaterialFactors = std::to_array<MaterialFactor>({
    {"pbrMetallicRoughness/baseColorFactor", factorIn<&Material::color>},
    {"pbrMetallicRoughness/metallicFactor", factorIn<&Material::metalness>},
    {"pbrMetallicRoughness/roughnessFactor", factorIn<&Material::roughness>},
    {"normalTexture/scale", factorIn<&Material::normalScale>, -kHuge, kHuge},
    {"occlusionTexture/strength", factorIn<&Material::occlusionStrength>},
    {"emissiveFactor", factorInFile<&Material::InFile::emissiveFactor>},
    {"alphaCutoff", factorIn<&Material::alphaCutoff>, 0, kHuge},
    {"extensions/KHR_materials_emissive_strength/emissiveStrength",
     factorInFile<&Material::InFile::emissiveStrength>, 0, kHuge},
    {"extensions/KHR_materials_transmission/transmissionFactor", factorIn<&Material::transmission>},
    {"extensions/KHR_materials_ior/ior", factorIn<&Material::ior>, 0, kHuge},
    {"extensions/KHR_materials_volume/thicknessFactor", factorIn<&Material::thickness>, 0, kHuge},
    {"extensions/KHR_materials_volume/attenuationDistance", factorIn<&Material::attenuationDistance>,
     1 / kHuge, kInfinity},
    {"extensions/KHR_materials_volume/attenuationColor", factorIn<&Material::attenuationColor>},
    {"extensions/KHR_materials_specular/specularFactor", factorIn<&Material::specular>},
    {"extensions/KHR_materials_specular/specularColorFactor", factorIn<&Material::specularColor>, 0, kHuge},
    {"extensions/KHR_materials_clearcoat/clearcoatFactor", factorIn<&Material::clearcoat>},
    {"extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor", factorIn<&Material::clearcoatRoughness>},
    {"extensions/KHR_materials_clearcoat/clearcoatNormalTexture/scale",
     factorIn<&Material::clearcoatNormalScale>, -kHuge, kHuge},
    {"extensions/KHR_materials_sheen/sheenColorFactor", factorIn<&Material::sheenColor>},
    {"extensions/KHR_materials_sheen/sheenRoughnessFactor", factorIn<&Material::sheenRoughness>},
});

}  // namespace

void MaterialFactor::assign(Material& material, std::span<const float> value) const {
  const std::span<float> numbers = in(material);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = value[i] > least ? std::min(value[i], most) : least;
  material.emissive = material.inFile.emissiveFactor * material.inFile.emissiveStrength;
}

Vec4 MaterialFactor::of(const Material& material) const {
  Vec4 value(0);
  // `in` only points at the numbers.
  std::ranges::copy(in(const_cast<Material&>(material)), glm::value_ptr(value));
  return value;
}

std::size_t MaterialFactor::width() const {
  static Material sample;
  return in(sample).size();
}

std::span<const MaterialFactor> materialFactors() { return kMaterialFactors; }

Material gltfDefaultMaterial() { return {.roughness = 1, .metalness = 1}; }

bool hasLayers(const Material& m) {
  return m.transmission > 0 || m.clearcoat > 0 || m.sheenColor != Vec3(0) || m.ior != 1.5F ||
         m.specular != 1 || m.specularColor != Vec3(1) || m.specularMap.image || m.specularColorMap.image ||
         m.glossinessMap.image;
}

LayerFactors layerFactorsOf(const Material& m) {
  // An index of 0 stands for an infinite one.
  const float bending = m.ior == 0 ? 0 : 1 / std::max(m.ior, 1.F);
  const float reflected = (1 - bending) / (1 + bending);
  const Vec3 absorption = glm::log2(glm::max(m.attenuationColor, 1e-6F)) / m.attenuationDistance;
  return {Vec4(m.specularColor * reflected * reflected, m.specular), Vec4(m.sheenColor, m.sheenRoughness),
          Vec4(m.clearcoat, m.clearcoatRoughness, m.clearcoatNormalScale, 0),
          Vec4(m.transmission, m.thickness, bending, 0), Vec4(absorption, 0)};
}

}  // namespace diorama
