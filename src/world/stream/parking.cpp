#include "world/stream/parking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compose/overrides/composed_values.hpp"
#include "core/text.hpp"
#include "core/value_identity.hpp"
#include "document/format/component_values.hpp"
#include "world/addresses.hpp"
#include "world/describe.hpp"
#include "world/fields/writes.hpp"
#include "world/store/cell_slots.hpp"
#include "world/store/slots.hpp"
#include "world/stream/bookmarks.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

Value withoutNodes(Value value) {
  return replaceForms(std::move(value), [](const Value& form) { return form.isNode() ? Value() : form; });
}

/// ParkedNode::objects, with their references. A transient component that code added is in no list of writes,
/// so it is here too.
Value changedObjectsOf(WorldState& world, NodeId node) {
  Value objects;
  for (const std::uint32_t type : componentTypesOf(world, node)) {
    const ComponentPool& pool = world.components.pools[type];
    const Value changed = changedFields(world, pool, *findComponent(world, node, type), true);
    if (changed.size() > 0 || (pool.type->transient && !runTimeWrites(world, node.slot, node.part).isNull()))
      objects.set(pool.type->name, changed);
  }
  return objects;
}

Result<> restoreWrites(World& owner, NodeId node, const Value& writes) {
  Result<> result;
  // Arguments come first, since other fields may be computed from them.
  WorldState& world = owner.state();
  // They were checked when code gave them, and checking them again would load a cell that takes them.
  if (const Value* args = writes.find("args"))
    result = writeFields(world, world.find(node), Value::Object{{"args", *args}});
  for (const auto& [key, value] : writes.members()) {
    if (key == "removed") {
      owner.remove(node);
    } else if (key != "args" && key != "components") {
      if (Result<> set = owner.set(node, key, value); !set) result = std::move(set);
    }
  }
  for (const auto& [name, fields] : writes["components"].members()) {
    const bool isTyped = !fields.isNull() && componentTypeOn(world, node, name) != nullptr;
    if (const NodeRef live = world.find(node); live && !isTyped) {
      if (Result<> set = writeComponent(world, live, name, fields); !set) result = std::move(set);
    } else if (live) {
      (void)writeComponent(world, live, name, Value::Object{});
    }
  }
  return result;
}

/// The values go in unchecked, as code that holds a pointer to the object has put them there.
void restoreObjects(WorldState& world, NodeId node, const Value& objects) {
  for (const auto& [name, fields] : objects.members()) {
    const ComponentType* const known = componentTypeOn(world, node, name);
    if (known == nullptr || !world.find(node)) continue;
    const std::uint32_t type = known->id;
    if (findComponent(world, node, type) == nullptr)
      (void)writeComponent(world, world.find(node), name, Value::Object{});
    ComponentEntry* const entry = findComponent(world, node, type);
    if (entry == nullptr) continue;
    for (const auto& [key, value] : fields.members()) {
      if (const FieldInfo* field = world.components.pools[type].type->field(key))
        field->set(entry->data, completed(*field, value, field->get(entry->data)));
    }
    entry->modified = true;
    world.record(node, Change::kComponents, type);
  }
}

/// An edit to a component's field overrules what code has put there, as it would have in a live node.
void dropEditedFields(const WorldState& world, NodeId node, ParkedNode& parked) {
  const RareFields* now = world.find(node) ? world.stateOf(world.find(node)).fields->rare.get() : nullptr;
  if (now == nullptr || !parked.source || parked.objects.size() == 0) return;
  for (auto& object : parked.objects.editMembers()) {
    std::erase_if(object.second.editMembers(), [&](const Value::Member& field) {
      return !identical(parked.source->components[object.first][field.first],
                        now->components[object.first][field.first]);
    });
  }
}

/// What code has done to the cell's own node since it was parked wins.
void restoreRootComponents(WorldState& world, NodeId cell, ParkedNode& parked) {
  const Value written = runTimeWrites(world, cell.slot, cell.part)["components"];
  for (const auto& [name, fields] : parked.writes["components"].members()) {
    if (fields.isNull() && written.find(name) == nullptr && world.find(cell))
      (void)writeComponent(world, world.find(cell), name, {});
  }
  if (parked.objects.size() == 0) return;
  const Value since = changedObjectsOf(world, cell);
  std::erase_if(parked.objects.editMembers(), [&](const Value::Member& object) {
    const ComponentType* type = world.registry.find(object.first);
    return type == nullptr || findComponent(world, cell, type->id) == nullptr;
  });
  restoreObjects(world, cell, parked.objects);
  restoreObjects(world, cell, since);
}

void reportLoss(World& owner, NodeId cell, const ParkedNode& parked, std::string_view why) {
  constexpr std::size_t kMostReported = 20;
  Diagnostics& lost = owner.state().store->cells.lost;
  if (lost.size() == kMostReported) return;
  const std::string what = parked.node.part.empty() ? "a node" : quote(parked.node.part);
  lost.push_back({Severity::Warning, "run-time-changes", owner.location(cell),
                  fmt::format("code had changed {} before {} was unloaded, and that is lost: {}", what,
                              quote(owner.address(cell)), why)});
}

}  // namespace

