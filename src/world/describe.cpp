#include "world/describe.hpp"

#include <algorithm>
#include <charconv>

#include "compose/values.hpp"
#include "world/addresses.hpp"
#include "world/hierarchy.hpp"
#include "world/sync.hpp"

namespace diorama {

/// Listing a world asks about each part of each instance in turn; this keeps that from reading the same
/// text again and again.
struct DefinitionCache {
  static constexpr std::size_t kMaxParts = 1U << 16U;

  std::uint64_t version = 0;
  std::map<std::pair<const Template*, PartIndex>, Value> parts;
  SlotIndex slot = 0;
  /// That slot's overrides as written, by their target.
  std::multimap<PartIndex, Value> overrides;
};

namespace {

/// One entry of `overrides`, as written.
struct WrittenOverride {
  FieldPath path;
  const Value* fields = nullptr;
};

/// In the order of InstanceFields::overrides, where those nested in an override follow it.
void listOverrides(const Value& holder, const FieldPath& prefix, std::vector<WrittenOverride>& out) {
  for (const auto& [address, fields] : holder["overrides"].members()) {
    FieldPath path = prefix;
    path.insert(path.end(), {"overrides", address});
    out.push_back({path, &fields});
    listOverrides(fields, path, out);
  }
}

/// The fields that a layer holds. `path` receives the way to them from the layer's node.
Value valueOfLayer(const Layer& layer, FieldPath* path = nullptr) {
  Value fields = layer.file->document->value(layer.def);
  if (layer.override >= 0) {
    std::vector<WrittenOverride> overrides;
    listOverrides(fields, {}, overrides);
    if (path != nullptr) *path = overrides[layer.override].path;
    fields = Value(*overrides[layer.override].fields);
  }
  fields.erase("overrides");
  return fields;
}

void mergeLayer(Value& fields, const Value& layer, Source source) {
  for (const auto& [key, value] : layer.members()) {
    const bool isSource = key == "mesh" || key == "light" || key == "camera" || key == "make";
    if (key == "removed" || key == "overrides" || (isSource && key != sourceName(source))) continue;
    if (key == "rotation" || key == "eulerAngles")
      fields.erase(key == "rotation" ? "eulerAngles" : "rotation");
    Value* old = fields.find(key);
    if (old == nullptr) old = &fields.set(key, Value());
    key == "components" ? mergeComponents(*old, value) : mergeValue(*old, value);
  }
}

DefinitionCache& definitionCache(WorldState& world) {
  if (!world.definitions || world.definitions->version != world.structureVersion ||
      world.definitions->parts.size() > DefinitionCache::kMaxParts) {
    world.definitions = std::make_shared<DefinitionCache>(DefinitionCache{.version = world.structureVersion});
  }
  return *world.definitions;
}

void cacheOverrides(DefinitionCache& cache, const Slot& slot) {
  cache.overrides.clear();
  if (slot.state.fields->instance->overrides.empty()) return;
  const Value node = slot.unit->file->document->value(slot.def);
  std::vector<WrittenOverride> written;
  listOverrides(node, {}, written);
  for (std::size_t i = 0; i < written.size(); ++i) {
    const std::string& address = slot.state.fields->instance->overrides[i].address;
    cache.overrides.emplace(resolvePart(slot.instance->source(), address), *written[i].fields);
  }
}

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

/// A reference reads as null once its target is removed, and as a node again once that is back.
void noteReferences(const WorldState& world, const Value& value) {
  if (world.reads == nullptr) return;
  replaceForms(value, [&](const Value& form) {
    if (form.isNode()) world.noteRead(form.asNode(), Change::kHierarchy);
    return Value();
  });
}

void appendLeaves(const Value& value, const std::string& prefix, std::vector<std::string>& out) {
  for (const auto& [key, member] : value.members()) {
    const std::string field = prefix + key;
    if (isMergeable(member) && member.size() > 0) {
      appendLeaves(member, field + ".", out);
    } else if (std::ranges::find(out, field) == out.end()) {
      out.push_back(field);
    }
  }
}

/// How many segments of the path this layer follows, if it sets the field or replaces what holds it.
std::size_t settingDepth(const Value& layer, std::span<const std::string> path) {
  for (std::size_t depth = 1; depth <= path.size(); ++depth) {
    const Value* value = valueAt(layer, path.first(depth));
    if (value == nullptr) return 0;
    if (depth == path.size() || !isMergeable(*value)) return depth;
  }
  return 0;
}

void appendSettings(WorldState& world, NodeRef node, FieldPath path, std::vector<Assignment>& out) {
  const std::vector<Layer> layers = layersOf(world, node);
  std::for_each(layers.rbegin(), layers.rend(), [&](const Layer& layer) {
    FieldPath whole;
    const Value fields = valueOfLayer(layer, &whole);
    if (path[0] == "rotation" || path[0] == "eulerAngles") {
      path[0] = fields.find("rotation") != nullptr ? "rotation" : "eulerAngles";
    }
    const std::span<const std::string> found = std::span(path).first(settingDepth(fields, path));
    if (found.empty()) return;
    whole.insert(whole.end(), found.begin(), found.end());
    out.push_back(
        {layer.file->document->locate(layer.def, whole), *valueAt(fields, found), layer.override >= 0});
  });
}

}  // namespace

FieldPath splitField(std::string_view dotted) {
  FieldPath path;
  for (std::size_t dot = 0; dot != std::string_view::npos; dotted.remove_prefix(dot + 1)) {
    dot = dotted.find('.');
    path.emplace_back(dotted.substr(0, dot));
  }
  return path;
}

const Value* valueAt(const Value& root, std::span<const std::string> path) {
  const Value* value = &root;
  for (const std::string& key : path) {
    std::size_t index = 0;
    const char* end = key.data() + key.size();
    if (value->isArray() && !key.empty() && std::from_chars(key.data(), end, index).ptr == end) {
      value = index < value->size() ? &(*value)[index] : nullptr;
    } else {
      value = value->find(key);
    }
    if (value == nullptr) break;
  }
  return value;
}

std::vector<Layer> layersOf(WorldState& world, NodeRef node) {
  const Slot& slot = world.slots[node.slot];
  if (!node.isPart()) return {Layer{slot.unit->file, slot.def}};
  std::vector<Layer> layers = layersOf(slot.instance->source(), node.part);
  addOverrideLayers(layers, *slot.unit->file, slot.def, slot.instance->source(), node.part);
  return layers;
}

Value fileDefinition(WorldState& world, NodeRef node) {
  const Slot& slot = world.slots[node.slot];
  if (!node.isPart()) return valueOfLayer({slot.unit->file, slot.def});
  const Source source = world.stateOf(node).fields->source;
  DefinitionCache& cache = definitionCache(world);
  const auto [entry, isNew] = cache.parts.try_emplace({&slot.instance->source(), node.part}, Value::Object{});
  if (isNew) {
    for (const Layer& layer : layersOf(slot.instance->source(), node.part)) {
      mergeLayer(entry->second, valueOfLayer(layer), source);
    }
  }
  Value fields = entry->second;
  if (slot.instance->ownNumber(node.part) == 0) return fields;
  if (std::exchange(cache.slot, node.slot) != node.slot) cacheOverrides(cache, slot);
  for (auto [at, end] = cache.overrides.equal_range(node.part); at != end; ++at)
    mergeLayer(fields, at->second, source);
  return fields;
}

void putLiveFields(Value& fields, const Transform& local, std::uint16_t on, std::uint16_t bits) {
  if ((bits & Fields::kPosition) != 0) fields.set("position", local.position);
  if ((bits & Fields::kRotation) != 0) {
    fields.erase("eulerAngles");
    fields.set("rotation", local.rotation);
  }
  if ((bits & Fields::kScale) != 0) fields.set("scale", local.scale);
  for (const auto& [name, bit] : kSwitchNames) {
    if ((bits & bit) != 0) fields.set(name, (on & bit) != 0);
  }
}

Value World::definition(NodeId id) const {
  WorldState& world = *state_;
  const NodeRef node = world.find(id);
  if (!node) return {};
  world.noteRead(id, Change::kMoved | Change::kRestyled | Change::kComponents);
  const NodeState& state = world.stateOf(node);
  Value fields = fileDefinition(world, node);
  if (state.written != 0) putLiveFields(fields, transform(id), state.on, state.written);
  if (const SlotExtra* extra = world.slots[node.slot].extra.get(); extra && extra->writes.contains(id.part)) {
    mergeLayer(fields, extra->writes.at(id.part), state.fields->source);
  }
  const RareFields* rare = state.fields->rare.get();
  if (rare == nullptr) return fields;
  if (!rare->make.isNull()) fields.set("make", writtenValue(world, node, rare->make)).erase("$file");
  if (rare->components.isNull()) return fields;
  Value& components = fields.set("components", writtenValue(world, node, rare->components));
  for (auto& [name, values] : components.editMembers()) {
    const ComponentType* type = world.registry.find(name);
    ComponentEntry* entry = type != nullptr ? findComponent(world, id, type->id) : nullptr;
    if (entry == nullptr) continue;
    const Value changed = changedFields(world, world.components.pools[type->id], *entry, false);
    for (const auto& [key, value] : changed.members()) values.set(key, value);
  }
  noteReferences(world, components);
  return fields;
}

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

std::vector<Assignment> World::why(NodeId id, std::string_view field) const {
  std::vector<Assignment> settings;
  const FieldPath path = splitField(field);
  // A model's parts take their material from those above them too.
  for (NodeRef node = state_->find(id); node; node = parentOf(*state_, node)) {
    appendSettings(*state_, node, path, settings);
    if (path[0] != "material" || state_->modelNodeOf(node) == nullptr) break;
  }
  return settings;
}

std::vector<Assignment> World::why(std::string_view field, SceneId scene) const {
  const SceneState* open = state_->scene(scene);
  if (open == nullptr) return {};
  const Document& document = *open->unit->file->document;
  const FieldPath path = splitField(field);
  const Value settings = document.value(kFileDef);
  const Value* value = valueAt(settings, path);
  if (value == nullptr) return {};
  return {{document.locate(kFileDef, path), *value}};
}

std::vector<std::string> World::overridden(NodeId id) const {
  std::vector<std::string> fields;
  const NodeRef node = state_->find(id);
  if (!node || !node.isPart()) return fields;
  const Instance& instance = *state_->slots[node.slot].instance;
  if (instance.ownNumber(node.part) == 0 && !instance.source().info[node.part].overridden) return fields;
  for (const Layer& layer : layersOf(*state_, node)) {
    if (layer.override >= 0) appendLeaves(valueOfLayer(layer), "", fields);
  }
  return fields;
}

Location World::location(NodeId id) const {
  NodeRef node = state_->find(id);
  if (!node) return {};
  const Instance* instance = state_->slots[node.slot].instance.get();
  if (state_->modelNodeOf(node) != nullptr) {
    const Template* source = &instance->source();
    for (PartIndex part = node.part; !source->model;) {
      const PartInfo& info = source->info[part];
      source = source->entries[info.def].source.get();
      part = info.inner;
    }
    return {source->file->path};
  }
  const Layer layer = layersOf(*state_, node).front();
  return layer.file->isScratch ? Location{layer.file->path} : layer.file->document->locate(layer.def);
}

}  // namespace diorama
