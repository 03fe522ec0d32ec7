#include "inspector/built_in_sections.hpp"

#include <QDir>
#include <QFileInfo>
#include <algorithm>
#include <array>
#include <cmath>
#include <diorama/format.hpp>
#include <functional>
#include <string_view>

#include "base/convert.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

/// What a number box stops at for a field that must be above zero.
constexpr double kLeastAboveZero = 0.001;

/// The fields whose key makes a poor label, or whose range suggests a poor step.
struct Presentation {
  std::string_view field;
  std::string_view label;
  double step = 0;
};
constexpr auto kPresentations = std::to_array<Presentation>({{"light.intensity", "", 0.1},
                                                             {"light.range", "", 0.1},
                                                             {"camera.fov", "field of view"},
                                                             {"camera.far", "", 1},
                                                             {"camera.ortho", "ortho height"},
                                                             {"make.fn", "factory"},
                                                             {"prefab", "file"},
                                                             {"model", "file"},
                                                             {"env.environment", "sky image"},
                                                             {"env.sky", "draw sky"},
                                                             {"env.ambientOcclusion", "occlusion"},
                                                             {"material.metalRoughnessMap", "metal map"},
                                                             {"env.fog.color", "fog color"},
                                                             {"env.fog.near", "fog near"},
                                                             {"env.fog.far", "fog far"}});

const Value* findDotted(const Value& object, std::string_view path) {
  const std::size_t dot = path.find('.');
  const Value* member = object.find(path.substr(0, dot));
  return member && dot != std::string_view::npos ? findDotted(*member, path.substr(dot + 1)) : member;
}

