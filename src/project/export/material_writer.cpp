#include "project/export/material_writer.hpp"

#include <algorithm>
#include <cmath>
#include <diorama/image_file.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "assets/gltf/codes.hpp"
#include "assets/image/image_codecs.hpp"
#include "assets/material_table.hpp"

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

/// The place in a material's JSON that keys joined by `/` lead to. The objects on the way are made.
Value& placeInMaterial(Value& json, std::string_view path) {
  const std::string_view key = path.substr(0, path.find('/'));
  Value* const known = json.find(key);
  Value& inner = known != nullptr ? *known : json.set(key, Value::Object{});
  return key == path ? inner : placeInMaterial(inner, path.substr(key.size() + 1));
}

/// The textures must be there already, since a factor that belongs to one is left out without it.
void writeFactors(Value& json, const Material& material, std::span<const std::size_t> animated) {
  const Material defaults = gltfDefaultMaterial();
  for (const MaterialFactor& factor : materialFactors()) {
    const std::string_view path = factor.gltfPath;
    const Vec4 value = glm::clamp(factor.of(material), factor.least, factor.most);
    const bool matters = factor.of(material) != factor.of(defaults) || path.starts_with("pbr") ||
                         std::ranges::count(animated, &factor - materialFactors().data()) > 0;
    const std::string_view holder = path.substr(0, path.rfind('/'));
    const auto* map = std::ranges::find(kMaterialMaps, holder, &MaterialMap::gltfPath);
    if (!matters || !std::isfinite(value.x) ||
        (map != kMaterialMaps.end() && !(material.*map->member).image) ||
        (path == "alphaCutoff" && material.alphaMode != AlphaMode::Mask))
      continue;
    placeInMaterial(json, path) =
        factor.width() == 1 ? Value(value.x) : numberList({glm::value_ptr(value), factor.width()});
  }
}

}  // namespace

std::optional<std::size_t> MaterialWriter::image(const std::shared_ptr<const Image>& image) {
  const auto [entry, added] = images_.try_emplace(image);
  if (!added) return entry->second;
  if (const Result<std::string> bytes = encodeImageFile(*image)) {
    const Value json = Value::Object{{"bufferView", glb_.view(*bytes)}, {"mimeType", imageMediaType(*bytes)}};
    entry->second = glb_.add("images", json.text());
  }
  return entry->second;
}

std::shared_ptr<const Image> MaterialWriter::roughnessOf(const std::shared_ptr<const Image>& glossiness,
                                                         float factor) {
  std::shared_ptr<const Image>& known = roughnessMaps_[{glossiness, factor}];
  if (known) return known;
  Image map{glossiness->width, glossiness->height, std::vector<std::uint8_t>(glossiness->rgba.size(), 255)};
  for (std::size_t at = 0; at < map.rgba.size(); at += 4)
    map.rgba[at + 1] =
        static_cast<std::uint8_t>(std::lround(255 - factor * static_cast<float>(glossiness->rgba[at + 3])));
  return known = std::make_shared<const Image>(std::move(map));
}

Value MaterialWriter::textureJson(const Texture& texture) {
  const std::optional<std::size_t> source = texture.image ? image(texture.image) : std::nullopt;
  if (!source) return {};
  const Value pair =
      Value::Object{{"source", *source}, {"sampler", glb_.share("samplers", samplerJson(texture.sampler))}};
  Value json = Value::Object{{"index", glb_.share("textures", pair)}};
  if (texture.uvSet != 0) json.set("texCoord", texture.uvSet);
  if (texture.uvTransform != Texture{}.uvTransform) {
    glb_.useExtension("KHR_texture_transform");
    json.set("extensions", Value::Object{{"KHR_texture_transform", uvTransformJson(texture.uvTransform)}});
  }
  return json;
}

std::size_t MaterialWriter::write(Material material, std::span<const std::size_t> animated) {
  if (Material::InFile& glow = material.inFile;
      glow.emissiveFactor * glow.emissiveStrength != material.emissive) {
    glow.emissiveStrength = std::max({1.F, material.emissive.x, material.emissive.y, material.emissive.z});
    glow.emissiveFactor = material.emissive / glow.emissiveStrength;
  }
  if (material.glossinessMap.image) {
    material.metalRoughnessMap = material.glossinessMap;
    material.metalRoughnessMap.image =
        roughnessOf(material.glossinessMap.image, 1 - std::exchange(material.roughness, 1));
  }
  Value json = Value::Object{};
  if (!material.name.empty()) json.set("name", material.name);
  for (const MaterialMap& map : kMaterialMaps) {
    if (map.gltfPath.empty() || (material.unlit && map.gltfPath.starts_with("extensions"))) continue;
    Value texture = textureJson(material.*map.member);
    if (texture.isNull()) material.*map.member = {};
    if (!texture.isNull()) placeInMaterial(json, map.gltfPath) = std::move(texture);
  }
  writeFactors(json, material, animated);
  // No other extension may stand beside this one.
  if (material.unlit) json.set("extensions", Value::Object{{"KHR_materials_unlit", Value::Object{}}});
  for (const auto& [name, extension] : json["extensions"].members()) glb_.useExtension(name);
  // This keeps it from being shared with a material that only looks the same at rest.
  if (!animated.empty()) json.set("extras", Value::Object{{"animated", material.inFile.index}});

  if (material.alphaMode != AlphaMode::Opaque)
    json.set("alphaMode", material.alphaMode == AlphaMode::Mask ? "MASK" : "BLEND");
  if (material.alphaMode == AlphaMode::Mask) json.set("alphaCutoff", material.alphaCutoff);
  if (material.doubleSided) json.set("doubleSided", true);
  return glb_.share("materials", json);
}

}  // namespace diorama
