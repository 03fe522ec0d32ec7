#include "world/store/component_store.hpp"

#include <algorithm>
#include <ranges>

#include "compose/overrides/composed_values.hpp"
#include "core/value_identity.hpp"
#include "document/format/component_values.hpp"
#include "world/addresses.hpp"
#include "world/store/hierarchy.hpp"

namespace diorama {
namespace {

constexpr std::size_t kComponentChunkBytes = 16384;

using Links = std::vector<ComponentLink>;

Links::iterator linkAt(Links& links, std::uint32_t part, std::uint32_t type) {
  return std::ranges::lower_bound(links, std::pair(part, type), {},
                                  [](const ComponentLink& link) { return std::pair(link.part, link.type); });
}

/// The place of the node's object in its pool's entries, or EntryIndex::kNone.
std::uint32_t entryOf(const WorldState& world, NodeId node, std::uint32_t type) {
  if (!world.slots.find(node.instance()) || type >= world.components.pools.size()) return EntryIndex::kNone;
  if (node.part == 0) return world.components.pools[type].entryOfSlot.find(node.slot);
  SlotExtra* extra = world.slots.extra(node.slot);
  if (extra == nullptr) return EntryIndex::kNone;
  const auto link = linkAt(extra->partComponents, node.part, type);
  const bool found = link != extra->partComponents.end() && link->part == node.part && link->type == type;
  return found ? link->entry : EntryIndex::kNone;
}

/// Notes where the node's object is, or with EntryIndex::kNone that it is gone.
void setEntryOf(WorldState& world, NodeId node, std::uint32_t type, std::uint32_t entry) {
  if (node.part == 0) {
    world.components.pools[type].entryOfSlot.set(node.slot, entry);
    world.slots.heads[node.slot].hasComponents = true;
    return;
  }
  Links& links = world.slots.makeExtra(node.slot).partComponents;
  const auto link = linkAt(links, node.part, type);
  if (link == links.end() || link->part != node.part || link->type != type) {
    links.insert(link, {node.part, type, entry});
  } else if (entry == EntryIndex::kNone) {
    links.erase(link);
  } else {
    link->entry = entry;
  }
}

ComponentRef refTo(const ComponentEntry& entry, std::uint32_t type) {
  return {entry.node, type, entry.number, entry.data};
}

void addChunk(ComponentPool& pool) {
  const ComponentType& type = *pool.type;
  const auto count = static_cast<std::uint32_t>(std::max<std::size_t>(1, kComponentChunkBytes / type.size));
  const std::align_val_t alignment{type.alignment};
  auto* chunk = static_cast<char*>(::operator new(count * type.size, alignment));
  pool.chunks.emplace_back(chunk, [alignment](void* memory) { ::operator delete(memory, alignment); });
  for (std::uint32_t i = count; i-- > 0;)
    pool.spare.emplace_back(chunk + i * type.size, pool.numbersUsed + i);
  pool.numbersUsed += count;
}

/// What the node's fields say of one field of a component, under its name or a former one. A struct that
/// they spell in several ways is merged in `merged`.
const Value* writtenField(const RareFields* fields, const ComponentType& type, const FieldInfo& field,
                          Value& merged) {
  if (fields == nullptr) return nullptr;
  const Value* found = nullptr;
  for (const auto& [key, value] : fields->components[type.name].members()) {
    if (key != field.name && (field.options.was.empty() || type.field(key) != &field)) continue;
    const bool merges = found != nullptr && isSingleStruct(field);
    if (merges) mergeScoped(merged = Value(*found), value);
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
    index.add({entry.node, pool.type->id}, entry.source->components[pool.type->name]);
}

/// A C++ member rounds what it is given, so a value of the files goes through one before it is compared.
Value asHeld(void* probe, const FieldInfo& field, Value value) {
  if (probe == nullptr) return value;
  field.set(probe, value);
  return field.get(probe);
}

/// What a field is to hold when the files' value for it goes from `earlier` to `now`.
Value followedValue(WorldState& world, const ComponentPool& pool, ComponentEntry& entry,
                    const FieldInfo& field, const Value& earlier, const Value& now) {
  if (world.store->takingArguments && (entry.modified || pool.allModified)) {
    scrubComponent(world, pool, entry);
    const Value held = field.get(entry.data);
    const std::optional<Value> byCode =
        changeOf(field, asHeld(probeOf(*pool.type).get(), field, earlier), held);
    if (byCode) return isSingleStruct(field) ? completed(field, *byCode, now) : held;
  }
  if (!isSingleStruct(field)) return now;
  return completed(field, changeOf(field, earlier, now).value_or(Value::Object{}), field.get(entry.data));
}

/// Sets the fields for which the node's fields, or their references, say something new. The others keep
/// what code has put there.
void refillComponent(WorldState& world, const ComponentPool& pool, ComponentEntry& entry) {
  const NodeRef node = world.find(entry.node);
  if (!node) return;
  const auto old = std::exchange(entry.source, world.stateOf(node).fields->rare);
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
    if (old && (isSingleStruct(field) || world.store->takingArguments))
      value =
          followedValue(world, pool, entry, field, earlierValue(world, node, field, before, ledTo), value);
    field.set(entry.data, value);
    changed = true;
  }
  if (changed || !old) world.record(entry.node, Change::kComponents, pool.type->id);
  if (ComponentStore& store = world.components; store.referrers && old != entry.source) {
    listReferrer(*store.referrers, pool, entry);
    if (store.referrers->size() > store.referrersLimit) store.referrers.reset();
  }
}

/// Takes a node's object out of its pool.
void retireComponent(WorldState& world, NodeId node, std::uint32_t type) {
  ComponentStore& store = world.components;
  ComponentPool& pool = store.pools[type];
  const std::uint32_t place = entryOf(world, node, type);
  ComponentEntry& entry = pool.entries[place];
  if (entry.attached) store.toAnnounceRemoved.push_back(refTo(entry, type));
  store.retired.push_back({pool.type, refTo(entry, type)});
  world.record(node, Change::kComponents, type);
  if (&entry != &pool.entries.back()) {
    entry = std::move(pool.entries.back());
    setEntryOf(world, entry.node, type, place);
  }
  pool.entries.dropLast();
  setEntryOf(world, node, type, EntryIndex::kNone);
}

/// Whether the node is there, and its fields ask for the component.
bool isWanted(const WorldState& world, NodeId id, std::uint32_t type) {
  const NodeRef node = world.slots.find(id);
  const RareFields* rare = node ? world.slots.stateOf(node).fields->rare.get() : nullptr;
  const ComponentType& wanted = *world.components.pools[type].type;
  return rare != nullptr && !rare->components[wanted.name].isNull() && !rare->holdsPlain(wanted);
}

/// Retires the objects of a slot and its parts for which `goes(node, type)` holds.
template <class Goes>
void retireWhere(WorldState& world, SlotIndex slot, Goes goes) {
  std::vector<std::pair<NodeId, std::uint32_t>> going;
  forEachLink(world, slot, [&](const ComponentLink& link) {
    const NodeId node{slot, world.slots.heads[slot].generation, link.part};
    if (goes(node, link.type)) going.emplace_back(node, link.type);
  });
  // From the back, erasing a part's link moves few others.
  for (const auto& [node, type] : going | std::views::reverse) retireComponent(world, node, type);
}

void addWanted(WorldState& world, NodeRef node) {
  const RareFields* rare = world.stateOf(node).fields->rare.get();
  const NodeId id = world.id(node);
  if (rare == nullptr || !world.find(id)) return;
  for (const auto& [name, values] : rare->components.members()) {
    auto& pools = world.components.pools;
    const auto pool =
        std::ranges::find_if(pools, [&](const ComponentPool& p) { return p.type->name == name; });
    if (pool == pools.end() || values.isNull() || rare->holdsPlain(*pool->type)) continue;
    const std::uint32_t entry = entryOf(world, id, pool->type->id);
    refillComponent(world, *pool,
                    entry != EntryIndex::kNone ? pool->entries[entry] : createComponent(world, *pool, id));
  }
}

void matchSlot(WorldState& world, SlotIndex index) {
  retireWhere(world, index, [&](NodeId node, std::uint32_t type) { return !isWanted(world, node, type); });
  addWanted(world, {index});
  const Instance* instance = world.slots.instance(index);
  if (instance == nullptr) return;
  for (const PartIndex part : instance->source().notable) addWanted(world, {index, part});
  for (const Instance::OwnPart& own : instance->own()) addWanted(world, {index, own.index});
}

/// Makes a pool's objects anew for a changed type, carrying over what code had changed.
void retypePool(WorldState& world, ComponentPool& pool, const std::shared_ptr<const ComponentType>& type) {
  std::vector<std::pair<NodeId, Value>> carried;
  carried.reserve(pool.entries.size());
  for (ComponentEntry& entry : pool.entries)
    carried.emplace_back(entry.node, changedFields(world, pool, entry, true));
  for (const auto& item : carried | std::views::reverse) retireComponent(world, item.first, type->id);
  if (pool.type && (pool.type->size != type->size || pool.type->alignment != type->alignment))
    pool.spare.clear();
  pool.type = type;
  pool.holdsNodes =
      std::ranges::any_of(type->fields, [](const FieldInfo& field) { return mayHoldNodes(field); });
  for (const auto& [node, values] : carried) {
    if (!world.find(node)) continue;
    refillComponent(world, pool, createComponent(world, pool, node));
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
  bool hasNewTypes = types.size() > store.pools.size();
  store.registryVersion = world.registry.version();
  store.pools.resize(types.size());
  for (std::size_t id = 0; id < types.size(); ++id) {
    const std::shared_ptr<const ComponentType>& old = store.pools[id].type;
    // A type that replaces a built-in one also takes the nodes on which its name was plain data.
    hasNewTypes |= old && old->version != types[id]->version;
    if (old != types[id]) retypePool(world, store.pools[id], types[id]);
  }
  for (SlotIndex slot = 1; hasNewTypes && slot < world.slots.size(); ++slot) {
    const SlotContent& content = world.slots.content(slot);
    if (content.instance || (content.fields && content.fields->rare)) store.stale.push_back(world.id({slot}));
  }
}

void tellOfRemoval(const WorldState& world, const ComponentRef& component) {
  for (WorldListener* listener : world.listeners) listener->componentRemoving(component);
}

/// A listener may change the world, and so come here again.
void tellListeners(WorldState& world) {
  ComponentStore& store = world.components;
  for (const ComponentRef& component : std::exchange(store.toAnnounceRemoved, {}))
    tellOfRemoval(world, component);
  std::vector<ComponentRef> added = std::exchange(store.toAnnounceAdded, {});
  for (const ComponentRef& component : added) {
    ComponentEntry* entry = findComponent(world, component.node, component.type);
    if (entry == nullptr || entry->data != component.data || std::exchange(entry->attached, true)) continue;
    for (WorldListener* listener : world.listeners) listener->componentAdded(component);
  }
  // Keeping the memory spares each `add` an allocation.
  added.clear();
  if (store.toAnnounceAdded.empty()) store.toAnnounceAdded = std::move(added);
}

}  // namespace

ComponentStore::~ComponentStore() {
  for (const auto& [type, component] : retired) type->destroy(component.data);
  for (const ComponentPool& pool : pools) {
    for (const ComponentEntry& entry : pool.entries) pool.type->destroy(entry.data);
  }
}

ComponentEntry* findComponent(WorldState& world, NodeId node, std::uint32_t type) {
  const std::uint32_t entry = entryOf(world, node, type);
  if (entry == EntryIndex::kNone) return nullptr;
  ComponentPool& pool = world.components.pools[type];
  if (pool.holdsNodes) scrubComponent(world, pool, pool.entries[entry]);
  return &pool.entries[entry];
}

ComponentEntry& createComponent(WorldState& world, ComponentPool& pool, NodeId node) {
  if (pool.spare.empty()) addChunk(pool);
  const auto [data, number] = pool.spare.back();
  pool.type->construct(data);
  pool.spare.pop_back();
  setEntryOf(world, node, pool.type->id, static_cast<std::uint32_t>(pool.entries.size()));
  ComponentEntry& entry = pool.entries.append();
  entry.node = node;
  entry.data = data;
  entry.scrubbedAt = world.components.removals;
  entry.number = number;
  world.components.toAnnounceAdded.push_back({node, pool.type->id, number, data});
  return entry;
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

void flushComponents(WorldState& world) {
  ComponentStore& store = world.components;
  if (world.store->moves.stale) arrangeMoves(world);
  if (store.registryVersion != world.registry.version()) takeUpTypes(world);
  for (const NodeId node : store.stale) {
    if (!store.pools.empty() && world.find(node)) matchSlot(world, node.slot);
  }
  store.stale.clear();
  if (!store.isQuiet && (!store.toAnnounceAdded.empty() || !store.toAnnounceRemoved.empty()))
    tellListeners(world);
}

void matchComponents(WorldState& world, NodeRef node) {
  const NodeId id = world.id(node);
  for (const std::uint32_t type : componentTypesOf(world, id)) {
    if (!isWanted(world, id, type)) retireComponent(world, id, type);
  }
  addWanted(world, node);
}

std::vector<std::uint32_t> componentTypesOf(const WorldState& world, NodeId node) {
  std::vector<std::uint32_t> types;
  if (!world.slots.find(node.instance())) return types;
  if (node.part == 0) {
    for (std::uint32_t type = 0;
         world.slots.heads[node.slot].hasComponents && type < world.components.pools.size(); ++type) {
      if (entryOf(world, node, type) != EntryIndex::kNone) types.push_back(type);
    }
  } else if (SlotExtra* extra = world.slots.extra(node.slot)) {
    Links& links = extra->partComponents;
    for (auto link = linkAt(links, node.part, 0); link != links.end() && link->part == node.part; ++link)
      types.push_back(link->type);
  }
  return types;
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
    const std::uint32_t entry = entryOf(world, node, type);
    if (entry != EntryIndex::kNone)
      refillComponent(world, store.pools[type], store.pools[type].entries[entry]);
  }
}

void announceRemoval(WorldState& world, NodeId root, const ComponentType* only) {
  const NodeRef start = world.find(root);
  if (world.listeners.empty() || !start) return;
  std::vector<std::pair<NodeId, std::uint32_t>> going;
  if (only != nullptr) {
    going.emplace_back(root, only->id);
  } else {
    walkNodes(world, start, Walk::Notable, [&](NodeRef node) {
      const NodeId id = world.slots.id(node);
      for (const std::uint32_t type : componentTypesOf(world, id)) going.emplace_back(id, type);
    });
  }
  for (const auto& [node, type] : going) {
    ComponentEntry* entry = findComponent(world, node, type);
    if (entry != nullptr && std::exchange(entry->attached, false)) tellOfRemoval(world, refTo(*entry, type));
  }
}

void retireComponents(WorldState& world, SlotIndex slot) {
  retireWhere(world, slot, [](NodeId, std::uint32_t) { return true; });
  world.slots.heads[slot].hasComponents = false;
}

void freeRetiredComponents(WorldState& world) {
  for (const auto& [type, component] : std::exchange(world.components.retired, {})) {
    type->destroy(component.data);
    ComponentPool& pool = world.components.pools[type->id];
    if (pool.type->size == type->size && pool.type->alignment == type->alignment)
      pool.spare.emplace_back(component.data, component.number);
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
  const std::shared_ptr<void> probe = probeOf(type);
  for (const FieldInfo& field : type.fields) {
    if (field.options.transient && !withTransient) continue;
    Value merged;
    const Value* written = writtenField(entry.source.get(), type, field, merged);
    const Value base = asHeld(probe.get(), field, fieldValue(world, node, field, written));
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
