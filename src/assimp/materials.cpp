#include "assimp/materials.hpp"

#include <cmath>
#include <glm/common.hpp>

#include "assimp/channels.hpp"

namespace diorama::model_import {
namespace {

/// What assimp gives a material that states no colour.
constexpr Vec3 kPlainGrey(0.6F);
constexpr float kMatte = 0.8F;

/// One of a material's texture slots.
struct Map {
  bool isNamed = false;
  SharedImage image;
  aiTextureType type = aiTextureType_NONE;
};

Value::Array shortList(std::initializer_list<float> numbers) {
  Value::Array list;
  for (const float number : numbers) list.emplace_back(shortNumber(number));
  return list;
}

int wrapCode(int mode) {
  constexpr int kClamp = 33071;
  constexpr int kMirror = 33648;
  constexpr int kRepeat = 10497;
  return mode == aiTextureMapMode_Clamp ? kClamp : mode == aiTextureMapMode_Mirror ? kMirror : kRepeat;
}

class MaterialConverter {
 public:
  MaterialConverter(Job& job, Images& images, const aiMesh& mesh, bool hasColors)
      : job_(job),
        images_(images),
        source_(*job.scene.mMaterials[mesh.mMaterialIndex]),
        name_(source_.GetName().C_Str()),
        uvSets_(mesh.GetNumUVChannels()),
        hasColors_(hasColors) {}

  Value convert() {
    if (!name_.empty() && name_ != AI_DEFAULT_MATERIAL_NAME) json_.set("name", name_);
    addColor();
    addFinish();
    addNormals();
    addGlow();
    setTexture(json_, "occlusionTexture", map({aiTextureType_AMBIENT_OCCLUSION}));
    json_.set("pbrMetallicRoughness", std::move(pbr_));
    for (const auto& [type, kind] : {std::pair(aiTextureType_SPECULAR, "specular maps"),
                                     {aiTextureType_SHININESS, "gloss maps"},
                                     {aiTextureType_DISPLACEMENT, "displacement maps"},
                                     {aiTextureType_REFLECTION, "reflection maps"},
                                     {aiTextureType_LIGHTMAP, "light maps"}}) {
      if (source_.GetTextureCount(type) > 0) job_.leaveOut(kind, name_);
    }
    return std::move(json_);
  }

 private:
  /// The first three arguments of this and of `color` are one of assimp's AI_MATKEY macros.
  std::optional<float> number(const char* key, unsigned type, unsigned index) const {
    float value = 0;
    if (source_.Get(key, type, index, value) != AI_SUCCESS || !std::isfinite(value)) return std::nullopt;
    return value;
  }

  std::optional<Vec3> color(const char* key, unsigned type, unsigned index) const {
    aiColor3D value;
    if (source_.Get(key, type, index, value) != AI_SUCCESS || !std::isfinite(value.r + value.g + value.b))
      return std::nullopt;
    return glm::clamp(Vec3(value.r, value.g, value.b), 0.F, 1.F);
  }

  /// The first of these slots that names a file.
  Map map(std::initializer_list<aiTextureType> types) {
    for (const aiTextureType type : types) {
      aiString path;
      if (source_.GetTexture(type, 0, &path) != AI_SUCCESS || path.length == 0) continue;
      if (source_.GetTextureCount(type) > 1) job_.leaveOut("texture layers", name_);
      if (uvSets_ == 0) job_.leaveOut("maps without texture coordinates", name_);
      return {true, uvSets_ == 0 ? nullptr : images_.read(path.C_Str()), type};
    }
    return {};
  }

  void setTexture(Value& holder, std::string_view key, const Map& map) {
    const std::optional<std::size_t> image = map.image ? images_.write(map.image) : std::nullopt;
    if (!image) return;
    const auto setting = [&](const char* name, unsigned type, unsigned index) {
      int value = 0;
      source_.Get(name, type, index, value);
      return value;
    };
    const std::size_t sampler = job_.glb.share(
        "samplers", Value::Object{{"wrapS", wrapCode(setting(AI_MATKEY_MAPPINGMODE_U(map.type, 0)))},
                                  {"wrapT", wrapCode(setting(AI_MATKEY_MAPPINGMODE_V(map.type, 0)))}});
    Value& json = holder.set(
        key, Value::Object{{"index", job_.glb.share("textures", Value::Object{{"source", *image},
                                                                              {"sampler", sampler}})}});
    if (const unsigned set = setting(AI_MATKEY_UVWSRC(map.type, 0)); set > 0 && set < uvSets_)
      json.set("texCoord", set);

    aiUVTransform placed;
    source_.Get(AI_MATKEY_UVTRANSFORM(map.type, 0), placed);
    if (placed.mRotation != 0) job_.leaveOut("texture rotations", name_);
    const aiVector2D& scale = placed.mScaling;
    const aiVector2D& offset = placed.mTranslation;
    if (scale == aiVector2D(1, 1) && offset == aiVector2D(0, 0)) return;
    // glTF's V runs down from the top.
    const Value transform = Value::Object{{"offset", shortList({offset.x, 1 - scale.y - offset.y})},
                                          {"scale", shortList({scale.x, scale.y})}};
    json.set("extensions", Value::Object{{"KHR_texture_transform", transform}});
    job_.glb.share("extensionsUsed", "KHR_texture_transform");
  }

