#include <algorithm>

#include "godot/resources/model_file.hpp"
#include "godot/resources/scripts.hpp"
#include "godot/resources/textures.hpp"
#include "godot/scenes/describe.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

/// How deep a script's value is followed into resources.
constexpr int kDeepestExport = 32;

/// How the properties of Godot's own 3D classes start. It is needed only for an instance whose script cannot
/// be read.
bool isGodotsOwn(const std::string& name) {
  static const std::set<std::string> kNames{"attributes",
                                            "cast_shadow",
                                            "cull_mask",
                                            "current",
                                            "curve",
                                            "data",
                                            "disabled",
                                            "environment",
                                            "far",
                                            "fov",
                                            "freeze",
                                            "gravity_scale",
                                            "inertia",
                                            "layers",
                                            "lock_rotation",
                                            "mass",
                                            "mesh",
                                            "mesh_library",
                                            "monitorable",
                                            "monitoring",
                                            "multimesh",
                                            "near",
                                            "position",
                                            "projection",
                                            "rotation",
                                            "rotation_degrees",
                                            "scale",
                                            "shape",
                                            "skeleton",
                                            "skin",
                                            "sleeping",
                                            "top_level",
                                            "transform",
                                            "transparency",
                                            "unique_name_in_owner",
                                            "visible"};
  static const std::vector<std::string> kStarts{
      "angular_",  "axis_lock_", "cell_",     "collision_", "editor_",  "floor_",         "gi_",
      "light_",    "linear_",    "material_", "omni_",      "physics_", "platform_floor", "process_",
      "rotation_", "shadow_",    "spot_",     "visibility_"};
  return kNames.contains(name) ||
         std::ranges::any_of(kStarts, [&](const std::string& start) { return name.starts_with(start); });
}

/// A key that starts with `$` would be taken for a reference or an expression.
std::string plainKey(const std::string& key) { return key.starts_with('$') ? "_" + key : key; }

class ExportReader {
 public:
  ExportReader(Context& context, const Scene& scene, const Node& node)
      : context_(context), scene_(scene), node_(node) {}

  Value valueOf(const Variant& value, int depth = 0) {
    if (depth > kDeepestExport)
      context_.leaveOut("exported values that nest without end", placeOf(scene_, node_));
    if (depth > kDeepestExport) return {};
    switch (value.kind) {
      case Variant::Kind::NodePath:
        return reference(value.text);
      case Variant::Kind::Resource:
        return resource(value, depth);
      case Variant::Kind::Bytes:
        context_.leaveOut("exported arrays of bytes", placeOf(scene_, node_));
        return {};
      case Variant::Kind::Array: {
        Value::Array items;
        for (const Variant& item : value.items) items.push_back(valueOf(item, depth + 1));
        return items;
      }
      case Variant::Kind::Dictionary: {
        std::map<std::string, Value> entries;
        for (std::size_t at = 0; at + 1 < value.items.size(); at += 2) {
          const Value key = plainValue(value.items[at]);
          entries[plainKey(key.isString() ? key.asString() : key.text())] =
              valueOf(value.items[at + 1], depth + 1);
        }
        return Value::Object(entries.begin(), entries.end());
      }
      default:
        return plainValue(value);
    }
  }

 private:
  Value reference(const std::string& path) {
    if (path.empty()) return {};
    const std::optional<std::string> address = addressAt(scene_, node_, path.substr(0, path.find(':')));
    if (address) return Value::Object{{"$ref", address->empty() ? "__root" : *address}};
    context_.leaveOut("node paths that lead out of their scene", placeOf(scene_, node_));
    return {};
  }

  static Value asset(const Value& file) { return file.isNull() ? Value() : Value::Object{{"$asset", file}}; }

  Value resource(const Variant& value, int depth) {
    const Resource* held = context_.resolve(value);
    if (held == nullptr || !context_.spend()) return {};
    if (held->type.find("Texture") != std::string::npos) return asset(textureFile(context_, value));
    if (held->isLink) {
      const std::string path = *context_.pathOf(*held);
      if (isModelFile(path)) {
        const ModelFile* model = bringModel(context_, path, held->where());
        return model != nullptr ? asset(fileAt(model->path)) : Value();
      }
      if (isSceneFile(path) && context_.project.load(path) &&
          !(*context_.project.load(path))->nodes.empty()) {
        context_.wantedScenes.emplace_back(path, held->where());
        return asset(fileAt(context_.outputPath(path, ".scene.json")));
      }
    }
    // A resource with a script is a struct of the project's own.
    if (held->isLink || !held->properties.has("script") || held->properties["script"].resource == nullptr) {
      context_.leaveOut("exported resources of other kinds", *held);
      return {};
    }
    std::map<std::string, Value> fields;
    for (const auto& [name, field] : held->properties.own) {
      if (name != "script" && !name.starts_with("resource_") && !name.starts_with("metadata/") &&
          context_.spend())
        fields[plainKey(name)] = valueOf(*field, depth + 1);
    }
    return Value::Object(fields.begin(), fields.end());
  }

  Context& context_;
  const Scene& scene_;
  const Node& node_;
};

}  // namespace

std::vector<const Property*> exportedValues(Context& context, const Node& node) {
  std::vector<const Property*> exported;
  const Script* script = scriptOf(context, node.properties["script"]);
  if (script == nullptr) return exported;
  // Godot saves a script's values after the script, and its own before.
  const bool mustGuess = !script->isKnown && !node.properties.hasOwn("script") && isSpatial(node);
  bool isAfterScript = false;
  for (const Property& property : node.properties.own) {
    const std::string& name = property.name;
    const bool isExported = isAfterScript || script->fields.contains(fieldNameFrom(name)) ||
                            (mustGuess && !isGodotsOwn(name) && name.find('/') == std::string::npos);
    isAfterScript |= name == "script";
    if (isExported && !name.empty() && name != "script" && !name.starts_with("metadata/"))
      exported.push_back(&property);
  }
  return exported;
}

void describeScript(Context& context, const Scene& scene, const Node& node, Outcome& outcome) {
  Script* script = scriptOf(context, node.properties["script"]);
  const std::string name = script != nullptr ? script->name : "";
  if (name != outcome.script && !outcome.script.empty())
    objectAt(outcome.fields, "components").erase(outcome.script);
  outcome.script = name;
  if (script == nullptr) return;

  Value& values = objectAt(objectAt(outcome.fields, "components"), name);
  for (const Property* property : exportedValues(context, node)) {
    const std::string field = fieldNameFrom(property->name);
    const Value& converted = values.set(field, ExportReader(context, scene, node).valueOf(*property->value));
    if (converted.isNull() && property->value->kind == Variant::Kind::Number)
      context.leaveOut("exported numbers that are not finite", placeOf(scene, node));
    script->note(field, converted);
    script->fields[field].hasNull |= converted.isNull();
  }
}

}  // namespace diorama::godot
