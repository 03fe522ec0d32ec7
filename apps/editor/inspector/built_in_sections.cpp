#include "inspector/built_in_sections.hpp"

#include <cmath>
#include <functional>
#include <string_view>

#include "base/convert.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

const FieldOptions kNotNegative{.min = 0};
const FieldOptions kAboveZero{.min = 0.001};
const FieldOptions kZeroToOne{.min = 0, .max = 1};

const Value* findDotted(const Value& object, std::string_view path) {
  const std::size_t dot = path.find('.');
  const Value* member = object.find(path.substr(0, dot));
  return member && dot != std::string_view::npos ? findDotted(*member, path.substr(dot + 1)) : member;
}

/// Makes a section from dotted paths.
class SectionMaker {
 public:
  SectionMaker(std::string title, const Value& written, std::function<Value(const std::string&)> inForce)
      : section_{std::move(title)}, written_(written), inForce_(std::move(inForce)) {}
  SectionMaker(std::string title, const Value& written, const World& world, NodeId node)
      : SectionMaker(std::move(title), written,
                     [&world, node](const std::string& path) { return world.get(node, path); }) {}

  Field& add(const std::string& path, FieldType type, FieldOptions options = {}) {
    Field& field = section_.fields.emplace_back();
    field.kind = Widget::Kind::Field;
    field.id = field.path = path;
    field.label = path.substr(path.rfind('.') + 1);
    field.value = inForce_(path);
    field.type = type;
    field.options = std::move(options);
    field.isSet = findDotted(written_, path) != nullptr;
    return field;
  }

  Field& addFile(const std::string& path, const char* files) {
    Field& field = add(path, FieldType::String);
    field.files = files;
    if (const Value* written = findDotted(written_, path)) field.value = *written;
    return field;
  }

  Section take() { return std::move(section_); }

 private:
  Section section_;
  const Value& written_;
  std::function<Value(const std::string&)> inForce_;
};

/// A scale or a box's size may be written as one number.
void spreadNumber(Field& field) {
  if (field.value.isNumber()) field.value = Value::Array(3, field.value);
}

void addMeshFields(SectionMaker& maker, const std::string& kind) {
  maker.add("mesh.kind", FieldType::String, {.choices = {"box", "sphere", "cylinder", "plane"}});
  if (kind == "box" || kind == "plane") {
    Field& size = maker.add("mesh.size", FieldType::Vec3, kAboveZero);
    spreadNumber(size);
    if (kind == "plane" && size.value.size() == 3)
      size.value = Value::Array{size.value.items()[0], size.value.items()[2]};
    if (kind == "box" && size.value.size() == 2)
      size.value = Value::Array{size.value.items()[0], 1, size.value.items()[1]};
    return;
  }
  maker.add("mesh.radius", FieldType::Number, kAboveZero);
  if (kind == "cylinder") maker.add("mesh.height", FieldType::Number, kAboveZero);
  maker.add("mesh.segments", FieldType::Integer, {.min = 3, .max = 256});
}

void addLightFields(SectionMaker& maker, LightKind kind) {
  maker.add("light.kind", FieldType::String, {.choices = {"sun", "point", "spot"}});
  maker.add("light.color", FieldType::Color);
  maker.add("light.intensity", FieldType::Number, kNotNegative).step = 0.1;
  if (kind != LightKind::Sun) maker.add("light.range", FieldType::Number, kAboveZero).step = 0.1;
  if (kind == LightKind::Spot) maker.add("light.angle", FieldType::Number, {.min = 1, .max = 90});
}

void addCameraFields(SectionMaker& maker) {
  maker.add("camera.fov", FieldType::Number, {.min = 1, .max = 179}).label = "field of view";
  maker.add("camera.near", FieldType::Number, kAboveZero);
  maker.add("camera.far", FieldType::Number, kAboveZero).step = 1;
  maker.add("camera.ortho", FieldType::Number, kAboveZero).label = "ortho height";
}

FieldType typeOfArgument(const Value& value) {
  if (value.isBool()) return FieldType::Bool;
  if (value.isNumber()) return FieldType::Number;
  if (value.isNode() || value.isNull()) return FieldType::Ref;
  if (value.isString())
    return value.asString().starts_with('#') && value.asColor() ? FieldType::Color : FieldType::String;
  if (value.asVec3()) return FieldType::Vec3;
  return value.find("$asset") ? FieldType::Asset : FieldType::Any;
}

void addMakeFields(SectionMaker& maker, const Value& make) {
  maker.addFile("make.fn", "*.lua").label = "factory";
  for (const auto& [name, written] : make["args"].members()) {
    Field& field = maker.add("make.args." + name, typeOfArgument(written));
    field.label = name;
    field.expression = written["$expr"].asString();
    // A dotted path cannot reach a key that holds a dot.
    field.readOnly = !field.expression.empty() || name.find('.') != std::string::npos;
    if (field.expression.empty()) field.value = written;
    if (written.isNumber() && std::trunc(written.asNumber()) == written.asNumber()) field.step = 1;
  }
}

}  // namespace

