#include "project/export/material_writer.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>

#include "assets/gltf/codes.hpp"
#include "assets/image/image_codecs.hpp"

namespace diorama {
namespace {

Value samplerJson(const Sampler& sampler) {
  const auto wrap = [](Wrap mode) {
    return mode == Wrap::Clamp ? kGltfClamp : mode == Wrap::Mirror ? kGltfMirror : kGltfRepeat;
  };
  return Value::Object{{"magFilter", gltfFilterCode(sampler.magnify, Mipmaps::None)},
                       {"minFilter", gltfFilterCode(sampler.minify, sampler.mipmaps)},
                       {"wrapS", wrap(sampler.wrapU)},
                       {"wrapT", wrap(sampler.wrapV)}};
}

Value uvTransformJson(const std::array<Vec3, 2>& rows) {
  const auto& [u, v] = rows;
  const float width = std::hypot(u.x, v.x);
  const float rotation = width > 0 ? std::atan2(0 - v.x, u.x) : std::atan2(u.y, v.y);
  const float height = std::sin(rotation) * u.y + std::cos(rotation) * v.y;
  return Value::Object{
      {"offset", Value::Array{u.z, v.z}}, {"rotation", rotation}, {"scale", Value::Array{width, height}}};
}

}  // namespace

std::optional<std::size_t> MaterialWriter::image(const std::shared_ptr<const Image>& image) {
  const auto [entry, added] = images_.try_emplace(image);
  if (!added) return entry->second;
  if (const Result<std::string> bytes = image->encoded.empty() ? encodePng(*image) : image->encoded) {
    const Value json = Value::Object{{"bufferView", glb_.view(*bytes)}, {"mimeType", imageMediaType(*bytes)}};
    entry->second = glb_.add("images", json.text());
  }
  return entry->second;
}

Value* MaterialWriter::setTexture(Value& holder, std::string_view slot, const Texture& texture) {
  const std::optional<std::size_t> source = texture.image ? image(texture.image) : std::nullopt;
  if (!source) return nullptr;
  const Value pair =
      Value::Object{{"source", *source}, {"sampler", glb_.share("samplers", samplerJson(texture.sampler))}};
  Value& json = holder.set(slot, Value::Object{{"index", glb_.share("textures", pair)}});
  if (texture.uvSet != 0) json.set("texCoord", texture.uvSet);
  if (texture.uvTransform != Texture{}.uvTransform) {
    glb_.useExtension("KHR_texture_transform");
    json.set("extensions", Value::Object{{"KHR_texture_transform", uvTransformJson(texture.uvTransform)}});
  }
  return &json;
}

std::size_t MaterialWriter::write(const Material& material) {
  Value json = Value::Object{};
  if (!material.name.empty()) json.set("name", material.name);
  const Vec4 color = glm::clamp(material.color, 0.F, 1.F);
  Value pbr = Value::Object{{"baseColorFactor", numberList({glm::value_ptr(color), 4})},
                            {"metallicFactor", std::clamp(material.metalness, 0.F, 1.F)},
                            {"roughnessFactor", std::clamp(material.roughness, 0.F, 1.F)}};
  setTexture(pbr, "baseColorTexture", material.colorMap);
  setTexture(pbr, "metallicRoughnessTexture", material.metalRoughnessMap);
  json.set("pbrMetallicRoughness", std::move(pbr));
  if (Value* slot = setTexture(json, "normalTexture", material.normalMap))
    slot->set("scale", material.normalScale);
  if (Value* slot = setTexture(json, "occlusionTexture", material.occlusionMap))
    slot->set("strength", material.occlusionStrength);
  setTexture(json, "emissiveTexture", material.emissiveMap);

  Value extensions;
  const float strength = std::max({1.F, material.emissive.x, material.emissive.y, material.emissive.z});
  if (material.emissive != Vec3(0))
    json.set("emissiveFactor", glm::clamp(material.emissive / strength, 0.F, 1.F));
  // The two extensions may not stand together.
  if (material.unlit) {
    extensions.set("KHR_materials_unlit", Value::Object{});
  } else if (strength > 1) {
    extensions.set("KHR_materials_emissive_strength", Value::Object{{"emissiveStrength", strength}});
  }
  for (const auto& [name, extension] : extensions.members()) glb_.useExtension(name);
  if (extensions.isObject()) json.set("extensions", std::move(extensions));

  if (material.alphaMode != AlphaMode::Opaque)
    json.set("alphaMode", material.alphaMode == AlphaMode::Mask ? "MASK" : "BLEND");
  if (material.alphaMode == AlphaMode::Mask) json.set("alphaCutoff", material.alphaCutoff);
  if (material.doubleSided) json.set("doubleSided", true);
  return glb_.share("materials", json);
}

}  // namespace diorama
