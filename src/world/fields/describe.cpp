#include "world/describe.hpp"

#include <algorithm>
#include <ranges>

#include "compose/overrides/override_index.hpp"
#include "compose/overrides/override_rule.hpp"
#include "compose/parameters/binding.hpp"
#include "document/format/component_values.hpp"
#include "world/addresses.hpp"
#include "world/arguments.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"
#include "world/sync.hpp"

namespace diorama {

/// Listing a world asks about each part of each instance in turn; this keeps that from reading the same
/// text again and again.
struct DefinitionCache {
  static constexpr std::size_t kMaxParts = 1U << 16U;

  std::uint64_t version = 0;
  /// Null for a part whose fields depend on arguments.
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
    return field.first == "removed" || field.first == "parent" ||

           !overrideCanSet(*world.stateOf(node).fields, world.modelNodeOf(node) != nullptr, field.first);
  });
  mergeOverride(fields, layer);
  dropRemovedComponents(fields);
}

/// Merges a node's layers. `fieldsOf(layer)` gives the fields of each, or some of them.
template <class FieldsOf>
Value mergeLayers(const WorldState& world, NodeRef node, std::span<const Layer> layers,
                  const FieldsOf& fieldsOf) {
  const std::size_t own = ownLayerIn(layers);
  Value fields = Value::Object{};
  for (std::size_t i = 0; i < layers.size(); ++i) {
    Value layer = fieldsOf(layers[i]);
    if (own != layers.size() && i < own)
      std::erase_if(layer.editMembers(),
                    [](const Value::Member& field) { return staysWithRoot(field.first); });
    if (i == 0 && layers[i].override < 0) {
      fields = std::move(layer);
    } else if (layers[i].override < 0) {
      if (const Value* was = layer.find("was")) fields.set("was", *was);
      mergeLayer(fields, std::move(layer), world, node);
    } else {
      mergeLayer(fields, std::move(layer), world, node);
    }
  }
  if (node.isPart()) fields.erase("removed");
  return fields;
}

Value computedDefinition(WorldState& world, NodeRef node) {
  return mergeLayers(world, node, layersOf(world, node), [&](const Layer& layer) {
    return computedLayer(world, node, layer, valueOfLayer(layer));
  });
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
  const NodeSite site = siteOfSlot(world, node.slot);
  const Template* const source = slot.instance ? &slot.instance->source() : nullptr;
  std::vector<Layer> layers;
  if (node.isPart()) {
    layers = layersOf(*source, node.part);
    addOverrideLayers(layers, *site.in.file, site.def, *source, node.part, site.routed,
                      source->info[node.part].level + 1);
  } else if (slot.placed->level != PlacedFile::kRootLevel) {
    addNodeLayers(layers, *site.in.file, site.def, source, site.routed, 1);
  } else {
    for (const std::shared_ptr<PlacedFile>& level :
         world.store->sceneOf(node.slot).levels | std::views::reverse) {
      const DefId root = rootNodeOf(*level->file->document);
      addNodeLayers(layers, *level->file, root, nullptr, level->routes.to(root), 1);
    }
  }
  return layers;
}

std::size_t ownLayerIn(std::span<const Layer> layers) {
  for (std::size_t i = layers.size(); i-- > 0;) {
    if (layers[i].override < 0) return i;
  }
  return layers.size();
}

bool staysWithRoot(std::string_view field) {
  const FieldSpec* const row = nodeFieldTable().find(field);
  return row != nullptr && (row->syntax == Syntax::Instance || row->syntax == Syntax::Arguments ||
                            row->merging == Merging::NodeOnly);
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
  const bool isRouted = slot.placed->level == PlacedFile::kRootLevel ||
                        !slot.placed->routes.to(world.slots[node.slot].def).empty();
  if (!node.isPart() || isRouted) return computedDefinition(world, node);
  DefinitionCache& cache = definitionCache(world);
  const auto [entry, isNew] = cache.parts.try_emplace({&slot.instance->source(), node.part});
  if (isNew) {
    bool computes = false;
    entry->second =
        mergeLayers(world, node, layersOf(slot.instance->source(), node.part), [&](const Layer& layer) {
          Value fields = valueOfLayer(layer);
          computes = computes || holdsComputed(fields);
          return fields;
        });
    if (computes) entry->second = {};
  }
  if (entry->second.isNull()) return computedDefinition(world, node);
  Value fields = entry->second;
  if (slot.instance->ownNumber(node.part) == 0) return fields;
  if (std::exchange(cache.slot, node.slot) != node.slot) cacheOverrides(cache, world.slots, node.slot);
  for (auto [at, end] = cache.overrides.equal_range(node.part); at != end; ++at) {
    if (holdsComputed(at->second)) return computedDefinition(world, node);
    mergeLayer(fields, at->second, world, node);
  }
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
  const auto only = [&](const Value& layer) {
    Value kept = Value::Object{};
    // A swap to the other kind of file takes this key away.
    for (const auto& [name, value] : layer.members()) {
      if (name == key || (staysWithRoot(key) && isSourceField(name))) kept.set(name, value);
    }
    return kept;
  };
  Value fields = mergeLayers(world, node, layersOf(world, node), [&](const Layer& layer) {
    return computedLayer(world, node, layer,
                         layer.override >= 0
                             ? only(overrideText(*layer.file, layer.def, layer.override).fields)
                             : only(layer.file->document->styleValue(layer.def)));
  });
  mergeLayer(fields, only(runTimeWrites(world, node.slot, world.id(node).part)), world, node);
  return fields[key];
}

void putLiveFields(Value& fields, const Transform& local, DVec3 position, std::uint16_t on,
                   std::uint16_t bits) {
  if ((bits & Fields::kPosition) != 0) fields.set("position", Value::position(position));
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
  if (state.written != 0) putLiveFields(fields, transform(id), exactPosition(id), state.on, state.written);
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
