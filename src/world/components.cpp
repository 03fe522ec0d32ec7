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

bool hasChangedFields(WorldState& world, NodeId node, std::uint32_t type) {
  ComponentEntry* entry = findComponent(world, node, type);
  return entry != nullptr && changedFields(world, world.components.pools[type], *entry, false).size() > 0;
}

bool hasHooks(const WorldState& world, const std::string& type) {
  return std::ranges::any_of(world.listeners,
                             [&](const WorldListener* each) { return each->hasHooks(type); });
}

}  // namespace diorama