Section transformSection(const World& world, NodeId node, const Value& definition) {
  SectionMaker maker("Transform", definition, world, node);
  maker.add("position", FieldType::Vec3);
  Field& rotation = maker.add(definition.find("rotation") ? "rotation" : "eulerAngles", FieldType::Vec3);
  rotation.id = rotation.label = "rotation";
  rotation.step = 0.5;
  const Value* angles = definition.find("eulerAngles");
  rotation.value = angles ? *angles : tidy(toEuler(world.transform(node).rotation), 2);
  spreadNumber(maker.add("scale", FieldType::Vec3));
  return maker.take();
}

std::optional<Section> sourceSection(const World& world, NodeId node, const Value& definition) {
  const Source source = world.source(node);
  const std::string name(sourceName(source));
  // A model's part has a source that no scene file wrote, and that none can change.
  if (source == Source::None || !definition.find(name)) return std::nullopt;
  SectionMaker maker((qt(name).left(1).toUpper() + qt(name).mid(1)).toStdString(), definition, world, node);
  if (source == Source::Mesh) addMeshFields(maker, world.get(node, "mesh.kind").asString());
  if (source == Source::Light) addLightFields(maker, world.light(node).value_or(Light{}).kind);
  if (source == Source::Camera) addCameraFields(maker);
  if (source == Source::Make) addMakeFields(maker, definition["make"]);
  if (source == Source::Model || source == Source::Prefab) {
    Field& file = maker.addFile(name, source == Source::Model ? "*.glb *.gltf" : "*.json");
    file.label = "file";
    file.readOnly = world.origin(node) == Origin::Part;
  }
  return maker.take();
}

std::optional<Section> materialSection(const World& world, NodeId node, const Value& definition) {
  const Source source = world.source(node);
  // A model's parts stand on no line.
  const bool inModel = world.origin(node) == Origin::Part && world.location(node).line == 0;
  if (source != Source::Mesh && source != Source::Model && !inModel) return std::nullopt;
  SectionMaker maker("Material", definition, world, node);
  maker.add("material.color", FieldType::Color);
  maker.add("material.roughness", FieldType::Number, kZeroToOne);
  maker.add("material.metalness", FieldType::Number, kZeroToOne);
  maker.add("material.emissive", FieldType::Color);
  maker.add("material.opacity", FieldType::Number, kZeroToOne);
  maker.add("material.unlit", FieldType::Bool);
  maker.add("material.doubleSided", FieldType::Bool);
  maker.addFile("material.map", "*.png *.jpg *.jpeg *.webp");
  maker.addFile("material.base", "*.json");
  return maker.take();
}

Section switchesSection(const World& world, NodeId node, const Value& definition) {
  SectionMaker maker("Node", definition, world, node);
  for (const char* name : {"visible", "active", "locked", "castShadows", "receiveShadows", "autoBatch"}) {
    maker.add(name, FieldType::Bool);
  }
  maker.add("tags", FieldType::String).array = true;
  return maker.take();
}

Section environmentSection(const Stage& stage) {
  const Environment& env = stage.world().environment();
  const Fog fog = env.fog.value_or(Fog{});
  const Value inForce = Value::Object{{"env.background", env.background},
                                      {"env.ambient", env.ambient},
                                      {"env.exposure", env.exposure},
                                      {"env.fog", env.fog.has_value()},
                                      {"env.fog.color", fog.color},
                                      {"env.fog.near", fog.near},
                                      {"env.fog.far", fog.far},
                                      {"env.autoBatch", env.autoBatch},
                                      {"env.frustumCulling", env.frustumCulling}};
  const Value written = stage.scene().settings();
  SectionMaker maker("Environment", written, [&](const std::string& path) { return inForce[path]; });
  maker.add("env.background", FieldType::Color);
  maker.add("env.ambient", FieldType::Color);
  maker.add("env.exposure", FieldType::Number, kNotNegative);
  maker.addFile("env.environment", "*.hdr").label = "sky image";
  maker.add("env.fog", FieldType::Bool);
  if (env.fog) {
    maker.add("env.fog.color", FieldType::Color).label = "fog color";
    maker.add("env.fog.near", FieldType::Number, kNotNegative).label = "fog near";
    maker.add("env.fog.far", FieldType::Number, kNotNegative).label = "fog far";
  }
  maker.add("env.autoBatch", FieldType::Bool);
  maker.add("env.frustumCulling", FieldType::Bool);
  return maker.take();
}

Edit builtInEdit(const World& world, NodeId node, const std::string& path, const Value& value) {
  const std::string address = world.address(node);
  if (path == "rotation" || (path == "eulerAngles" && world.definition(node).find("rotation"))) {
    return rotationEdit(world, node, fromEuler(value.asVec3().value_or(Vec3(0))));
  }
  if (path == "mesh.kind") {
    // Each kind has its own dimensions, and the old ones may not fit the new.
    const Value mesh = Value::Object{{"kind", value}};
    if (world.origin(node) != Origin::Part) return Edit::set(address, "mesh", mesh);
  }
  return Edit::set(address, path, value);
}

}  // namespace diorama::editor
