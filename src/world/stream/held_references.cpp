#include "world/stream/held_references.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <tuple>

#include "compose/overrides/composed_values.hpp"
#include "core/value_identity.hpp"
#include "document/format/component_values.hpp"
#include "document/format/links.hpp"
#include "world/store/cell_slots.hpp"
#include "world/stream/bookmarks.hpp"

namespace diorama {
namespace {

/// The live field that a reference was held for.
struct HeldPlace {
  ComponentEntry* entry = nullptr;
  const ComponentType* type = nullptr;
  const FieldInfo* field = nullptr;

  explicit operator bool() const { return entry != nullptr && field != nullptr; }
};

HeldPlace placeOf(WorldState& world, const HeldReference& held) {
  const NodeRef node = follow(world, held.holder);
  const ComponentType* type = node ? world.registry.find(held.type) : nullptr;
  if (type == nullptr) return {};
  ComponentEntry* const entry = findComponent(world, world.id(node), type->id);
  if (entry == nullptr) return {};
  type = world.components.pools[type->id].type.get();
  return {entry, type, type->field(held.field)};
}

/// The component went with a cell: its node did, or is that cell and had it from its prefab's root.
bool isHolderAway(WorldState& world, const HeldReference& held) {
  const NodeRef node = follow(world, held.holder);
  return node ? isUnloadedCell(world, node) && !placeOf(world, held)
              : static_cast<bool>(cellHolding(world, held.holder));
}

Value presentValue(const WorldState& world, const HeldReference& held) {
  return withTargets(held, [&](const Bookmark& target) {
    const NodeRef node = follow(world, target);
    return node && world.find(world.id(node)) ? Value(world.id(node)) : Value();
  });
}

}  // namespace

Value withTargets(const HeldReference& held, const std::function<Value(const Bookmark&)>& replace) {
  return replaceForms(held.value, [&](const Value& form) {
    return form.isNode() ? replace(held.targets[form.asNode().slot]) : form;
  });
}

bool isOverwritten(WorldState& world, const HeldReference& held) {
  if (isHolderAway(world, held)) return false;
  const HeldPlace place = placeOf(world, held);
  return !place || !identical(place.field->get(place.entry->data), presentValue(world, held));
}

void dropOverwrittenReferences(WorldState& world) {
  std::erase_if(world.store->cells.held,
                [&](const HeldReference& held) { return isOverwritten(world, held); });
}

void holdReferences(WorldState& world, NodeId cell, const std::function<bool(NodeId)>& goes) {
  std::vector<HeldReference>& all = world.store->cells.held;
  std::set<std::pair<const ComponentEntry*, const FieldInfo*>> known;
  for (const HeldReference& held : all) {
    if (const HeldPlace place = placeOf(world, held)) known.emplace(place.entry, place.field);
  }
  for (ComponentPool& pool : world.components.pools) {
    if (!pool.holdsNodes) continue;
    for (ComponentEntry& entry : pool.entries) {
      // A spawned definition may hold nodes where a file has addresses.
      const bool isOfFile = world.slots.placed(entry.node.slot).origin == Origin::File;
      if (isOfFile && !entry.modified && !pool.allModified) continue;
      scrubComponent(world, pool, entry);
      std::vector<NodeId> fileTargets;
      std::ranges::copy_if(entry.targets, std::back_inserter(fileTargets), goes);
      std::optional<Value> changed;
      for (const FieldInfo& field : pool.type->fields) {
        if (!mayHoldNodes(field) || known.contains({&entry, &field})) continue;
        const Value value = field.get(entry.data);
        std::vector<NodeId> nodes;
        walkForms(value, nullptr, [&](const Value& form) {
          if (form.isNode()) nodes.push_back(form.asNode());
        });
        // When a target of the files comes back, it would replace what code has put in its place.
        if (fileTargets.empty() && (nodes.empty() || (entry.node != cell && !goes(entry.node))) &&
            std::ranges::none_of(nodes, goes))
          continue;
        if (!changed) changed = changedFields(world, pool, entry, true);
        if (changed->find(field.name) == nullptr && (isOfFile || nodes.empty())) continue;

        HeldReference& held = all.emplace_back(
            HeldReference{bookmarkOf(world, world.find(entry.node)), pool.type->name, field.name, {}, {}});
        const auto mark = [&](NodeId node) {
          held.targets.push_back(bookmarkOf(world, world.find(node)));
          return NodeId{static_cast<std::uint32_t>(held.targets.size() - 1), 1, 0};
        };
        held.value = replaceForms(value, [&](const Value& form) {
          return !form.isNode() ? form : world.find(form.asNode()) ? Value(mark(form.asNode())) : Value();
        });
        std::ranges::for_each(fileTargets, mark);
      }
    }
  }
}

void restoreReferences(WorldState& world) {
  std::erase_if(world.store->cells.held, [&](const HeldReference& held) {
    if (isHolderAway(world, held)) return false;
    const HeldPlace place = placeOf(world, held);
    if (!place) return true;
    if (const Value value = presentValue(world, held);
        !identical(value, place.field->get(place.entry->data))) {
      place.field->set(place.entry->data, value);
      place.entry->modified = true;
      world.record(place.entry->node, Change::kComponents, place.type->id);
    }
    return std::ranges::none_of(
        held.targets, [&](const Bookmark& target) { return static_cast<bool>(cellHolding(world, target)); });
  });
}

}  // namespace diorama
