#include "world/components.hpp"

#include <algorithm>

#include "world/store/component_store.hpp"

namespace diorama {

std::size_t componentTypeCount(const WorldState& world) { return world.components.pools.size(); }

const ComponentType& componentTypeOf(const WorldState& world, std::uint32_t type) {
  return *world.components.pools[type].type;
}

bool mayHoldNodes(const WorldState& world, std::uint32_t type) {
  return world.components.pools[type].holdsNodes;
}

const ComponentType* componentTypeOn(const WorldState& world, NodeId node, std::string_view name) {
  const ComponentType* type = world.registry.find(name);
  const NodeRef ref = type != nullptr && type->version > 1 ? world.find(node) : NodeRef{};
  const RareFields* rare = ref ? world.stateOf(ref).fields->rare.get() : nullptr;
  return rare != nullptr && rare->holdsPlain(*type) && !rare->components[name].isNull() ? nullptr : type;
}

ComponentRef componentRef(WorldState& world, NodeId node, std::uint32_t type) {
  const ComponentEntry* entry = findComponent(world, node, type);
  return entry != nullptr ? ComponentRef{node, type, entry->number, entry->data} : ComponentRef{};
}

void* componentData(WorldState& world, NodeId node, std::uint32_t type) {
  const ComponentEntry* entry = findComponent(world, node, type);
  return entry != nullptr ? entry->data : nullptr;
}

const std::uint64_t& removalCount(const WorldState& world) { return world.components.removals; }

std::vector<ComponentRef> componentsOfType(const WorldState& world, std::uint32_t type) {
  std::vector<ComponentRef> components;
  components.reserve(world.components.pools[type].entries.size());
  for (const ComponentEntry& entry : world.components.pools[type].entries)
    components.push_back({entry.node, type, entry.number, entry.data});
  return components;
}

void forEachComponentIn(const WorldState& world, SlotIndex slot,
                        const std::function<void(const ComponentRef&)>& visit) {
  forEachLink(world, slot, [&](const ComponentLink& link) {
    const ComponentEntry& entry = world.components.pools[link.type].entries[link.entry];
    visit({entry.node, link.type, entry.number, entry.data});
  });
}

void touchComponents(WorldState& world, std::uint32_t type) {
  world.components.pools[type].allModified = true;
  world.record({}, Change::kComponents, type);
}

void touchComponent(WorldState& world, NodeId node, std::uint32_t type) {
  if (ComponentEntry* entry = findComponent(world, node, type)) entry->modified = true;
  world.record(node, Change::kComponents, type);
}

bool hasChangedFields(WorldState& world, NodeId node, std::uint32_t type) {
  ComponentEntry* entry = findComponent(world, node, type);
  return entry != nullptr && changedFields(world, world.components.pools[type], *entry, false).size() > 0;
}

bool hasHooks(const WorldState& world, const std::string& type) {
  return std::ranges::any_of(world.listeners,
                             [&](const WorldListener* each) { return each->hasHooks(type); });
}

const void* World::component(NodeId node, const ComponentType* type) const {
  if (type == nullptr || !node) return nullptr;
  state_->noteRead(node, Change::kComponents, type->id);
  const ComponentEntry* entry = findComponent(*state_, node, type->id);
  if (entry == nullptr) return nullptr;
  if (state_->components.pools[type->id].holdsNodes) state_->noteRead({}, Change::kRemoved);
  return entry->data;
}

std::size_t World::countComponents(const ComponentType* type) const {
  if (type == nullptr) return 0;
  state_->noteRead({}, Change::kComponents, type->id);
  const std::vector<ComponentPool>& pools = state_->components.pools;
  return type->id < pools.size() ? pools[type->id].entries.size() : 0;
}

void World::noteModified(const ComponentType* type) {
  if (countComponents(type) > 0) touchComponents(*state_, type->id);
}

void World::eachComponent(std::span<const ComponentType* const> types,
                          const std::function<void(NodeId, void* const*)>& visit) const {
  WorldState& world = *state_;
  const ComponentType* rarest =
      *std::ranges::min_element(types, {}, [&](const ComponentType* type) { return countComponents(type); });
  if (countComponents(rarest) == 0) return;
  // The visitor may spawn, remove and register types, so this goes over lists of its own.
  std::vector<std::uint32_t> ids;
  for (const ComponentType* type : types) {
    ids.push_back(type->id);
    if (mayHoldNodes(world, type->id)) world.noteRead({}, Change::kRemoved);
  }
  const std::uint32_t lead = rarest->id;
  const bool scrubs = mayHoldNodes(world, lead);
  const std::vector<ComponentRef> components = componentsOfType(world, lead);
  const std::uint64_t version = world.structureVersion;
  std::vector<void*> data(ids.size());
  for (const ComponentRef& component : components) {
    const bool isCurrent = !scrubs && version == world.structureVersion;
    std::size_t found = 0;
    for (; found < ids.size(); ++found) {
      data[found] =
          isCurrent && ids[found] == lead ? component.data : componentData(world, component.node, ids[found]);
      if (data[found] == nullptr) break;
    }
    if (found == ids.size()) visit(component.node, data.data());
  }
}

}  // namespace diorama
