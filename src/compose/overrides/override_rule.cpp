#include "compose/overrides/override_rule.hpp"

#include <algorithm>
#include <span>

#include "compose/overrides/composed_values.hpp"
#include "document/format/component_values.hpp"
#include "document/format/field_path.hpp"

namespace diorama {
namespace {

/// An override may turn a box into a plane, or the reverse, and leave a size that one node cannot hold.
void fitSizeToKind(Value& mesh) {
  const Value size = mesh["size"];
  const std::string kind = mesh["kind"].asString();
  if (kind == "plane" && size.size() == 3) mesh.set("size", Value::Array{size[0], size[2]});
  if ((kind == "box" || kind == "ramp") && size.size() == 2)
    mesh.set("size", Value::Array{size[0], 1, size[1]});
}

/// An object with a null for each member, at any depth, that `below` has and `wanted` lacks.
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

/// Replaces the nulls for the fields of a typed component, or of a struct, by values that they can hold.
/// `defaults` is the struct's default, or null for a component.
void spellDefaults(Value& hidden, const Value& below, const Value& given, std::span<const FieldInfo> fields,
                   const Value* defaults = nullptr) {
  for (auto& [name, value] : hidden.editMembers()) {
    const FieldInfo* field = findField(fields, name);
    if (field == nullptr) continue;
    const Value& fallback = defaults != nullptr ? (*defaults)[field->name] : field->defaultValue;
    // The override may give the field under another of its names.
    const auto alias = std::ranges::find_if(given.members(), [&](const Value::Member& member) {
      return findField(fields, member.first) == field;
    });
    const bool isGiven = alias != given.members().end();
    if (isSingleStruct(*field) && isMergeable(below[name]) && (!isGiven || isMergeable(alias->second))) {
      if (value.isNull()) value = nullsForLostMembers(below[name], Value::Object{});
      spellDefaults(value, below[name], isGiven ? alias->second : Value(), field->fields, &fallback);
      continue;
    }
    if (!value.isNull()) continue;
    value = replaceForms(isGiven ? alias->second : withoutItemDefaults(*field, fallback),
                         [](const Value& form) { return form.isNode() ? Value() : form; });
    if (const Value inner = nullsForLostMembers(below[name], value); inner.size() > 0)
      mergeValue(value, inner);
  }
}

bool canOverride(const Fields& node, const FieldSpec& field) {
  if (field.merging == Merging::NodeOnly) return false;
  if (field.syntax == Syntax::Instance || field.syntax == Syntax::Arguments) return node.instance != nullptr;
  // A model's part can hold a light or a camera beside its mesh.
  return field.source == Source::None || field.source == node.source || givenMembers(field, node) != 0;
}

void copyField(FieldWriter& base, const FieldSpec& field, const Fields& patch) {
  const bool isRare = field.storage.root == FieldStorage::Root::Rare;
  field.storage.copy(base.root(field.storage), isRare ? static_cast<const void*>(patch.rare.get()) : &patch);
}

/// The innermost file that gives a component decides whether it is plain data.
void overlayComponents(RareFields& base, const RareFields& patch) {
  for (const std::string_view type : kNewerComponents) {
    if ((base.plainComponents | patch.plainComponents) == 0 || !base.components[type].isNull()) continue;
    const unsigned bit = newerComponentBit(type);
    base.plainComponents = (base.plainComponents & ~bit) | (patch.plainComponents & bit);
  }
  mergeComponents(base.components, patch.components);
}

void overlayField(FieldWriter& base, const FieldSpec& field, const Fields& patch) {
  if (field.syntax == Syntax::Components) {
    overlayComponents(base.rare(), *patch.rare);
  } else if (field.storage.type == FieldStorage::Type::Value) {
    mergeScoped(base.member<Value>(field), storedValue<Value>(field.storage, patch));
  } else if (field.syntax == Syntax::Object) {
    overlayStoredMembers(base, field, patch);
  } else {
    copyField(base, field, patch);
  }
}

void overlayMaterial(std::vector<NamedMaterial>& base, const NamedMaterial& patch) {
  const auto old = std::ranges::find(base, patch.name, &NamedMaterial::name);
  if (old == base.end()) return base.push_back(patch);
  auto merged = std::make_shared<Fields>(*old->fields);
  overlayFields(*merged, *patch.fields);
  old->fields = std::move(merged);
}

}  // namespace

bool overrideCanSet(const Fields& node, bool inModel, std::string_view field) {
  const FieldSpec* const row = nodeFieldTable().find(field);
  // A model's meshes are its own geometry, and have no `mesh` fields.
  return row == nullptr || (canOverride(node, *row) && !(inModel && row->source == Source::Mesh));
}

void overlayFields(Fields& base, const Fields& patch) {
  overlayValues(base, patch);
  const auto isReplaced = [&](const Binding& binding) { return givesField(patch, *binding.field); };
  if (bindingsOf(patch).empty() && std::ranges::none_of(bindingsOf(base), isReplaced)) return;
  std::vector<Binding>& bindings = FieldWriter(base).rare().bindings;
  std::erase_if(bindings, isReplaced);
  for (const Binding& binding : bindingsOf(patch)) {
    if (canOverride(base, topFieldOf(*binding.field))) bindings.push_back(binding);
  }
}

void overlayValues(Fields& base, const Fields& patch) {
  FieldWriter out(base);
  // A `parent` changes the hierarchy, and is no value of the node.
  unsigned given = patch.set & ~(Fields::kTransform | Fields::kSwitches | Fields::kParent);
  for (const FieldSpec& field : nodeFieldTable()) {
    if (given == 0 && patch.source == Source::None) break;
    const bool isGiven =
        field.source != Source::None ? field.source == patch.source : (given & field.bit) != 0;
    given &= ~field.bit;
    if (!isGiven || !canOverride(base, field)) continue;
    base.set |= field.bit;
    overlayField(out, field, patch);
  }
  for (const FileField& file : filesOf(patch)) overlayFile(out.rare().files, file);
  for (const NamedMaterial& named : materialsOf(patch)) overlayMaterial(out.rare().materials, named);
}

void overlayStoredMembers(FieldWriter& base, const FieldSpec& object, const Fields& patch) {
  unsigned given = givenMembers(object, patch);
  if (given == 0) return;
  addGivenMembers(object, base.address(object.storage), given);
  for (const FieldSpec& member : object.members) {
    if ((given & member.bit) == 0) continue;
    copyField(base, member, patch);
    given &= ~member.bit;
    if (given == 0) return;
  }
}

void overlayFile(std::vector<FileField>& base, const FileField& patch) {
  const auto old = std::ranges::find(base, patch.field, &FileField::field);
  (old != base.end() ? *old : base.emplace_back()) = patch;
}

void mergeOverride(Value& base, const Value& over) {
  for (const auto& member : over.members()) {
    if (const std::string_view rival = rivalOf(member.first); !rival.empty()) base.erase(rival);
    if (member.first == "prefab" || member.first == "model")
      base.erase(member.first == "prefab" ? "model" : "prefab");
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
      spellDefaults(hidden, fields, over["components"][name], type->fields);
    mergeValue(over, nestedIn(FieldPath{"components", name}, std::move(hidden)));
  }
  if (Value args = nullsForLostMembers(below.rare->make["args"], wanted.rare->make["args"]); args.size() > 0)
    mergeValue(over, nestedIn(FieldPath{"make", "args"}, std::move(args)));
}

}  // namespace diorama
