#include "assets/gltf/material.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>

#include "assets/gltf/codes.hpp"
#include "assets/material_table.hpp"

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

class MaterialReader {
 public:
  MaterialReader(const GltfFile& file, const Json& json, const ImageLookup& images, GltfNotes& notes)
      : file_(file), json_(json), images_(images), notes_(notes) {}

  Material read() {
    material_.name = notes_.nameOf(json_);
    for (const MaterialFactor& factor : materialFactors()) readFactor(factor);
    for (const MaterialMap& map : kMaterialMaps) {
      if (!map.gltfPath.empty()) material_.*map.member = texture(map.gltfPath);
    }
    notes_.attempt(kDefaultStands, [&] { readSpecularGlossiness(); });
    // The factor is only a multiplier for the map: without the map's pixels the whole surface would glow.
    if (json_["emissiveTexture"] && !material_.emissiveMap.image)
      material_.emissive = material_.inFile.emissiveFactor = Vec3(0);
    notes_.attempt(kDefaultStands, [&] {
      const std::string_view alpha = json_["alphaMode"].string("OPAQUE");
      if (alpha != "OPAQUE" && alpha != "MASK" && alpha != "BLEND")
        json_["alphaMode"].refuse("is not OPAQUE, MASK or BLEND");
      if (alpha != "OPAQUE") material_.alphaMode = alpha == "MASK" ? AlphaMode::Mask : AlphaMode::Blend;
    });
    notes_.attempt(kDefaultStands, [&] { material_.doubleSided = json_["doubleSided"].flag(); });
    notes_.attempt(kDefaultStands,
                   [&] { material_.unlit = static_cast<bool>(json_.at("extensions/KHR_materials_unlit")); });
    return std::move(material_);
  }

 private:
  static constexpr std::string_view kDefaultStands = "the default stands";

  void readFactor(const MaterialFactor& factor) {
    notes_.attempt(kDefaultStands, [&] {
      const Json given = json_.at(factor.gltfPath);
      if (!given) return;
      std::array<float, 4> value{};
      if (factor.width() == 1) value[0] = given.number();
      if (factor.width() > 1) given.numbers({value.data(), factor.width()});
      factor.assign(material_, value);
    });
  }

  /// With an index of refraction of 0, the specular colour is the reflectance itself, as in this older model.
  void readSpecularGlossiness() {
    const Json old = json_.at("extensions/KHR_materials_pbrSpecularGlossiness");
    if (!old) return;
    Vec4 diffuse(1);
    Vec3 specular(1);
    old["diffuseFactor"].numbers({glm::value_ptr(diffuse), 4});
    old["specularFactor"].numbers({glm::value_ptr(specular), 3});
    material_.roughness = 1 - std::clamp(old["glossinessFactor"].number(1), 0.F, 1.F);
    material_.color = glm::clamp(diffuse, 0.F, 1.F);
    material_.specularColor = glm::clamp(specular, 0.F, 1.F);
    material_.metalness = material_.ior = 0;
    material_.metalRoughnessMap = {};
    material_.colorMap = texture("extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture");
    material_.specularColorMap = material_.glossinessMap =
        texture("extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture");
  }

  Texture texture(std::string_view path) {
    Texture result;
    notes_.attempt("the material is drawn without that map", [&] {
      if (const Json slot = json_.at(path)) result = textureOfSlot(slot);
    });
    return result;
  }

  Texture textureOfSlot(const Json& slot) {
    const Json json = slot["index"].in(file_.textures);
    const Json webp = json.at("extensions/EXT_texture_webp/source");
    if (!webp && !json["source"] && json.at("extensions/KHR_texture_basisu")) {
      notes_.ignored.emplace(
          "KHR_texture_basisu, whose textures have no PNG or JPEG beside them "
          "(`gltf-transform ktxdecompress IN OUT` converts them)");
      return {};
    }
    Texture result{images_((webp ? webp : json["source"]).index(file_.images.size()))};
    notes_.attempt("the default sampler stands", [&] {
      if (json["sampler"]) result.sampler = gltfSampler(json["sampler"].in(file_.samplers));
    });
    const Json transform = slot.at("extensions/KHR_texture_transform");
    const Json uvSet = transform["texCoord"] ? transform["texCoord"] : slot["texCoord"];
    if (uvSet.size(0) > UINT8_MAX) uvSet.refuse("is above 255");
    result.uvSet = static_cast<std::uint8_t>(uvSet.size(0));
    result.uvTransform = gltfUvTransform(transform);
    return result.image ? result : Texture{};
  }

  const GltfFile& file_;
  Json json_;
  const ImageLookup& images_;
  GltfNotes& notes_;
  Material material_ = gltfDefaultMaterial();
};

}  // namespace

Material readGltfMaterial(const GltfFile& file, const Json& json, const ImageLookup& images,
                          GltfNotes& notes) {
  if (!json || json.isObject()) return MaterialReader(file, json, images, notes).read();
  notes.slip(json, "is not an object", "the default material is drawn");
  return gltfDefaultMaterial();
}

}  // namespace diorama
