// The value that a field has now, with defaults filled in.
#include <memory>
#include <utility>

#include "compose/overrides/composed_values.hpp"
#include "compose/overrides/override_rule.hpp"
#include "world/addresses.hpp"
#include "world/describe.hpp"
#include "world/store/store.hpp"

namespace diorama {
namespace {

/// With only the members that its kind of shape has.
Value meshInForce(const FieldSpec& field, const Fields& fields) {
  Value mesh = fieldValue(field, fields);
  for (const FieldSpec& member : field.members) {
    if ((member.kinds >> static_cast<unsigned>(fields.mesh.kind) & 1U) == 0) mesh.erase(member.name.key);
  }
  return mesh;
}

Value lightInForce(const FieldSpec& field, const Light& light) {
  return fieldValue(field,
                    {.rare = std::make_shared<RareFields>(RareFields{.light = LightFields::of(light)})});
}

/// The node's components with defaults and live values: all of them, or the one named.
Value componentsInForce(WorldState& world, NodeRef node, const std::string* only) {
  Value components = Value::Object{};
  const RareFields* rare = world.stateOf(node).fields->rare.get();
  if (rare == nullptr) return components;
  for (const auto& [name, written] : rare->components.members()) {
    if (written.isNull() || (only != nullptr && name != *only)) continue;
    const ComponentType* type = world.registry.find(name);
    const ComponentEntry* entry = type != nullptr ? findComponent(world, world.id(node), type->id) : nullptr;
    Value& values =
        components.set(name, entry != nullptr ? Value::Object{} : evaluateValue(world, node, written));
    if (entry == nullptr) continue;
    for (const FieldInfo& field : world.components.pools[type->id].type->fields) {
      values.set(field.name, field.get(entry->data));
    }
  }
  return components;
}

/// A single value inside a slot's `material`, `mesh`, `light` or `camera`, as code or the file spells it.
/// Null when neither gives it, and for any other field.
const Value* speltMember(const WorldState& world, SlotIndex slot, std::string_view field) {
  const std::size_t dot = field.find('.');
  const FieldSpec* top =
      dot != std::string_view::npos ? nodeFieldTable().find(field.substr(0, dot)) : nullptr;
  if (top == nullptr || top->storage.type == FieldStorage::Type::Value) return nullptr;
  const FieldSpec* row = top->members.find(field.substr(dot + 1));
  // A size is fitted to the kind of shape, which a later write may change.
  if (row == nullptr || row->syntax == Syntax::Size) return nullptr;
  const SlotContent& content = world.slots.content(slot);
  if (const Value* written = content.writes ? (*content.writes)[top->name.key].find(row->name.key) : nullptr)
    return written;
  const DefId def = world.slots[slot].def;
  if (!bindingsOf(*content.placed->file->document->fields(def)).empty() ||
      !content.placed->routes.to(def).empty())
    return nullptr;
  return content.placed->file->document->styleValue(def)[top->name.key].find(row->name.key);
}

}  // namespace

bool hasMaterial(const WorldState& world, NodeRef node) {
  const NodeView state = world.stateOf(node);
  return state.look || state.fields->source == Source::Model || world.modelNodeOf(node) != nullptr;
}

MaterialFields drawnMaterial(const NodeView& state) {
  const Material m =
      state.look && !state.look->mesh->primitives.empty() ? state.look->material(0) : Material{};
  MaterialFields drawn{.unlit = m.unlit,
                       .doubleSided = m.doubleSided,
                       .color = linearToSrgb(m.color),
                       .emissive = linearToSrgb(m.emissive),
                       .roughness = m.roughness,
                       .metalness = m.metalness,
                       .opacity = m.color.a,
                       .transmission = m.transmission,
                       .ior = m.ior,
                       .clearcoat = m.clearcoat};
  // Colours that were given are returned to the bit, which the way through linear light does not do.
  const MaterialFields& given = state.look ? state.look->paintOf(0) : state.fields->material;
  Fields result{.material = drawn};
  FieldWriter out(result);
  overlayStoredMembers(out, *findField("material"), {.material = given});
  return result.material;
}

Value World::get(NodeId id, std::string_view field) const {
  WorldState& world = *state_;
  const NodeRef node = world.slots.find(id);
  if (!node) return {};
  if (const Value* spelt = node.isPart() ? nullptr : speltMember(world, node.slot, field)) {
    world.noteRead(id, Change::kRestyled);
    return *spelt;
  }
  const FieldPath path = splitField(field);
  const std::string& key = path[0];
  const NodeView state = world.stateOf(node);
  const FieldSpec* const row = nodeFieldTable().find(key);
  Value value;
  if (key == "position") {
    value = Value::position(exactPosition(id));
  } else if (key == "rotation" || key == "scale") {
    const Transform local = transform(id);
    value = key == "rotation" ? Value(local.rotation) : Value(local.scale);
  } else if (key == "eulerAngles") {
    value = toEuler(transform(id).rotation);
    if ((state.written & Fields::kRotation) == 0) {
      const Value fields = fileDefinition(world, node);
      if (const Value* written = fields.find(key)) value = *written;
    }
  } else if (key == "extras" && world.modelNodeOf(node) != nullptr) {
    value = extras(id);
  } else if (key == "args" &&
             (state.fields->instance || world.store->sceneOf(node.slot).rootNode == node.slot) &&
             arguments(id).size() > 0) {
    value = arguments(id);
  } else if (key == "components") {
    const ComponentType* type = path.size() > 1 ? world.registry.find(path[1]) : nullptr;
    world.noteRead(id, Change::kComponents, type != nullptr ? type->id : Change::kAnyComponent);
    value = componentsInForce(world, node, path.size() > 1 ? &path[1] : nullptr);
    noteReferences(world, value);
  } else if (row != nullptr && row->syntax == Syntax::Switch && row->merging == Merging::Overridable) {
    world.noteRead(id, Change::kRestyled);
    const bool inherited = (row->bit & Flags::kNearest) != 0;
    value = inherited ? (world.flagsOf(node) & row->bit) == 0 : (state.on & row->bit) != 0;
  } else {
    if (key == "tags") value = Value::Array{};
    if (key == "material" && hasMaterial(world, node)) {
      value = fieldValue(*row, {.material = drawnMaterial(state)});
    }
    if (key == "mesh" && state.fields->source == Source::Mesh && !world.modelNodeOf(node))
      value = meshInForce(*row, *state.fields);
    if (const auto found = light(id); found && key == "light") value = lightInForce(*row, *found);
    if (camera(id) && key == "camera") value = fieldValue(*row, *state.fields);
    // Code that reads an object and writes it back must not give an older file a newer key.
    for (const FieldSpec& member : row != nullptr && path.size() == 1 ? row->members : FieldList{}) {
      if (member.version > 1) value.erase(member.name.key);
    }
    if (const Value written = writtenField(world, node, key); !written.isNull()) mergeValue(value, written);
  }
  const Value* found = valueAt(value, std::span(path).subspan(1));
  return found != nullptr ? *found : Value();
}

}  // namespace diorama
