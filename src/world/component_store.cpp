#include "world/component_store.hpp"

#include <algorithm>

#include "compose/values.hpp"
#include "core/value_identity.hpp"
#include "document/component_values.hpp"
#include "world/addresses.hpp"
#include "world/hierarchy.hpp"
#include "world/state.hpp"

namespace diorama {
namespace {

constexpr std::size_t kComponentChunkBytes = 16384;

using Links = std::vector<ComponentLink>;

Links::iterator linkAt(Links& links, std::uint32_t part, std::uint32_t type) {
  return std::ranges::lower_bound(links, std::pair(part, type), {},
                                  [](const ComponentLink& link) { return std::pair(link.part, link.type); });
}

ComponentLink* linkOf(WorldState& world, NodeId node, std::uint32_t type) {
  if (!world.find(node.instance()) || !world.slots[node.slot].extra) return nullptr;
  Links& links = world.slots[node.slot].extra->components;
  const auto link = linkAt(links, node.part, type);
  return link != links.end() && link->part == node.part && link->type == type ? &*link : nullptr;
}

void* constructComponent(ComponentPool& pool) {
  const ComponentType& type = *pool.type;
  if (pool.spare.empty()) {
    const std::size_t count = std::max<std::size_t>(1, kComponentChunkBytes / type.size);
    const std::align_val_t alignment{type.alignment};
    auto* chunk = static_cast<char*>(::operator new(count * type.size, alignment));
    pool.chunks.emplace_back(chunk, [alignment](void* memory) { ::operator delete(memory, alignment); });
    for (std::size_t i = count; i > 0; --i) pool.spare.push_back(chunk + (i - 1) * type.size);
  }
  void* data = pool.spare.back();
  type.construct(data);
  pool.spare.pop_back();
  return data;
}

/// What the node's fields say of one field of a component, under its name or a former one. A struct that
/// they spell in several ways is merged in `merged`.
const Value* writtenField(const Fields* fields, const ComponentType& type, const FieldInfo& field,
                          Value& merged) {
  if (fields == nullptr || !fields->rare) return nullptr;
  const Value* found = nullptr;
  for (const auto& [key, value] : fields->rare->components[type.name].members()) {
    if (key != field.name && (field.options.was.empty() || type.field(key) != &field)) continue;
    const bool merges = found != nullptr && isSingleStruct(field);
    if (merges) mergeValue(merged = Value(*found), value);
    found = merges ? &merged : &value;
  }
  return found;
}

Value fieldValue(WorldState& world, NodeRef node, const FieldInfo& field, const Value* written,
                 std::vector<NodeId>* targets = nullptr) {
  if (written == nullptr) return field.defaultValue;
  return loadedValue(field, evaluateValue(world, node, *written, targets), field.defaultValue);
}

/// The value that a field got from `written`, when its references led to `ledTo`.
Value earlierValue(WorldState& world, NodeRef node, const FieldInfo& field, const Value* written,
                   std::span<const NodeId> ledTo) {
  if (written == nullptr) return field.defaultValue;
  std::size_t next = 0;
  const Value bound = replaceForms(*written, [&](const Value& form) {
    return form.find("$ref") != nullptr && next < ledTo.size() ? Value(ledTo[next++]) : form;
  });
  return fieldValue(world, node, field, &bound);
}

std::size_t countReferences(const Value* value) {
  std::size_t count = 0;
  std::vector<std::string> path;
  if (value != nullptr)
    visitForms(*value, path, [&](const Value& form) { count += form.find("$ref") ? 1 : 0; });
  return count;
}

void listReferrer(ReferrerIndex& index, const ComponentPool& pool, const ComponentEntry& entry) {
  if (!entry.targets.empty())
    index.add({entry.node, pool.type->id}, entry.source->rare->components[pool.type->name]);
}

/// Sets the fields for which the node's fields, or their references, say something new. The others keep
/// what code has put there.
void refillComponent(WorldState& world, const ComponentPool& pool, ComponentEntry& entry) {
  const NodeRef node = world.find(entry.node);
  if (!node) return;
  const auto old = std::exchange(entry.source, world.stateOf(node).fields);
  std::vector<NodeId> oldTargets = std::exchange(entry.targets, {});
  std::ranges::replace_if(oldTargets, [&](NodeId target) { return !world.find(target); }, NodeId{});
  std::span<const NodeId> oldRest = oldTargets;
  bool changed = false;
  for (const FieldInfo& field : pool.type->fields) {
    Value mergedBefore;
    Value mergedNow;
    const Value* before = writtenField(old.get(), *pool.type, field, mergedBefore);
    const Value* now = writtenField(entry.source.get(), *pool.type, field, mergedNow);
    if (before == nullptr && now == nullptr) continue;
    const std::size_t start = entry.targets.size();
    Value value = fieldValue(world, node, field, now, &entry.targets);
    const std::span<const NodeId> ledTo = oldRest.first(oldRest.empty() ? 0 : countReferences(before));
    oldRest = oldRest.subspan(ledTo.size());
    const bool same = before != nullptr && now != nullptr && identical(*before, *now);
    if (same && std::ranges::equal(ledTo, std::span(entry.targets).subspan(start))) continue;
    if (old && isSingleStruct(field)) {
      const Value earlier = earlierValue(world, node, field, before, ledTo);
      value =
          completed(field, changeOf(field, earlier, value).value_or(Value::Object{}), field.get(entry.data));
    }
    field.set(entry.data, value);
    changed = true;
  }
  if (changed || !old) world.record(entry.node, Change::kComponents, pool.type->id);
  if (ComponentStore& store = world.components; store.referrers && old != entry.source) {
    listReferrer(*store.referrers, pool, entry);
    if (store.referrers->size() > store.referrersLimit) store.referrers.reset();
  }
}

void createComponent(WorldState& world, ComponentPool& pool, NodeId node) {
  Links& links = world.extra(node.slot).components;
  const std::uint32_t type = pool.type->id;
  void* data = constructComponent(pool);
  links.insert(linkAt(links, node.part, type),
               {node.part, type, static_cast<std::uint32_t>(pool.entries.size())});
  pool.entries.push_back({.node = node, .data = data, .scrubbedAt = world.components.removals});
  refillComponent(world, pool, pool.entries.back());
  world.components.toAnnounceAdded.push_back({pool.type, node, data});
}

/// Takes a component out of its pool. The caller erases the link.
void retireComponent(WorldState& world, const ComponentLink& link) {
  ComponentStore& store = world.components;
  ComponentPool& pool = store.pools[link.type];
  ComponentEntry& entry = pool.entries[link.entry];
  const ComponentStore::Event event{pool.type, entry.node, entry.data};
  if (entry.attached) store.toAnnounceRemoved.push_back(event);
  store.retired.push_back(event);
  world.record(entry.node, Change::kComponents, link.type);
  if (&entry != &pool.entries.back()) {
    entry = std::move(pool.entries.back());
    linkOf(world, entry.node, link.type)->entry = link.entry;
  }
  pool.entries.pop_back();
}

/// Retires those of the slot's links, from `first` to `last`, whose node or component is gone.
void retireUnwanted(WorldState& world, SlotIndex slot, Links::iterator first, Links::iterator last) {
  constexpr std::uint32_t kGone = ~std::uint32_t{0};
  for (auto link = first; link != last; ++link) {
    const NodeRef node = world.find({slot, world.heads[slot].generation, link->part});
    const RareFields* rare = node ? world.stateOf(node).fields->rare.get() : nullptr;
    if (rare != nullptr && !rare->components[world.components.pools[link->type].type->name].isNull())
      continue;
    retireComponent(world, *link);
    link->entry = kGone;
  }
  const auto kept =
      std::remove_if(first, last, [](const ComponentLink& link) { return link.entry == kGone; });
  world.slots[slot].extra->components.erase(kept, last);
}

void addWanted(WorldState& world, NodeRef node) {
  const RareFields* rare = world.stateOf(node).fields->rare.get();
  const NodeId id = world.id(node);
  if (rare == nullptr || !world.find(id)) return;
  for (const auto& [name, values] : rare->components.members()) {
    auto& pools = world.components.pools;
    const auto pool =
        std::ranges::find_if(pools, [&](const ComponentPool& p) { return p.type->name == name; });
    if (pool == pools.end() || values.isNull()) continue;
    if (const ComponentLink* link = linkOf(world, id, pool->type->id)) {
      refillComponent(world, *pool, pool->entries[link->entry]);
    } else {
      createComponent(world, *pool, id);
    }
  }
}

void matchSlot(WorldState& world, SlotIndex index) {
  const Slot& slot = world.slots[index];
  if (slot.extra) retireUnwanted(world, index, slot.extra->components.begin(), slot.extra->components.end());
  addWanted(world, {index});
  if (!slot.instance) return;
  for (const PartIndex part : slot.instance->source().notable) addWanted(world, {index, part});
  for (const Instance::OwnPart& own : slot.instance->own()) addWanted(world, {index, own.index});
}

/// Makes a pool's objects anew for a changed type, carrying over what code had changed.
void retypePool(WorldState& world, ComponentPool& pool, const std::shared_ptr<const ComponentType>& type) {
  std::vector<std::pair<NodeId, Value>> carried;
  carried.reserve(pool.entries.size());
  for (ComponentEntry& entry : pool.entries)
    carried.emplace_back(entry.node, changedFields(world, pool, entry, true));
  std::for_each(carried.rbegin(), carried.rend(), [&](const auto& item) {
    Links& links = world.extra(item.first.slot).components;
    const auto link = linkAt(links, item.first.part, type->id);
    retireComponent(world, *link);
    links.erase(link);
  });
  if (pool.type && (pool.type->size != type->size || pool.type->alignment != type->alignment))
    pool.spare.clear();
  pool.type = type;
  pool.holdsNodes = std::ranges::any_of(type->fields, mayHoldNodes);
  for (const auto& [node, values] : carried) {
    if (!world.find(node)) continue;
    createComponent(world, pool, node);
    pool.entries.back().modified = values.size() > 0;
    for (const auto& [name, value] : values.members()) {
      const FieldInfo* field = type->field(name);
      void* data = pool.entries.back().data;
      if (field != nullptr) field->set(data, loadedValue(*field, value, field->get(data)));
    }
  }
}

void takeUpTypes(WorldState& world) {
  ComponentStore& store = world.components;
  const auto& types = world.registry.types();
  const bool hasNewTypes = types.size() > store.pools.size();
  store.registryVersion = world.registry.version();
  store.pools.resize(types.size());
  for (std::size_t id = 0; id < types.size(); ++id) {
    if (store.pools[id].type != types[id]) retypePool(world, store.pools[id], types[id]);
  }
  for (SlotIndex slot = 1; hasNewTypes && slot < world.slots.size(); ++slot) {
    if (world.isNode(slot) && world.slots[slot].state.fields) store.stale.push_back(world.id({slot}));
  }
}

void callComponentHooks(WorldState& world) {
  ComponentStore& store = world.components;
  for (const ComponentStore::Event& event : std::exchange(store.toAnnounceRemoved, {})) {
    if (store.removing) store.removing(event.type->id, event.node, event.data);
  }
  for (const ComponentStore::Event& event : std::exchange(store.toAnnounceAdded, {})) {
    ComponentEntry* entry = findComponent(world, event.node, event.type->id);
    if (entry == nullptr || entry->data != event.data || std::exchange(entry->attached, true)) continue;
    if (store.added) store.added(event.type->id, event.node, event.data);
  }
}

}  // namespace

ComponentStore::~ComponentStore() {
  for (const Event& event : retired) event.type->destroy(event.data);
  for (const ComponentPool& pool : pools) {
    for (const ComponentEntry& entry : pool.entries) pool.type->destroy(entry.data);
  }
}

ComponentEntry* findComponent(WorldState& world, NodeId node, std::uint32_t type) {
  const ComponentLink* link = linkOf(world, node, type);
  if (link == nullptr) return nullptr;
  ComponentPool& pool = world.components.pools[type];
  scrubComponent(world, pool, pool.entries[link->entry]);
  return &pool.entries[link->entry];
}

void scrubComponent(WorldState& world, const ComponentPool& pool, ComponentEntry& entry) {
  if (!pool.holdsNodes || entry.scrubbedAt == world.components.removals) return;
  entry.scrubbedAt = world.components.removals;
  for (const FieldInfo& field : pool.type->fields) {
    if (!mayHoldNodes(field)) continue;
    bool dead = false;
    const Value value = replaceForms(field.get(entry.data), [&](const Value& form) {
      if (!form.isNode() || world.find(form.asNode())) return form;
      dead = true;
      return Value();
    });
    if (dead) field.set(entry.data, value);
  }
}

void touchComponents(WorldState& world, std::uint32_t type) {
  world.components.pools[type].allModified = true;
  world.record({}, Change::kComponents, type);
}

void flushComponents(WorldState& world) {
  ComponentStore& store = world.components;
  if (store.registryVersion != world.registry.version()) takeUpTypes(world);
  for (const NodeId node : store.stale) {
    if (!store.pools.empty() && world.find(node)) matchSlot(world, node.slot);
  }
  store.stale.clear();
  callComponentHooks(world);
}

void matchComponents(WorldState& world, NodeRef node) {
  Links& links = world.extra(node.slot).components;
  const std::uint32_t part = world.id(node).part;
  retireUnwanted(world, node.slot, linkAt(links, part, 0), linkAt(links, part + 1, 0));
  addWanted(world, node);
}

void rebindComponents(WorldState& world) {
  for (ComponentPool& pool : world.components.pools) {
    if (!pool.holdsNodes) continue;
    for (ComponentEntry& entry : pool.entries) {
      if (!entry.targets.empty()) refillComponent(world, pool, entry);
    }
  }
}

std::size_t countReferrers(const WorldState& world) {
  std::size_t count = 0;
  for (const ComponentPool& pool : world.components.pools) count += pool.holdsNodes ? pool.entries.size() : 0;
  return count;
}

void rebindComponents(WorldState& world, std::span<const std::string_view> keys) {
  ComponentStore& store = world.components;
  if (!store.referrers) {
    store.referrers.emplace();
    for (const ComponentPool& pool : store.pools) {
      if (!pool.holdsNodes) continue;
      for (const ComponentEntry& entry : pool.entries) listReferrer(*store.referrers, pool, entry);
    }
    store.referrersLimit = 2 * (store.referrers->size() + countReferrers(world));
  }
  for (const auto& [node, type] : store.referrers->find(keys)) {
    const ComponentLink* link = linkOf(world, node, type);
    if (link != nullptr) refillComponent(world, store.pools[type], store.pools[type].entries[link->entry]);
  }
}

void announceRemoval(WorldState& world, NodeId root, const ComponentType* only) {
  ComponentStore& store = world.components;
  const NodeRef start = world.find(root);
  if (!store.removing || !start) return;
  std::vector<std::pair<NodeId, std::uint32_t>> going;
  if (only != nullptr) {
    going.emplace_back(root, only->id);
  } else {
    walkNodes(world, start, Walk::Notable, [&](NodeRef node) {
      if (!world.slots[node.slot].extra) return;
      Links& links = world.slots[node.slot].extra->components;
      const NodeId id = world.id(node);
      for (auto link = linkAt(links, id.part, 0); link != links.end() && link->part == id.part; ++link) {
        going.emplace_back(id, link->type);
      }
    });
  }
  for (const auto& [node, type] : going) {
    ComponentEntry* entry = findComponent(world, node, type);
    if (entry != nullptr && std::exchange(entry->attached, false)) store.removing(type, node, entry->data);
  }
}

void retireComponents(WorldState& world, std::uint32_t slot) {
  if (!world.slots[slot].extra) return;
  for (Links& links = world.slots[slot].extra->components; !links.empty(); links.pop_back()) {
    retireComponent(world, links.back());
  }
}

void freeRetiredComponents(WorldState& world) {
  for (const ComponentStore::Event& event : std::exchange(world.components.retired, {})) {
    event.type->destroy(event.data);
    ComponentPool& pool = world.components.pools[event.type->id];
    if (pool.type->size == event.type->size && pool.type->alignment == event.type->alignment) {
      pool.spare.push_back(event.data);
    }
  }
}

std::shared_ptr<void> probeOf(const ComponentType& type) {
  if (type.storage == typeid(DynamicComponent)) return nullptr;
  const std::align_val_t alignment{type.alignment};
  void* memory = ::operator new(type.size, alignment);
  type.construct(memory);
  return {memory, [destroy = type.destroy, alignment](void* data) {
            destroy(data);
            ::operator delete(data, alignment);
          }};
}

Value changedFields(WorldState& world, const ComponentPool& pool, ComponentEntry& entry, bool withTransient) {
  Value changed = Value::Object{};
  const NodeRef node = world.find(entry.node);
  if ((!entry.modified && !pool.allModified) || !node) return changed;
  scrubComponent(world, pool, entry);
  const ComponentType& type = *pool.type;
  // A C++ member rounds what it is given, so the files' value goes through one before it is compared.
  const std::shared_ptr<void> probe = probeOf(type);
  for (const FieldInfo& field : type.fields) {
    if (field.options.transient && !withTransient) continue;
    Value merged;
    const Value* written = writtenField(entry.source.get(), type, field, merged);
    Value base = fieldValue(world, node, field, written);
    if (probe) {
      field.set(probe.get(), base);
      base = field.get(probe.get());
    }
    if (std::optional<Value> change = changeOf(field, base, field.get(entry.data), written))
      changed.set(field.name, std::move(*change));
  }
  return changed;
}

void resetComponent(WorldState& world, const ComponentPool& pool, ComponentEntry& entry,
                    std::span<const std::string> path) {
  const NodeRef node = world.find(entry.node);
  if (!node) return;
  for (const FieldInfo& field : pool.type->fields) {
    // A save resets what it has written, and that leaves out what is transient.
    if (path.empty() ? field.options.transient || pool.type->transient : pool.type->field(path[0]) != &field)
      continue;
    Value merged;
    Value value = fieldValue(world, node, field, writtenField(entry.source.get(), *pool.type, field, merged));
    if (path.size() > 1) value = withInnerField(field, field.get(entry.data), path.subspan(1), value);
    field.set(entry.data, value);
  }
  world.record(entry.node, Change::kComponents, pool.type->id);
}

}  // namespace diorama
