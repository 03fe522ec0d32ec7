#include "world/unloaded.hpp"

#include <algorithm>
#include <utility>

#include "compose/address/address.hpp"
#include "compose/overrides/composed_values.hpp"
#include "document/format/field_path.hpp"
#include "world/addresses.hpp"
#include "world/arguments.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"
#include "world/stream/bookmarks.hpp"
#include "world/stream/held_references.hpp"
#include "world/stream/streamer.hpp"

namespace diorama {
namespace {

/// Null for a node that is gone for good.
const PlacedFile* placedFileOf(const WorldState& world, const Bookmark& mark) {
  const SlotIndex slot = slotOf(world, mark);
  if (slot != 0) return &world.slots.placed(slot);
  return cellHolding(world, mark) ? mark.placed.lock().get() : nullptr;
}

bool isInScene(const WorldState& world, const Bookmark& mark, SceneId scene) {
  const PlacedFile* placed = placedFileOf(world, mark);
  return placed != nullptr && placed->scene == scene && placed->origin != Origin::Generated;
}

bool isTransient(const ComponentRegistry& registry, const std::string& typeName,
                 const std::string& fieldName) {
  const ComponentType* type = registry.find(typeName);
  const FieldInfo* field = type != nullptr ? type->field(fieldName) : nullptr;
  return field != nullptr && (type->transient || field->options.transient);
}

/// The components that the files give a node, whether it is there or parked; may be null.
std::shared_ptr<const RareFields> sourceOfHolder(const WorldState& world, const Bookmark& mark) {
  const auto isIt = [&](const ParkedNode& parked) {
    return parked.node.slot == mark.slot && parked.node.def == mark.def && parked.node.part == mark.part;
  };
  if (const auto parked = world.store->cells.parked.find(cellHolding(world, mark).instance());
      parked != world.store->cells.parked.end()) {
    if (const auto found = std::ranges::find_if(parked->second, isIt); found != parked->second.end())
      return found->source;
  }
  const NodeRef node = follow(world, mark);
  return node ? world.stateOf(node).fields->rare : nullptr;
}

/// Takes out of the parked components of a cell's own node what code has done to that node meanwhile.
void dropWhatCodeChangedSince(WorldState& world, NodeRef cell, Value& components) {
  const NodeId id = world.id(cell);
  for (const std::uint32_t type : componentTypesOf(world, id)) {
    const ComponentPool& pool = world.components.pools[type];
    Value* const fields = components.find(pool.type->name);
    if (fields == nullptr) continue;
    const Value since = changedFields(world, pool, *findComponent(world, id, type), false);
    for (const Value::Member& field : since.members()) fields->erase(field.first);
    if (fields->size() == 0) components.erase(pool.type->name);
  }
  const Value written = runTimeWrites(world, cell.slot, id.part);
  for (const auto& [name, fields] : written["components"].members()) {
    if (fields.isNull() && !components[name].isNull()) components.erase(name);
  }
}

/// Without `fields` and `source`.
UnloadedWrites placeOfWrites(const WorldState& world, const Bookmark& mark,
                             const std::function<std::string(SlotIndex)>& addressOf) {
  const PlacedFile& placed = *placedFileOf(world, mark);
  UnloadedWrites writes;
  writes.slot = slotOf(world, mark);
  writes.near = cellHolding(world, mark);
  if (!writes.near) writes.near = world.id({writes.slot});
  writes.file = placed.file;
  writes.def = mark.def;
  writes.address = writes.slot != 0 ? addressOf(writes.slot)
                                    : addressInStack(*world.store->scene(placed.scene), placed, mark.def);
  writes.part = mark.part;
  return writes;
}

}  // namespace

bool mayHaveCells(const WorldState& world) {
  return world.store->streamer || !world.store->cells.recomposed.empty();
}

bool leadsIntoUnloadedCell(const WorldState& world, SceneId scene, std::string_view address) {
  return mayHaveCells(world) &&
         std::ranges::any_of(cellsAlong(world, *world.store->scene(scene), address),
                             [&](NodeId cell) { return !world.store->cells.loaded.contains(cell); });
}

bool refersIntoUnloadedCell(WorldState& world, NodeRef holder, const Value& form) {
  if (!mayHaveCells(world)) return false;
  const std::string& address = form["$ref"].asString();
  const NodeRef scope = scopeAbove(world, holder, upOf(form));
  if (standsForScene(world, scope))
    return leadsIntoUnloadedCell(world, world.slots.placed(holder.slot).scene, address);
  const Template* source = templateOfNode(world, scope);
  return source != nullptr && leadsIntoUnloadedCell(*source, address);
}

std::vector<UnloadedWrites> unloadedWrites(WorldState& world, SceneId scene,
                                           const std::function<std::string(SlotIndex)>& addressOf) {
  std::vector<UnloadedWrites> all;
  if (!mayHaveCells(world)) return all;
  followWritesToReferences(world);
  for (const auto& [slot, nodes] : world.store->cells.parked) {
    for (const ParkedNode& parked : nodes) {
      if (parked.writes.size() == 0 || !isInScene(world, parked.node, scene)) continue;
      UnloadedWrites& writes = all.emplace_back(placeOfWrites(world, parked.node, addressOf));
      writes.fields = parked.writes;
      writes.source = parked.source;
      if (const NodeRef cell = parked.isOfRoot ? follow(world, parked.node) : NodeRef{})
        dropWhatCodeChangedSince(world, cell, *writes.fields.find("components"));
    }
  }
  for (const HeldReference& held : world.store->cells.held) {
    if (!isInScene(world, held.holder, scene) || isTransient(world.registry, held.type, held.field)) continue;
    const Value value = withTargets(held, [&](const Bookmark& target) -> Value {
      if (const NodeRef node = follow(world, target)) return world.id(node);
      if (!cellHolding(world, target) || !isInScene(world, target, scene)) return {};
      const UnloadedWrites place = placeOfWrites(world, target, addressOf);
      return Value::Object{{"$ref", place.part.empty() ? place.address : place.address + "/" + place.part}};
    });
    UnloadedWrites& writes = all.emplace_back(placeOfWrites(world, held.holder, addressOf));
    writes.fields = nestedIn(FieldPath{"components", held.type, held.field}, value);
    writes.source = sourceOfHolder(world, held.holder);
  }
  return all;
}

void forgetSavedUnloadedWrites(WorldState& world, SceneId scene) {
  CellStore& cells = world.store->cells;
  for (auto& [slot, nodes] : cells.parked) {
    if (world.slots.placed(slot.slot).scene != scene) continue;
    std::erase_if(nodes, [&](ParkedNode& parked) {
      parked.writes = {};
      if (parked.objects.size() == 0) return true;
      for (auto& object : parked.objects.editMembers()) {
        std::erase_if(object.second.editMembers(), [&](const Value::Member& field) {
          return !isTransient(world.registry, object.first, field.first);
        });
      }
      std::erase_if(parked.objects.editMembers(), [&](const Value::Member& object) {
        const ComponentType* type = world.registry.find(object.first);
        return object.second.size() == 0 && (type == nullptr || !type->transient);
      });
      return parked.objects.size() == 0;
    });
  }
  std::erase_if(cells.held, [&](const HeldReference& held) {
    return isInScene(world, held.holder, scene) && !isTransient(world.registry, held.type, held.field);
  });
}

void forgetUnloadedWrites(WorldState& world, SceneId scene) {
  CellStore& cells = world.store->cells;
  std::erase_if(cells.parked,
                [&](const auto& entry) { return world.slots.placed(entry.first.slot).scene == scene; });
  std::erase_if(cells.held, [&](const HeldReference& held) {
    const PlacedFile* placed = placedFileOf(world, held.holder);
    return placed == nullptr || placed->scene == scene;
  });
  cells.lost.clear();
}

void forgetClosedCells(WorldState& world) {
  std::erase_if(world.store->cells.held,
                [&](const HeldReference& held) { return placedFileOf(world, held.holder) == nullptr; });
  if (world.store->streamer) world.store->streamer->forgetDeadCells();
}

void appendCellProblems(const WorldState& world, Diagnostics& out) {
  if (world.store->streamer) world.store->streamer->appendProblems(out);
  out.insert(out.end(), world.store->cells.lost.begin(), world.store->cells.lost.end());
}

Subscription onCellArrival(WorldState& world, std::function<void()> callback) {
  return world.store->cells.arrivals.add(std::move(callback));
}

void setEditViewer(World& world, std::optional<DVec3> position) { Streamer::of(world).editView = position; }

void forgetPinsAndViewers(World& world) {
  if (!mayHaveCells(world.state())) return;
  Streamer::of(world).pins.clear();
  Streamer::of(world).viewers.clear();
}

}  // namespace diorama