/// Gives `own` the members of `base` that it lacks, at any depth.
void inheritMembers(Value& own, const Value& base) {
  for (const auto& [key, member] : base.members()) {
    if (Value* held = own.find(key); held == nullptr) {
      own.set(key, member);
    } else if (held->isObject()) {
      inheritMembers(*held, member);
    }
  }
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

  Field& add(const BuiltInField& builtIn) {
    Field& field = add(builtIn.name, builtIn.type, builtIn.options);
    field.array = builtIn.array;
    field.files = builtIn.filePatterns;
    // One number may stand for two, and true or false for a strength.
    if (field.type == FieldType::Vec2 && field.value.isNumber()) field.value = Value::Array(2, field.value);
    if (field.type == FieldType::Number && field.value.isBool()) field.value = field.value.asBool() ? 1 : 0;
    if (builtIn.minIsExclusive) field.options.min = kLeastAboveZero;
    // A path is shown as it is written.
    if (const Value* written = findDotted(written_, builtIn.name); written && !field.files.empty())
      field.value = *written;
    const auto* shown = std::ranges::find(kPresentations, builtIn.name, &Presentation::field);
    if (shown == kPresentations.end()) return field;
    if (!shown->label.empty()) field.label = shown->label;
    field.step = shown->step;
    return field;
  }

  /// The members of an object that have an effect with its kind. An object inside is a switch, which its
  /// own members follow while it is on.
  void addMembers(const BuiltInField& object) {
    const bool hasKinds =
        std::ranges::any_of(object.members, [](const auto& each) { return !each.kinds.empty(); });
    const std::string kind = hasKinds ? inForce_(object.name + ".kind").asString() : "";
    for (const BuiltInField& member : object.members) {
      if (!member.kinds.empty() && std::ranges::count(member.kinds, kind) == 0) continue;
      if (member.members.empty()) {
        if (member.type != FieldType::Any) add(member);
        continue;
      }
      Field& toggle = add(member.name, FieldType::Bool);
      toggle.value = toggle.isSet;
      if (toggle.isSet) addMembers(member);
    }
  }

  Field* find(std::string_view path) {
    const auto found = std::ranges::find(section_.fields, path, &Field::path);
    return found != section_.fields.end() ? &*found : nullptr;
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

/// A box shows three numbers and a plane two, however its size is written.
void fitSize(Field& size, const std::string& kind) {
  spreadNumber(size);
  if (kind == "plane" && size.value.size() == 3)
    size.value = Value::Array{size.value.items()[0], size.value.items()[2]};
  if (kind != "plane" && size.value.size() == 2)
    size.value = Value::Array{size.value.items()[0], 1, size.value.items()[1]};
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

void addArguments(SectionMaker& maker, const Value& make) {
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

/// Adds the first few nodes that draw a mesh of the model, at and below `node`.
void findModelMeshes(const World& world, NodeId node, std::vector<NodeId>& found) {
  constexpr std::size_t kMostMeshes = 16;
  if (world.mesh(node)) found.push_back(node);
  for (const NodeId child : world.children(node)) {
    if (found.size() == kMostMeshes) return;
    if (world.origin(child) == Origin::Part && !world.definition(child).find("mesh"))
      findModelMeshes(world, child, found);
  }
}

/// A model, or a group in one, draws nothing itself: it shows the values that its meshes are drawn with.
void showValuesOfMeshes(const World& world, NodeId node, Section& section) {
  std::vector<NodeId> meshes;
  findModelMeshes(world, node, meshes);
  for (Field& field : section.fields) {
    if (field.isSet || !field.files.empty() || meshes.empty()) continue;
    const Value first = world.get(meshes[0], field.path);
    if (first.kind() != field.value.kind()) continue;
    field.value = first;
    if (std::ranges::any_of(meshes, [&](NodeId mesh) { return world.get(mesh, field.path) != first; }))
      field.mixed = ~0U;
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

std::vector<Section> sourceSections(const World& world, NodeId node, const Value& definition) {
  std::vector<Section> sections;
  const auto add = [&](Source source) {
    const std::string name(sourceName(source));
    // A model's part has a source that no scene file wrote, and that none can change.
    if (source == Source::None || !definition.find(name)) return;
    SectionMaker maker((qt(name).left(1).toUpper() + qt(name).mid(1)).toStdString(), definition, world, node);
    const BuiltInField& builtIn = *findBuiltInField(name);
    if (builtIn.members.empty())
      maker.add(builtIn).readOnly = !builtIn.overridable && world.origin(node) == Origin::Part;
    maker.addMembers(builtIn);
    if (Field* size = maker.find("mesh.size")) fitSize(*size, world.get(node, "mesh.kind").asString());
    if (source == Source::Make) addArguments(maker, definition["make"]);
    sections.push_back(maker.take());
  };
  add(world.source(node));
  if (world.rootSource(node) != world.source(node)) add(world.rootSource(node));
  return sections;
}

std::optional<Section> materialSection(const World& world, NodeId node, const Value& definition) {
  const Source source = world.rootSource(node);
  // A model's parts stand on no line.
  const bool inModel = world.origin(node) == Origin::Part && world.location(node).line == 0;
  if (source != Source::Mesh && source != Source::Model && !inModel) return std::nullopt;
  SectionMaker maker("Material", definition, world, node);
  maker.addMembers(*findBuiltInField("material"));
  Section section = maker.take();
  if (!world.mesh(node)) showValuesOfMeshes(world, node, section);
  return section;
}

Section switchesSection(const World& world, NodeId node, const Value& definition) {
  SectionMaker maker("Node", definition, world, node);
  for (const FieldType type : {FieldType::Bool, FieldType::String}) {
    for (const BuiltInField& builtIn : builtInNodeFields()) {
      if (builtIn.type == type && builtIn.overridable && builtIn.filePatterns.empty()) maker.add(builtIn);
    }
  }
  return maker.take();
}

Section environmentSection(const Stage& stage) {
  const Value own = stage.scene().settings();
  Value written = own;
  if (rootOf(stage.world())) {
    for (const Assignment& place : stage.world().why("env")) {
      Value env = place.value;
      if (const std::string& sky = env["environment"].asString(); !sky.empty())
        env.set("environment",
                stage.relative(QFileInfo(qt(place.where.file)).dir().filePath(qt(sky)).toStdString()));
      inheritMembers(written, Value::Object{{"env", env}});
    }
  }
  SectionMaker maker("Environment", written, [&](const std::string& path) {
    if (const Value* value = findDotted(written, path)) return *value;
    const BuiltInField* builtIn = findBuiltInField(path, builtInSceneFields());
    return builtIn != nullptr ? builtIn->defaultValue : Value();
  });
  maker.addMembers(*findBuiltInField("env", builtInSceneFields()));
  Section section = maker.take();
  for (Field& field : section.fields) field.isSet = findDotted(own, field.path) != nullptr;
  return section;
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
