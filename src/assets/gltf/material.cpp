#include "assets/gltf/material.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>

#include "assets/gltf/codes.hpp"

namespace diorama {
namespace {

Wrap gltfWrap(const Json& code) {
  const std::size_t value = code.size(kGltfRepeat);
  return value == kGltfClamp ? Wrap::Clamp : value == kGltfMirror ? Wrap::Mirror : Wrap::Repeat;
}

Sampler gltfSampler(const Json& json) {
  Sampler sampler{gltfWrap(json["wrapS"]), gltfWrap(json["wrapT"])};
  if (json["magFilter"].size(0) == gltfFilterCode(Filter::Nearest, Mipmaps::None))
    sampler.magnify = Filter::Nearest;
  const std::size_t minify = json["minFilter"].size(0);
  for (const Filter filter : {Filter::Nearest, Filter::Linear}) {
    for (const Mipmaps mipmaps : {Mipmaps::None, Mipmaps::Nearest, Mipmaps::Linear}) {
      if (minify != gltfFilterCode(filter, mipmaps)) continue;
      sampler.minify = filter;
      sampler.mipmaps = mipmaps;
    }
  }
  return sampler;
}

std::array<Vec3, 2> gltfUvTransform(const Json& json) {
  Vec2 offset(0);
  Vec2 scale(1);
  json["offset"].numbers({glm::value_ptr(offset), 2});
  json["scale"].numbers({glm::value_ptr(scale), 2});
  const float sine = std::sin(json["rotation"].number(0));
  const float cosine = std::cos(json["rotation"].number(0));
  return {Vec3(cosine * scale.x, sine * scale.y, offset.x),
          Vec3(0 - sine * scale.x, cosine * scale.y, offset.y)};
}

Texture gltfTexture(const GltfFile& file, const Json& slot, const ImageLookup& images) {
  if (!slot) return {};
  const Json json = slot["index"].in(file.textures);
  const Json webp = json["extensions"]["EXT_texture_webp"]["source"];
  const Json source = webp ? webp : json["source"];
  const std::size_t uvSet = uvSetOf(slot);
  if (!source || uvSet > 1) return {};
  Texture texture{images(source.index(file.images.size()))};
  if (!texture.image) return {};
  if (json["sampler"]) texture.sampler = gltfSampler(json["sampler"].in(file.samplers));
  texture.uvSet = static_cast<std::uint8_t>(uvSet);
  texture.uvTransform = gltfUvTransform(slot["extensions"]["KHR_texture_transform"]);
  return texture;
}

float unitFactor(const Json& json) { return std::clamp(json.number(1), 0.F, 1.F); }

}  // namespace

std::size_t uvSetOf(const Json& slot) {
  return slot["extensions"]["KHR_texture_transform"]["texCoord"].size(slot["texCoord"].size(0));
}

Material readGltfMaterial(const GltfFile& file, const Json& json, const ImageLookup& images) {
  const auto texture = [&](const Json& slot) { return gltfTexture(file, slot, images); };
  const Json extensions = json["extensions"];
  const Json pbr = json["pbrMetallicRoughness"];
  Material material;
  material.name = json["name"].string("");
  if (const Json old = extensions["KHR_materials_pbrSpecularGlossiness"]; old && !pbr) {
    // glTF's defaults would make it bare white metal; its diffuse part is the nearest plain material.
    old["diffuseFactor"].numbers({glm::value_ptr(material.color), 4});
    material.colorMap = texture(old["diffuseTexture"]);
  } else {
    pbr["baseColorFactor"].numbers({glm::value_ptr(material.color), 4});
    material.metalness = unitFactor(pbr["metallicFactor"]);
    material.roughness = unitFactor(pbr["roughnessFactor"]);
    material.colorMap = texture(pbr["baseColorTexture"]);
    material.metalRoughnessMap = texture(pbr["metallicRoughnessTexture"]);
  }
  material.color = glm::clamp(material.color, 0.F, 1.F);
  material.normalMap = texture(json["normalTexture"]);
  material.normalScale = json["normalTexture"]["scale"].number(1);
  material.occlusionMap = texture(json["occlusionTexture"]);
  material.occlusionStrength = unitFactor(json["occlusionTexture"]["strength"]);
  material.emissiveMap = texture(json["emissiveTexture"]);
  json["emissiveFactor"].numbers({glm::value_ptr(material.emissive), 3});
  material.emissive =
      glm::clamp(material.emissive, 0.F, 1.F) *
      std::max(0.F, extensions["KHR_materials_emissive_strength"]["emissiveStrength"].number(1));
  // The factor is only a multiplier for the map: without the map's pixels the whole surface would glow.
  if (json["emissiveTexture"] && !material.emissiveMap.image) material.emissive = Vec3(0);
  const std::string_view alpha = json["alphaMode"].string("OPAQUE");
  material.alphaMode = alpha == "MASK"    ? AlphaMode::Mask
                       : alpha == "BLEND" ? AlphaMode::Blend
                                          : AlphaMode::Opaque;
  material.alphaCutoff = std::max(0.F, json["alphaCutoff"].number(0.5F));
  material.doubleSided = json["doubleSided"].flag();
  material.unlit = static_cast<bool>(extensions["KHR_materials_unlit"]);
  return material;
}

}  // namespace diorama
