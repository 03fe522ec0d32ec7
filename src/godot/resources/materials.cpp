#include "godot/resources/materials.hpp"

#include <algorithm>
#include <diorama/format.hpp>

#include "godot/resources/textures.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

/// Any opacity below 1 lets a map's alpha through, and this one looks solid.
constexpr double kNearlyOpaque = 0.999;

bool isMapKey(std::string_view key) { return key == "map" || key.ends_with("Map"); }

bool hasMaps(const Value& keys) {
  return std::ranges::any_of(keys.members(), [](const Value::Member& key) { return isMapKey(key.first); });
}

Value share(const Variant& value, double fallback) {
  return numberValue(std::clamp(value.asNumber(fallback), 0.0, 1.0));
}

/// What the key is in a material that does not give it, but gives `others`.
Value defaultOfKey(const std::string& key, const Value& others) {
  if (key == "color") return "#ffffff";
  if (key == "emissive") return others.find("emissiveMap") != nullptr ? "#ffffff" : "#000000";
  if ((key == "roughness" || key == "metalness") && others.find("metalRoughnessMap") != nullptr) return 1;
  if (key == "uvScale") return 1;
  if (key == "uvOffset") return 0;
  const BuiltInField* field = findBuiltInField("material." + key);
  return field == nullptr                 ? Value()
         : field->defaultValue.isNumber() ? numberValue(field->defaultValue.asNumber())
                                          : field->defaultValue;
}

void listFeaturesLeftOut(Context& context, const Resource& material) {
  static const std::vector<std::pair<const char*, const char*>> kFeatures{
      {"blend_mode", "additive and other blending"},
      {"billboard_mode", "billboards"},
      {"uv1_triplanar", "triplanar mapping"},
      {"heightmap_enabled", "height maps"},
      {"detail_enabled", "detail maps"},
      {"rim_enabled", "rim light"},
      {"subsurf_scatter_enabled", "subsurface scattering"},
      {"backlight_enabled", "backlight"},
      {"anisotropy_enabled", "anisotropy"},
      {"no_depth_test", "drawing in front of everything"},
      {"grow", "growing"},
      {"proximity_fade_enabled", "fading by distance"},
      {"distance_fade_mode", "fading by distance"}};
  const Properties& properties = material.properties;
  for (const auto& [property, feature] : kFeatures) {
    if (properties[property].asBool()) context.leaveOut(std::string("materials with ") + feature, material);
  }
  if (properties["next_pass"].resource != nullptr) context.leaveOut("materials with a next pass", material);
  if (properties["albedo_texture"].resource != nullptr && properties["texture_filter"].asInteger(3) % 2 == 0)
    context.leaveOut("materials with nearest filtering", material);
}

void addSurfaceMaps(Context& context, const Resource& material, Value& keys) {
  const Properties& properties = material.properties;
  if (material.type == "ORMMaterial3D") {
    const Value packed = textureFile(context, properties["orm_texture"]);
    if (packed.isNull()) return;
    setAll(keys, Value::Object{{"metalRoughnessMap", packed}, {"roughness", 1}, {"metalness", 1}});
    if (properties["ao_enabled"].asBool()) keys.set("occlusionMap", packed);
    return;
  }
  keys.set("metalRoughnessMap", packedSurfaceMap(context, material));
  if (properties["ao_enabled"].asBool())
    keys.set("occlusionMap", textureFile(context, properties["ao_texture"]));
}

