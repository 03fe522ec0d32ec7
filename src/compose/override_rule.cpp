#include "compose/override_rule.hpp"

#include <algorithm>

#include "compose/values.hpp"
#include "document/field_path.hpp"

namespace diorama {
namespace {

/// An override may turn a box into a plane, or the reverse, and leave a size that one node cannot hold.
void fitSizeToKind(Value& mesh) {
  const Value size = mesh["size"];
  const std::string kind = mesh["kind"].asString();
  if (kind == "plane" && size.size() == 3) mesh.set("size", Value::Array{size[0], size[2]});
  if (kind == "box" && size.size() == 2) mesh.set("size", Value::Array{size[0], 1, size[1]});
}

/// Null for each member, at any depth, that `below` has and `wanted` lacks.
Value nullsForLostMembers(const Value& below, const Value& wanted) {
  Value nulls = Value::Object{};
  if (!isMergeable(below) || !isMergeable(wanted)) return nulls;
  for (const auto& [key, value] : below.members()) {
    const Value* kept = wanted.find(key);
    if (kept == nullptr && !value.isNull()) nulls.set(key, Value());
    if (kept == nullptr) continue;
    if (Value inner = nullsForLostMembers(value, *kept); inner.size() > 0) nulls.set(key, std::move(inner));
  }
  return nulls;
}

/// Replaces the nulls for a typed component's fields by values that those fields can hold.
void spellDefaults(Value& hidden, const Value& below, const Value& given, const ComponentType& type) {
  for (auto& [name, value] : hidden.editMembers()) {
    const FieldInfo* field = value.isNull() ? type.field(name) : nullptr;
    if (field == nullptr) continue;
    // The override may give the field under another of its names.
    const auto alias = std::ranges::find_if(
        given.members(), [&](const Value::Member& member) { return type.field(member.first) == field; });
    value = replaceForms(alias != given.members().end() ? alias->second : field->defaultValue,
                         [](const Value& form) { return form.isNode() ? Value() : form; });
    if (const Value inner = nullsForLostMembers(below[name], value); inner.size() > 0)
      mergeValue(value, inner);
  }
}

}  // namespace

bool overrideCanSet(const Fields& node, bool inModel, std::string_view field) {
  if (field == "prefab" || field == "model" || field == "overrides" || field == "children" || field == "was")
    return false;
  if (field == "mesh" && inModel) return false;
  // A model's part can hold a light or a camera beside its mesh.
  if (field == "light" && node.rare && node.rare->light.set != 0) return true;
  if (field == "camera" && node.rare && node.rare->camera.set != 0) return true;
  return !isSourceField(field) || field == sourceName(node.source);
}

void mergeOverride(Value& base, const Value& over) {
  for (const auto& member : over.members()) {
    if (const std::string_view rival = rivalOf(member.first); !rival.empty()) base.erase(rival);
  }
  mergeValue(base, over);
  if (over.find("mesh") != nullptr) fitSizeToKind(*base.find("mesh"));
}

bool dropRemovedComponents(Value& fields) {
  Value* components = fields.find("components");
  return components != nullptr && components->isObject() &&
         std::erase_if(components->editMembers(), [](const auto& type) { return type.second.isNull(); }) > 0;
}

void hideLostFields(Value& over, const Fields& below, const Fields& wanted, const ComponentRegistry& types) {
  if (!below.rare || !wanted.rare) return;
  for (const auto& [name, fields] : below.rare->components.members()) {
    Value hidden = nullsForLostMembers(fields, wanted.rare->components[name]);
    if (hidden.size() == 0) continue;
    if (const ComponentType* type = types.find(name))
      spellDefaults(hidden, fields, over["components"][name], *type);
    mergeValue(over, nestedIn(FieldPath{"components", name}, std::move(hidden)));
  }
  if (Value args = nullsForLostMembers(below.rare->make["args"], wanted.rare->make["args"]); args.size() > 0)
    mergeValue(over, nestedIn(FieldPath{"make", "args"}, std::move(args)));
}

}  // namespace diorama
