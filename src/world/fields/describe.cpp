#include "world/describe.hpp"

#include <algorithm>

#include "compose/overrides/override_index.hpp"
#include "compose/overrides/override_rule.hpp"
#include "document/format/component_values.hpp"
#include "world/addresses.hpp"
#include "world/store/slots.hpp"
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

/// Lays what takes effect of an override, or of run-time writes, over a node's fields.
void mergeLayer(Value& fields, Value layer, const WorldState& world, NodeRef node) {
  if (!layer.isObject()) return;
  std::erase_if(layer.editMembers(), [&](const Value::Member& field) {
    return field.first == "removed" ||
           !overrideCanSet(*world.stateOf(node).fields, world.modelNodeOf(node) != nullptr, field.first);
  });
  mergeOverride(fields, layer);
  dropRemovedComponents(fields);
}

DefinitionCache& definitionCache(WorldState& world) {
  if (!world.store->definitions || world.store->definitions->version != world.structureVersion ||
      world.store->definitions->parts.size() > DefinitionCache::kMaxParts) {
    world.store->definitions =
        std::make_shared<DefinitionCache>(DefinitionCache{.version = world.structureVersion});
  }
  return *world.store->definitions;
}

void cacheOverrides(DefinitionCache& cache, const SlotTable& slots, SlotIndex slot) {
  cache.overrides.clear();
  const SlotContent& content = slots.content(slot);
  const std::vector<Override>& overrides = content.fields->instance->overrides;
  if (overrides.empty()) return;
  const std::vector<WrittenOverride> written =
      writtenOverrides(content.placed->file->document->styleValue(slots[slot].def));
  for (std::size_t i = 0; i < written.size(); ++i)
    cache.overrides.emplace(resolvePart(content.instance->source(), overrides[i].address),
                            *written[i].fields);
}

}  // namespace

std::vector<Layer> layersOf(WorldState& world, NodeRef node) {
  const SlotContent& slot = world.slots.content(node.slot);
  const DefId def = world.slots[node.slot].def;
  if (!node.isPart()) return {Layer{slot.placed->file, def}};
  std::vector<Layer> layers = layersOf(slot.instance->source(), node.part);
  addOverrideLayers(layers, *slot.placed->file, def, slot.instance->source(), node.part);
  return layers;
}

Value valueOfLayer(const Layer& layer, FieldPath* path) {
  OverrideText text = layer.override >= 0 ? overrideText(*layer.file, layer.def, layer.override)
                                          : OverrideText{{}, layer.file->document->value(layer.def)};
  if (path != nullptr) *path = std::move(text.at);
  text.fields.erase("overrides");
  return std::move(text.fields);
}

void noteReferences(const WorldState& world, const Value& value) {
  if (world.reads == nullptr) return;
  replaceForms(value, [&](const Value& form) {
    if (form.isNode()) world.noteRead(form.asNode(), Change::kHierarchy);
    return Value();
  });
}

Value fileDefinition(WorldState& world, NodeRef node) {
  const SlotContent& slot = world.slots.content(node.slot);
  const DefId def = world.slots[node.slot].def;
  if (!node.isPart()) return valueOfLayer({slot.placed->file, def});
  DefinitionCache& cache = definitionCache(world);
  const auto [entry, isNew] = cache.parts.try_emplace({&slot.instance->source(), node.part}, Value::Object{});
  if (isNew) {
    for (const Layer& layer : layersOf(slot.instance->source(), node.part)) {
      if (layer.override < 0) {
        entry->second = valueOfLayer(layer);
      } else {
        mergeLayer(entry->second, valueOfLayer(layer), world, node);
      }
    }
    entry->second.erase("removed");
  }
  Value fields = entry->second;
  if (slot.instance->ownNumber(node.part) == 0) return fields;
  if (std::exchange(cache.slot, node.slot) != node.slot) cacheOverrides(cache, world.slots, node.slot);
  for (auto [at, end] = cache.overrides.equal_range(node.part); at != end; ++at)
    mergeLayer(fields, at->second, world, node);
  return fields;
}

Value writtenField(WorldState& world, NodeRef node, const std::string& key) {
  const RareFields* rare = world.stateOf(node).fields->rare.get();
  if (key == "make" && rare != nullptr && !rare->make.isNull()) {
    Value make = writtenValue(world, node, rare->make);
    make.erase("$file");
    return make;
  }
  if (key == "overrides") return {};
  Value fields = Value::Object{};
  const auto lay = [&](const Value& layer) {
    if (const Value* value = layer.find(key)) mergeLayer(fields, Value::Object{{key, *value}}, world, node);
  };
  for (const Layer& layer : layersOf(world, node)) {
    if (layer.override >= 0) {
      lay(overrideText(*layer.file, layer.def, layer.override).fields);
    } else if (const Value* value = layer.file->document->styleValue(layer.def).find(key)) {
      if (key != "removed" || !node.isPart()) fields.set(key, *value);
    }
  }
  lay(runTimeWrites(world, node.slot, world.id(node).part));
  return fields[key];
}

void putLiveFields(Value& fields, const Transform& local, std::uint16_t on, std::uint16_t bits) {
  if ((bits & Fields::kPosition) != 0) fields.set("position", local.position);
  if ((bits & Fields::kRotation) != 0) {
    fields.erase("eulerAngles");
    fields.set("rotation", local.rotation);
  }
  if ((bits & Fields::kScale) != 0) fields.set("scale", local.scale);
  for (const FieldSpec& field : nodeFieldTable()) {
    if (field.syntax == Syntax::Switch && field.merging == Merging::Overridable && (bits & field.bit) != 0)
      fields.set(field.name.key, (on & field.bit) != 0);
  }
}

Value World::definition(NodeId id) const {
  WorldState& world = *state_;
  const NodeRef node = world.find(id);
  if (!node) return {};
  world.noteRead(id, Change::kMoved | Change::kRestyled | Change::kComponents);
  const NodeView state = world.stateOf(node);
  Value fields = fileDefinition(world, node);
  if (state.written != 0) putLiveFields(fields, transform(id), state.on, state.written);
  mergeLayer(fields, runTimeWrites(world, node.slot, id.part), world, node);
  const RareFields* rare = state.fields->rare.get();
  if (rare == nullptr) return fields;
  if (!rare->make.isNull()) fields.set("make", writtenField(world, node, "make"));
  if (rare->components.isNull()) return fields;
  Value& components = fields.set("components", writtenValue(world, node, rare->components));
  for (auto& [name, values] : components.editMembers()) {
    const ComponentType* type = world.registry.find(name);
    ComponentEntry* entry = type != nullptr ? findComponent(world, id, type->id) : nullptr;
    if (entry == nullptr) continue;
    const ComponentPool& pool = world.components.pools[type->id];
    layChanges(pool.type->fields, values, changedFields(world, pool, *entry, false));
  }
  noteReferences(world, components);
  return fields;
}

}  // namespace diorama