Value standardKeys(Context& context, const Resource& material) {
  const Properties& properties = material.properties;
  const glm::dvec4 albedo = properties["albedo_color"].asVector(glm::dvec4(1));
  Value keys = Value::Object{{"color", colorValue(albedo)},
                             {"map", textureFile(context, properties["albedo_texture"])},
                             {"roughness", share(properties["roughness"], 1)},
                             {"metalness", share(properties["metallic"], 0)},
                             {"unlit", properties["shading_mode"].asInteger(1) == 0},
                             {"doubleSided", properties["cull_mode"].asInteger(0) != 0}};
  if (properties["transparency"].asBool() || properties["blend_mode"].asBool())
    keys.set("opacity", numberValue(std::clamp(albedo.a, 0.0, keys["map"].isNull() ? 1 : kNearlyOpaque)));
  if (properties["normal_enabled"].asBool())
    keys.set("normalMap", textureFile(context, properties["normal_texture"]));
  addSurfaceMaps(context, material, keys);
  if (properties["emission_enabled"].asBool()) {
    const Value map = textureFile(context, properties["emission_texture"]);
    // By default Godot adds the colour to the map, where Diorama multiplies.
    const bool mapAlone = !map.isNull() && !properties["emission_operator"].asBool();
    const Point color = mapAlone ? Point(1) : properties["emission"].asPoint();
    keys.set("emissive",
             colorValue(scaledColor(color, properties["emission_energy_multiplier"].asNumber(1))));
    keys.set("emissiveMap", map);
  }
  if (properties["clearcoat_enabled"].asBool()) keys.set("clearcoat", share(properties["clearcoat"], 1));
  if (properties["refraction_enabled"].asBool())
    setAll(keys,
           Value::Object{{"transmission", numberValue(std::clamp(1 - albedo.a, 0.0, 1.0))}, {"opacity", 1}});

  std::erase_if(keys.editMembers(), [](const Value::Member& key) { return key.second.isNull(); });
  const auto pair = [](const Point& uv) {
    return uv.x == uv.y ? numberValue(uv.x) : Value::Array{numberValue(uv.x), numberValue(uv.y)};
  };
  if (hasMaps(keys)) {
    keys.set("uvScale", pair(properties["uv1_scale"].asPoint(Point(1))));
    keys.set("uvOffset", pair(properties["uv1_offset"].asPoint()));
  }
  listFeaturesLeftOut(context, material);
  return keys;
}

/// A shader is not brought over, but the parameters that Godot's own shaders have still give a likeness.
Value shaderKeys(Context& context, const Resource& material) {
  context.leaveOut("shaders", material);
  Value keys = Value::Object{{"roughness", share(material.properties["shader_parameter/roughness"], 1)}};
  for (const std::string name : {"color", "albedo_color", "albedo"}) {
    if (const Variant& color = material.properties["shader_parameter/" + name]; color.text == "Color")
      keys.set("color", colorValue(color.asPoint()));
  }
  for (const std::string name : {"albedo_texture", "texture_albedo"}) {
    if (Value map = textureFile(context, material.properties["shader_parameter/" + name]); !map.isNull())
      keys.set("map", std::move(map));
  }
  return keys;
}

}  // namespace

const MaterialFile& materialOf(Context& context, const Resource* material) {
  if (material != nullptr && material->isLink) material = nullptr;
  std::shared_ptr<MaterialFile>& made = context.materials[material];
  if (made) return *made;
  made = std::make_shared<MaterialFile>(MaterialFile{Value::Object{}});
  if (material == nullptr) {
    made->path = context.claim("default", ".material.json", "default");
    return *made;
  }

  const bool isStandard = material->type == "StandardMaterial3D" || material->type == "ORMMaterial3D";
  const Value keys = isStandard ? standardKeys(context, *material) : shaderKeys(context, *material);
  for (const auto& [key, value] : keys.members()) {
    if (isMapKey(key) || value != defaultOfKey(key, keys)) made->keys.set(key, value);
  }
  made->path = context.outputPath(*material, ".material.json");
  made->isShared = material->id.empty() || material->uses > 1 || hasMaps(made->keys);
  context.count("materials");
  return *made;
}

Value materialFile(Context& context, const MaterialFile& material) {
  if (!context.result.documents.contains(material.path)) context.addDocument(material.path, material.keys);
  return fileAt(material.path);
}

Value materialOver(Context& context, const Resource* material, const Value& written, const Value& beneath) {
  const MaterialFile& wanted = materialOf(context, material);
  const bool asFile = wanted.isShared || written.find("base") != nullptr;
  Value result = asFile ? Value::Object{{"base", materialFile(context, wanted)}} : wanted.keys;
  const auto wantedKey = [&](const std::string& key) {
    const Value* given = wanted.keys.find(key);
    return given != nullptr ? *given
           : isMapKey(key)  ? neutralImage(context, key)
                            : defaultOfKey(key, wanted.keys);
  };
  for (const auto& [key, value] : written.members()) {
    if (key != "base") result.set(key, wantedKey(key));
  }
  for (const auto& [key, value] : beneath.members()) {
    if (wanted.keys.find(key) == nullptr) result.set(key, wantedKey(key));
  }
  // These two maps change the defaults of their factors, even when they are neutral.
  for (const auto& [map, factor] : {std::pair{"emissiveMap", "emissive"},
                                    {"metalRoughnessMap", "roughness"},
                                    {"metalRoughnessMap", "metalness"}}) {
    if (result.find(map) != nullptr) result.set(factor, wantedKey(factor));
  }
  return result;
}

bool usesUvs(Context& context, const Resource* material) {
  return hasMaps(materialOf(context, material).keys);
}

}  // namespace diorama::godot