std::vector<ParkedNode> takeChanges(WorldState& world, SlotIndex slot,
                                    const std::function<bool(NodeRef)>& goes) {
  // In definition order, so that a node's arguments are written back before its parts are looked for.
  std::map<PartIndex, ParkedNode> changes;
  const auto entryFor = [&](NodeRef node) -> ParkedNode& {
    const auto [entry, isNew] = changes.try_emplace(node.part);
    if (isNew) entry->second = {bookmarkOf(world, node), {}, {}, world.stateOf(node).fields->rare};
    return entry->second;
  };
  for (NodeWrites& writes :
       mayDifferFromFile(world, slot) ? writesOf(world, slot) : std::vector<NodeWrites>{}) {
    const NodeRef node{slot, world.partIndex(slot, writes.node.part)};
    if (!goes(node)) continue;
    if (Value* components = writes.fields.find("components")) {
      for (auto& [name, fields] : components->editMembers()) {
        if (componentTypeOn(world, writes.node, name) != nullptr) fields = withoutNodes(std::move(fields));
      }
    }
    entryFor(node).writes = std::move(writes.fields);
  }
  NodeId last;
  forEachLink(world, slot, [&](const ComponentLink& link) {
    const NodeId id = world.components.pools[link.type].entries[link.entry].node;
    const NodeRef node = world.find(id);
    if (std::exchange(last, id) == id || !node || !goes(node)) return;
    if (Value objects = changedObjectsOf(world, id); objects.size() > 0)
      entryFor(node).objects = withoutNodes(std::move(objects));
  });
  if (SlotExtra* extra = world.slots.extra(slot)) {
    std::erase_if(extra->partWrites, [&](const auto& write) {
      const PartIndex part = world.partIndex(slot, write.first);
      return part >= 0 && goes({slot, part});
    });
  }
  std::vector<ParkedNode> parked;
  parked.reserve(changes.size());
  for (auto& entry : changes) parked.push_back(std::move(entry.second));
  return parked;
}

ParkedNode componentChangesOf(WorldState& world, NodeRef node) {
  const NodeId id = world.id(node);
  ParkedNode parked{bookmarkOf(world, node),
                    {},
                    withoutNodes(changedObjectsOf(world, id)),
                    world.stateOf(node).fields->rare,
                    true};
  Value saved;
  for (const std::uint32_t type : componentTypesOf(world, id)) {
    const ComponentPool& pool = world.components.pools[type];
    const Value changed = changedFields(world, pool, *findComponent(world, id, type), false);
    if (changed.size() > 0 && !pool.type->transient) saved.set(pool.type->name, withoutNodes(changed));
  }
  const Value written = runTimeWrites(world, node.slot, id.part);
  for (const auto& [name, fields] : written["components"].members()) {
    if (fields.isNull() && fileDefinition(world, node)["components"].find(name) != nullptr)
      saved.set(name, {});
  }
  parked.writes.set("components", std::move(saved));
  return parked;
}

bool keepLostComponents(WorldState& world, NodeId node, ParkedNode& parked) {
  // In one that stays, a field may now have the value that the node would have anyway. It then no longer
  // shows as changed, and the root's value would replace it.
  const Value shown = changedObjectsOf(world, node);
  for (const std::uint32_t type : componentTypesOf(world, node)) {
    const std::string& name = world.components.pools[type].type->name;
    for (Value* components : {&parked.objects, parked.writes.find("components")}) {
      Value* const fields = components->find(name);
      if (fields == nullptr) continue;
      for (const Value::Member& field : shown[name].members()) fields->erase(field.first);
      if (fields->size() == 0) components->erase(name);
    }
  }
  if (parked.writes["components"].size() == 0) parked.writes = {};
  return parked.objects.size() > 0 || !parked.writes.isNull();
}

void restoreChanges(World& owner, NodeId slot) {
  WorldState& world = owner.state();
  auto waiting = world.store->cells.parked.extract(slot);
  if (!waiting) return;
  for (ParkedNode& parked : waiting.mapped()) {
    const NodeRef node = follow(world, parked.node);
    // What a cell's own node has from the root of its prefab comes with the cell's parts.
    const NodeId cell = node && isUnloadedCell(world, node) && parked.isOfRoot
                            ? world.id(node)
                            : cellHolding(world, parked.node);
    if (cell) {
      world.store->cells.parked[cell.instance()].push_back(std::move(parked));
    } else if (!node) {
      if (!parked.writes["removed"].asBool()) reportLoss(owner, slot, parked, "its files no longer have it");
    } else if (parked.isOfRoot) {
      restoreRootComponents(world, world.id(node), parked);
    } else if (const NodeId id = world.id(node); world.find(id)) {
      if (const Result<> written = restoreWrites(owner, id, parked.writes); !written)
        reportLoss(owner, slot, parked, written.error().first().message);
      dropEditedFields(world, id, parked);
      restoreObjects(world, id, parked.objects);
    }
  }
}

}  // namespace diorama
