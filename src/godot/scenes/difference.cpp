#include "godot/scenes/difference.hpp"

#include <algorithm>
#include <diorama/format.hpp>

#include "godot/scenes/describe.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

/// Whether an override merges it by key, and does not replace it.
bool mergesByKey(const Value& value) {
  return value.isObject() && (value.size() == 0 || !value.members().front().first.starts_with('$'));
}

/// What an override must say to undo a field that its base sets. Nothing if it cannot, or need not.
std::optional<Value> undoing(const std::vector<std::string>& path) {
  if (path[0] == "components")
    return path.size() == 1
               ? std::nullopt
               : std::optional(path.size() == 3 ? defaultOfComponentField(path[1], path[2]) : Value());
  if (path[0] == "tags") return Value::Array{};
  if (path[0] == "position" || path[0] == "eulerAngles") return pointValue(Point(0));
  if (path[0] == "scale") return 1;
  if (path[0] == "castShadows") return true;
  const BuiltInField* field = path.size() == 1 ? findBuiltInField(path[0]) : nullptr;
  return field != nullptr && field->defaultValue.isBool() ? std::optional(field->defaultValue) : std::nullopt;
}

Value difference(const Value& wanted, const Value& base, std::vector<std::string>& path) {
  std::map<std::string_view, const Value*> before;
  for (const auto& [key, value] : base.members()) before[key] = &value;
  Value::Object changes;
  for (const auto& [key, value] : wanted.members()) {
    const auto entry = before.extract(key);
    const Value* old = entry ? entry.mapped() : nullptr;
    path.push_back(key);
    if (path.size() == 1 && key == "mesh" && old != nullptr && value != *old) {
      // The defaults of a shape depend on its kind, so it is given whole.
      Value& mesh = changes.emplace_back(key, value).second;
      if (old->find("segments") != nullptr && mesh.find("segments") == nullptr &&
          mesh.find("radius") != nullptr)
        mesh.set("segments", 32);
    } else if (old != nullptr && mergesByKey(value) && mergesByKey(*old)) {
      if (Value inner = difference(value, *old, path); inner.size() > 0)
        changes.emplace_back(key, std::move(inner));
    } else if (old == nullptr ? path.size() > 1 || value.size() > 0 || !value.isObject() : value != *old) {
      changes.emplace_back(key, value);
    }
    path.pop_back();
  }
  for (const auto& [key, old] : before) {
    path.emplace_back(key);
    if (const std::optional<Value> undone = undoing(path); undone && *undone != *old)
      changes.emplace_back(key, *undone);
    path.pop_back();
  }
  return changes;
}

}  // namespace

Value overrideFor(const Value& wanted, const Value& base) {
  std::vector<std::string> path;
  return difference(wanted, base, path);
}

Value withoutDefaults(Value fields) {
  const auto drop = [&](const char* source, const char* key, const Value& standard) {
    if (fields[source][key] == standard) fields.find(source)->erase(key);
  };
  drop("mesh", "size", 1);
  drop("mesh", "size", Value::Array{1, 1});
  drop("mesh", "radius", 0.5);
  drop("mesh", "height", fields["mesh"]["kind"] == "capsule" ? 2 : 1);
  drop("light", "color", "#ffffff");
  drop("light", "angle", 45);
  drop("light", "shadows", fields["light"]["kind"] != "point");
  drop("camera", "fov", 50);
  drop("camera", "near", 0.1);
  if (fields["components"].size() == 0) fields.erase("components");
  return fields;
}

Value inUsualOrder(Value fields) {
  static constexpr auto kOrder = std::to_array<std::string_view>(
      {"prefab", "model", "mesh", "light", "camera", "parent", "position", "eulerAngles", "scale", "material",
       "materials", "visible", "active", "castShadows", "locked", "tags"});
  std::ranges::stable_sort(fields.editMembers(), {},
                           [](const Value::Member& field) { return std::ranges::find(kOrder, field.first); });
  return fields;
}

void layOver(Value& fields, const Value& change) {
  for (const auto& [key, value] : change.members()) {
    Value* old = fields.find(key);
    if (old != nullptr && mergesByKey(*old) && mergesByKey(value)) {
      layOver(*old, value);
    } else {
      fields.set(key, value);
    }
  }
}

void prefixReferences(Value& fields, const std::string& prefix) {
  if (Value* address = fields.find("$ref"); address != nullptr && !prefix.empty()) {
    *address = *address == "__root" ? prefix : joinAddress(prefix, address->asString());
  } else if (fields.isObject()) {
    for (Value::Member& member : fields.editMembers()) prefixReferences(member.second, prefix);
  } else if (fields.isArray()) {
    for (Value& item : fields.editItems()) prefixReferences(item, prefix);
  }
}

}  // namespace diorama::godot
