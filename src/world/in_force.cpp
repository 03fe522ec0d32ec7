// The value that a field has now, with defaults filled in.
#include <algorithm>
#include <cmath>

#include "compose/values.hpp"
#include "world/addresses.hpp"
#include "world/describe.hpp"

namespace diorama {
namespace {

Value colorValue(Vec3 linear) { return linearToSrgb(linear); }

Value materialInForce(const NodeState& state) {
  const Material m =
      state.look && !state.look->mesh->primitives.empty() ? state.look->material(0) : Material{};
  return Value::Object{{"color", colorValue(m.color)}, {"roughness", m.roughness},
                       {"metalness", m.metalness},     {"emissive", colorValue(m.emissive)},
                       {"opacity", m.color.a},         {"unlit", m.unlit},
                       {"doubleSided", m.doubleSided}};
}

Value meshInForce(const MeshFields& mesh) {
  switch (mesh.kind) {
    case MeshKind::Box:
      return Value::Object{{"kind", "box"}, {"size", mesh.size}};
    case MeshKind::Plane:
      return Value::Object{{"kind", "plane"}, {"size", Value::Array{mesh.size.x, mesh.size.z}}};
    case MeshKind::Sphere:
      return Value::Object{{"kind", "sphere"}, {"radius", mesh.radius}, {"segments", mesh.segments}};
    case MeshKind::Cylinder:
      break;
  }
  return Value::Object{
      {"kind", "cylinder"}, {"radius", mesh.radius}, {"height", mesh.height}, {"segments", mesh.segments}};
}

Value finiteOrNull(float number) { return std::isfinite(number) ? Value(number) : Value(); }

Value lightInForce(const Light& light) {
  constexpr std::array kKinds{"sun", "point", "spot"};
  return Value::Object{{"kind", kKinds[static_cast<std::size_t>(light.kind)]},
                       {"color", light.color},
                       {"intensity", light.intensity},
                       {"range", finiteOrNull(light.range)},
                       {"angle", light.angle}};
}

Value cameraInForce(const Camera& camera) {
  return Value::Object{{"fov", camera.fov},
                       {"near", camera.near},
                       {"far", finiteOrNull(camera.far)},
                       {"ortho", camera.ortho > 0 ? Value(camera.ortho) : Value()}};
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

}  // namespace

Value World::get(NodeId id, std::string_view field) const {
  WorldState& world = *state_;
  const NodeRef node = world.find(id);
  if (!node) return {};
  const FieldPath path = splitField(field);
  const std::string& key = path[0];
  const NodeState& state = world.stateOf(node);
  const auto isSwitch = [&](const auto& entry) { return entry.first == key; };
  Value value;
  if (key == "position" || key == "rotation" || key == "scale") {
    const Transform local = transform(id);
    value = key == "rotation" ? Value(local.rotation) : Value(key == "scale" ? local.scale : local.position);
  } else if (key == "eulerAngles") {
    value = toEuler(transform(id).rotation);
    if ((state.written & Fields::kRotation) == 0) {
      const Value fields = fileDefinition(world, node);
      if (const Value* written = fields.find(key)) value = *written;
    }
  } else if (key == "components") {
    const ComponentType* type = path.size() > 1 ? world.registry.find(path[1]) : nullptr;
    world.noteRead(id, Change::kComponents, type != nullptr ? type->id : Change::kAnyComponent);
    value = componentsInForce(world, node, path.size() > 1 ? &path[1] : nullptr);
    noteReferences(world, value);
  } else if (const auto* entry = std::ranges::find_if(kSwitchNames, isSwitch); entry != kSwitchNames.end()) {
    world.noteRead(id, Change::kRestyled);
    const bool inherited = (entry->second & Flags::kNearest) != 0;
    value = inherited ? (world.flagsOf(node) & entry->second) == 0 : (state.on & entry->second) != 0;
  } else {
    const Source source = state.fields->source;
    if (key == "tags") value = Value::Array{};
    if (key == "material" && (state.look || source == Source::Model || world.modelNodeOf(node) != nullptr)) {
      value = materialInForce(state);
    }
    if (key == "mesh" && source == Source::Mesh && !world.modelNodeOf(node))
      value = meshInForce(state.fields->mesh);
    if (const auto found = light(id); found && key == "light") value = lightInForce(*found);
    if (const auto found = camera(id); found && key == "camera") value = cameraInForce(*found);
    ReadSet* reads = std::exchange(world.reads, nullptr);
    const Value fields = definition(id);
    world.reads = reads;
    if (const Value* written = fields.find(key)) mergeValue(value, *written);
  }
  const Value* found = valueAt(value, std::span(path).subspan(1));
  return found != nullptr ? *found : Value();
}

}  // namespace diorama
