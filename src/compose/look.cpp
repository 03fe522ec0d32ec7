#include "compose/look.hpp"

#include <glm/gtc/type_ptr.hpp>

#include "assets/material_table.hpp"

namespace diorama {
namespace {

const RarePaint::Keys* ownKeysOf(const Look& look, std::size_t primitive) {
  if (!look.rare) return nullptr;
  const auto found = look.rare->ofPrimitive.find(primitive);
  return found != look.rare->ofPrimitive.end() ? &found->second : nullptr;
}

/// A map multiplies its factor, so one that a scene adds would show little or nothing with the usual factors.
void paintMaps(Material& material, std::span<const TextureImage> maps) {
  for (const TextureImage& map : maps) {
    Texture& texture = material.*kMaterialMaps[static_cast<std::size_t>(map.slot)].member;
    if (map.slot == TextureSlot::MetalRoughness && !texture.image)
      material.roughness = material.metalness = 1;
    if (map.slot == TextureSlot::MetalRoughness) material.glossinessMap = {};
    if (map.slot == TextureSlot::Emissive && material.emissive == Vec3(0)) material.emissive = Vec3(1);
    texture = Texture{map.image};
  }
}

void paintValues(Material& material, const MaterialFields& paint) {
  using F = MaterialFields;
  const auto has = [&](unsigned bit) { return (paint.set & bit) != 0; };
  if (has(F::kColor)) material.color = Vec4(srgbToLinear(paint.color), material.color.a);
  if (has(F::kEmissive)) material.emissive = srgbToLinear(paint.emissive);
  if (has(F::kRoughness)) material.roughness = paint.roughness;
  if (has(F::kMetalness)) material.metalness = paint.metalness;
  if (has(F::kUnlit)) material.unlit = paint.unlit;
  if (has(F::kDoubleSided)) material.doubleSided = paint.doubleSided;
  if (has(F::kTransmission)) material.transmission = paint.transmission;
  if (has(F::kIor)) material.ior = paint.ior;
  if (has(F::kClearcoat)) material.clearcoat = paint.clearcoat;
  if (has(F::kOpacity)) {
    material.color.a = paint.opacity;
    if (paint.opacity < 1) material.alphaMode = AlphaMode::Blend;
  }
  if (!has(F::kUvScale | F::kUvOffset)) return;
  for (const MaterialMap& map : kMaterialMaps) {
    Texture& texture = material.*map.member;
    for (int row = 0; row < 2 && texture.image; ++row)
      texture.uvTransform[row] =
          texture.uvTransform[row] * paint.uvScale[row] + Vec3(0, 0, paint.uvOffset[row]);
  }
}

}  // namespace

const MaterialFields& Look::paintOf(std::size_t primitive) const {
  const RarePaint::Keys* const own = ownKeysOf(*this, primitive);
  return own != nullptr ? own->values : paint;
}

bool Look::paintsOver(std::size_t primitive, std::size_t factor) const {
  using F = MaterialFields;
  Material any;
  const std::map<const float*, unsigned> keys{{&any.color.x, F::kColor | F::kOpacity},
                                              {&any.inFile.emissiveFactor.x, F::kEmissive},
                                              {&any.inFile.emissiveStrength, F::kEmissive},
                                              {&any.roughness, F::kRoughness},
                                              {&any.metalness, F::kMetalness},
                                              {&any.transmission, F::kTransmission},
                                              {&any.ior, F::kIor},
                                              {&any.clearcoat, F::kClearcoat}};
  const auto found = keys.find(materialFactors()[factor].in(any).data());
  return found != keys.end() && (paintOf(primitive).set & found->second) != 0;
}

Material Look::material(std::size_t primitive) const {
  Material material = mesh->primitives[primitive].material;
  if (pose && pose->factors) {
    const int index = material.inFile.index;
    for (auto at = pose->factors->lower_bound({index, 0}); at != pose->factors->lower_bound({index + 1, 0});
         ++at)
      materialFactors()[at->first.factor].assign(material, {glm::value_ptr(at->second), 4});
  }
  if (const RarePaint::Keys* const own = ownKeysOf(*this, primitive); rare)
    paintMaps(material, own != nullptr ? own->maps : rare->maps);
  paintValues(material, paintOf(primitive));
  return material;
}

}  // namespace diorama
