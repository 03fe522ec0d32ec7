#include "inspector/arguments.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "stage/computed_fields.hpp"
#include "stage/node_edits.hpp"
#include "stage/surroundings.hpp"

namespace diorama::editor {
namespace {

bool givesArgument(const Value& args, const FieldInfo& parameter) {
  const auto isGiven = [&](const std::string& name) { return args.find(name) != nullptr; };
  return isGiven(parameter.name) || std::ranges::any_of(parameter.options.was, isGiven);
}

/// The edit after which a scene that is given no argument has this value.
Edit defaultEdit(const Stage& stage, const Field& field, const Value& value) {
  const World& world = stage.world();
  const std::string& name = field.label;
  const Value settings = stage.scene().settings();
  const Value* declared = settings["params"].find(name);
  // What the root gives its base wins over a default.
  if ((declared == nullptr && settings["variants"].find(name) == nullptr) ||
      world.definition(rootOf(world))["args"].find(name) != nullptr) {
    return Edit::set(kRootAddress, field.path, value);
  }
  const auto declares = [&](const char* key) {
    return declared != nullptr && declared->find(key) != nullptr;
  };
  if (declares("type") || declares("default") || declares("doc") || declares("min") || declares("max") ||
      declares("choices") || declares("was")) {
    return Edit::set("/", "params." + name + ".default", value);
  }
  // A plain default is also what gives the parameter its type.
  if (field.type != FieldType::Any && !value.isNull()) return Edit::set("/", "params." + name, value);
  const char* type = field.type == FieldType::Ref ? "ref" : field.type == FieldType::Asset ? "asset" : "any";
  return Edit::set("/", "params." + name, Value::Object{{"type", type}, {"default", value}});
}

/// The world's paths start from the working folder, and the file's from its own.
Value withResolvedAssets(const Stage& stage, Value value) {
  if (const Value* path = value.find("$asset")) {
    value.set("$asset", stage.resolve(path->asString()));
  } else if (value.isArray()) {
    for (Value& item : value.editItems()) item = withResolvedAssets(stage, item);
  } else if (value.isObject()) {
    for (auto& [key, member] : value.editMembers()) member = withResolvedAssets(stage, member);
  }
  return value;
}

Result<> writeSceneArgument(Stage& stage, const Field& field, const Value& value) {
  World& world = stage.world();
  const Value live = Value::Object{{field.label, withResolvedAssets(stage, value)}};
  if (stage.launchArguments().find(field.label) != nullptr) return world.setSceneArguments(live);
  if (const std::vector<Assignment> places = world.why(field.path);
      !places.empty() && places[0].where.file == stage.path() && !places[0].parameters.empty()) {
    return fail("bad-edit",
                "The default of " + field.label + " is computed as " + formulaOf(places[0].value) +
                    ". Change those arguments, or the file's text.",
                places[0].where);
  }
  return stage.apply(defaultEdit(stage, field, value)).and_then([&](const Edited& /*edited*/) {
    // What a script has set would hide the edit.
    const bool hidden = stage.playing() && world.sceneArguments()[field.label] != live[field.label];
    return hidden ? world.setSceneArguments(live) : Result<>{};
  });
}

}  // namespace

std::optional<Section> argumentsSection(const Stage& stage, NodeId node) {
  const World& world = stage.world();
  const bool ofScene = !node || node == rootOf(world);
  const std::vector<PrefabParameter> parameters = ofScene ? world.sceneParameters() : world.parameters(node);
  if (parameters.empty()) return std::nullopt;
  const Value values = ofScene ? world.sceneArguments() : world.arguments(node);
  const Value given = world.definition(ofScene ? rootOf(world) : node)["args"];
  Section section{"Arguments"};
  for (const PrefabParameter& parameter : parameters) {
    const FieldInfo& declared = parameter.field;
    Field& field = section.fields.emplace_back();
    field.kind = Widget::Kind::Field;
    field.id = field.path = "args." + declared.name;
    field.label = declared.name;
    field.value = values[declared.name];
    field.type = declared.type;
    field.array = declared.array;
    field.options = declared.options;
    field.doc = parameter.doc;
    field.isSet = givesArgument(given, declared);
    // A part may have its arguments from its prefab. World::overridden tells those apart.
    field.overridden = field.isSet && (ofScene || world.origin(node) != Origin::Part);
    if (ofScene && stage.launchArguments().find(declared.name) != nullptr) {
      field.isSet = true;
      field.overridden = false;
      field.note = "from --arg, not saved";
    }
    if (ofScene && stage.surroundings().givesArgument(declared.name)) {
      field.readOnly = true;
      field.note = "from " + stage.surroundings().place()->address + "; change it in the scene";
    }
  }
  return section;
}

Result<> writeArgument(Stage& stage, NodeId node, const Field& field, const Value& value) {
  World& world = stage.world();
  if (!node || node == rootOf(world)) return writeSceneArgument(stage, field, value);
  if (world.origin(node.instance()) == Origin::Spawned)
    return world.set(node, field.path, withResolvedAssets(stage, value));
  return keepingFormulas(stage, node, Edit::set(world.address(node), field.path, value))
      .and_then([&](const Edit& edit) { return stage.apply(edit); })
      .map([](const Edited& /*edited*/) {});
}

}  // namespace diorama::editor