  Vec3 baseColor(const Map& colorMap) const {
    // In the programs that write these files a map replaces the colour, which they often leave black.
    if (colorMap.image) return Vec3(1);
    const Vec3 stated =
        color(AI_MATKEY_BASE_COLOR).value_or(color(AI_MATKEY_COLOR_DIFFUSE).value_or(kPlainGrey));
    const bool hasNoMaterials = job_.file.format == Format::Stl || job_.file.format == Format::Ply;
    const bool isUnstated = stated == kPlainGrey || name_ == AI_DEFAULT_MATERIAL_NAME;
    if (hasColors_ && (isUnstated || hasNoMaterials)) return Vec3(1);
    return (colorMap.isNamed && stated == Vec3(0)) || (hasNoMaterials && stated == Vec3(1)) ? kPlainGrey
                                                                                            : stated;
  }

  void addColor() {
    Map colorMap = map({aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE});
    const Vec3 base = baseColor(colorMap);
    // Exporters disagree on whether 0 is clear or solid, and nobody means a material that cannot be seen.
    const float stated = number(AI_MATKEY_OPACITY).value_or(1);
    const float opacity = stated > 0 && stated < 1 ? stated : 1;
    AlphaMode mode = opacity < 1 ? AlphaMode::Blend : AlphaMode::Opaque;
    if (const Map opacityMap = map({aiTextureType_OPACITY}); opacityMap.image) {
      colorMap = {true, withOpacity(colorMap.image, opacityMap.image),
                  colorMap.image ? colorMap.type : opacityMap.type};
      mode = std::max(mode, alphaModeOf(*colorMap.image));
    }
    pbr_.set("baseColorFactor", shortList({base.x, base.y, base.z, opacity}));
    setTexture(pbr_, "baseColorTexture", colorMap);
    if (mode != AlphaMode::Opaque) json_.set("alphaMode", mode == AlphaMode::Mask ? "MASK" : "BLEND");
    if (mode == AlphaMode::Mask || number(AI_MATKEY_TWOSIDED).value_or(0) != 0)
      json_.set("doubleSided", true);
  }

  float roughness() const {
    const float exponent = number(AI_MATKEY_SHININESS).value_or(0);
    const bool hasHighlight = exponent > 0 && color(AI_MATKEY_COLOR_SPECULAR) != Vec3(0);
    // For an FBX material with an exponent, assimp works out a roughness by Blender's rule.
    const bool isWorkedOut = job_.file.format == Format::Fbx && exponent > 0;
    const std::optional<float> stated = number(AI_MATKEY_ROUGHNESS_FACTOR);
    if (stated && (hasHighlight || !isWorkedOut)) return *stated;
    // The width at which a microfacet highlight matches Blinn-Phong's.
    return hasHighlight ? std::pow(2 / (exponent + 2), 0.25F) : kMatte;
  }

  void addFinish() {
    const Map rough = map({aiTextureType_DIFFUSE_ROUGHNESS});
    const Map metal = map({aiTextureType_METALNESS});
    const auto factor = [](const Map& map, float value) {
      return map.image ? 1 : shortNumber(std::clamp(value, 0.F, 1.F));
    };
    pbr_.set("metallicFactor", factor(metal, number(AI_MATKEY_METALLIC_FACTOR).value_or(0)));
    pbr_.set("roughnessFactor", factor(rough, roughness()));
    if (rough.image || metal.image)
      setTexture(pbr_, "metallicRoughnessTexture",
                 {true, metalRoughness(rough.image, metal.image), rough.image ? rough.type : metal.type});
  }

  void addNormals() {
    // OBJ has only `bump` in its standard, so normal maps and height maps both come under that name.
    const Map normals = map({aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA, aiTextureType_HEIGHT});
    if (!normals.image) return;
    if (looksLikeNormals(*normals.image)) {
      setTexture(json_, "normalTexture", normals);
    } else {
      job_.leaveOut("bump maps", name_);
    }
  }

  void addGlow() {
    const Map glow = map({aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE});
    // Without its map, the colour would make the whole surface glow.
    const Vec3 factor =
        glow.isNamed ? Vec3(glow.image ? 1 : 0) : color(AI_MATKEY_COLOR_EMISSIVE).value_or(Vec3(0));
    if (factor != Vec3(0)) json_.set("emissiveFactor", shortList({factor.x, factor.y, factor.z}));
    setTexture(json_, "emissiveTexture", glow);
  }

  Job& job_;
  Images& images_;
  const aiMaterial& source_;
  std::string name_;
  unsigned uvSets_;
  bool hasColors_;
  Value json_ = Value::Object{};
  Value pbr_ = Value::Object{};
};

}  // namespace

std::size_t Materials::write(const aiMesh& mesh, bool hasColors) {
  const auto [entry, isNew] = written_.try_emplace({mesh.mMaterialIndex, mesh.GetNumUVChannels(), hasColors});
  if (isNew)
    entry->second = job_.glb.share("materials", MaterialConverter(job_, images_, mesh, hasColors).convert());
  return entry->second;
}

}  // namespace diorama::model_import
