#include "world/stream/transitions.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "core/raised_flag.hpp"
#include "world/arguments.hpp"
#include "world/store/cell_slots.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/scene_stack.hpp"
#include "world/stream/held_references.hpp"
#include "world/stream/parking.hpp"

namespace diorama {
namespace {

/// The slots that stand below the cell's parts, parents first.
std::vector<SlotIndex> slotsBelowParts(const WorldState& world, NodeRef cell) {
  std::vector<SlotIndex> below;
  world.slots.forEachChild(cell.slot, [&](SlotIndex child) {
    if (world.slots.heads[child].underPart && goesWith(world, parentOf(world, {child}), cell))
      below.push_back(child);
  });
  for (std::size_t i = 0; i < below.size(); ++i)  // NOLINT(modernize-loop-convert): the list grows.
    world.slots.forEachChild(below[i], [&](SlotIndex child) { below.push_back(child); });
  return below;
}

/// Composes the cell's slot again. No hook runs until the next flush.
void recomposeForCell(WorldState& world, NodeId cell, bool hasAddedNodes) {
  const RaisedFlag keepingWrites(world.store->takingArguments);
  refillKeepingPlace(world, cell.slot);
  // A reference names an added node by its own key, and not through the cell's.
  const NodeRef node = world.find(cell);
  if (hasAddedNodes || (node && !slotsBelowParts(world, node).empty())) rebindComponents(world);
  flushComponents(world);
}

/// Returns false if a hook has entangled the cell. Its components are then announced again.
bool announceLeaving(WorldState& world, NodeRef cell) {
  if (world.listeners.empty()) return true;
  const NodeId cellId = world.id(cell);
  std::vector<std::pair<NodeId, std::shared_ptr<const ComponentType>>> leaving;
  std::vector<SlotIndex> slots = slotsBelowParts(world, cell);
  slots.insert(slots.begin(), cell.slot);
  for (const SlotIndex slot : slots) {
    forEachLink(world, slot, [&](const ComponentLink& link) {
      const ComponentPool& pool = world.components.pools[link.type];
      const NodeId id = pool.entries[link.entry].node;
      if (const NodeRef node = world.find(id); node && goesWith(world, node, cell))
        leaving.emplace_back(id, pool.type);
    });
  }
  for (const auto& [node, type] : leaving) announceRemoval(world, node, type.get());
  if (!world.find(cellId) || !isEntangled(world, world.find(cellId))) return true;
  for (const auto& [node, type] : leaving) {
    if (const ComponentRef component = componentRef(world, node, type->id); component.data != nullptr)
      world.components.toAnnounceAdded.push_back(component);
  }
  flushComponents(world);
  return false;
}

}  // namespace

bool goesWith(const WorldState& world, NodeRef node, NodeRef cell) {
  while (node && node.slot != cell.slot) node = parentOf(world, {node.slot});
  if (!node || !node.isPart()) return false;
  if (!cell.isPart()) return true;
  const Template& source = world.slots.instance(cell.slot)->source();
  for (PartIndex at = node.part; at >= 0 && at != cell.part; at = source.info[at].home) {
    if (source.info[at].owner == cell.part) return true;
  }
  return false;
}

bool isEntangled(const WorldState& world, NodeRef cell) {
  const auto goes = [&](NodeId id) {
    return world.find(id.instance()) && world.partIndex(id.slot, id.part) != kNoPart &&
           goesWith(world, {id.slot, world.partIndex(id.slot, id.part)}, cell);
  };
  const auto hasArgument = [&](NodeId slot) {
    return anyNodeArgument(world, slot.slot, [&](NodeId holder, NodeId target) {
      return world.find(target) && (goes(holder) || goes(target));
    });
  };
  return std::ranges::any_of(world.store->cells.withNodeArguments, hasArgument) ||
         std::ranges::any_of(world.store->moves.byCode,
                             [&](const auto& move) { return goes(move.first) || goes(move.second); }) ||
         std::ranges::any_of(slotsBelowParts(world, cell), [&](SlotIndex slot) {
           const SlotExtra* extra = world.slots.extra(slot);
           const Origin origin = world.slots.placed(slot).origin;
           return origin == Origin::Spawned || world.slots.heads[slot].reparented ||
                  (origin == Origin::File && extra != nullptr && extra->mesh);
         });
}

bool takeCellIn(World& owner, NodeId cell) {
  WorldState& world = owner.state();
  CellStore& cells = world.store->cells;
  bool hasParts = false;
  {
    // The listeners hear of the components only once play's changes are back in them.
    const RaisedFlag quiet(world.components.isQuiet);
    followWritesToReferences(world);
    cells.loaded.insert(cell);
    recomposeForCell(world, cell, false);
    hasParts = world.find(cell) && templateOfNode(world, world.find(cell)) != nullptr;
    if (!hasParts) {
      cells.loaded.erase(cell);
      recomposeForCell(world, cell, false);
    }
    restoreChanges(owner, cell.instance());
    restoreReferences(world);
  }
  cells.arrivals.callUnguarded();
  flushComponents(world);
  return hasParts;
}

void putCellAway(World& owner, NodeId id) {
  WorldState& world = owner.state();
  CellStore& cells = world.store->cells;
  if (!announceLeaving(world, world.find(id))) return;
  const NodeRef cell = world.find(id);
  if (!cell) return;
  {
    const RaisedFlag quiet(world.components.isQuiet);
    followWritesToReferences(world);
    holdReferences(world, id,
                   [&](NodeId node) { return world.find(node) && goesWith(world, world.find(node), cell); });
    ParkedNode ofRoot = componentChangesOf(world, cell);
    std::vector<ParkedNode> parked =
        takeChanges(world, cell.slot, [&](NodeRef node) { return goesWith(world, node, cell); });
    const std::vector<SlotIndex> below = slotsBelowParts(world, cell);
    for (const SlotIndex slot : below) {
      if (world.slots.placed(slot).origin != Origin::File) continue;
      std::ranges::move(takeChanges(world, slot, [](NodeRef /*node*/) { return true; }),
                        std::back_inserter(parked));
      if (auto inner = cells.parked.extract(world.id({slot})))
        std::ranges::move(inner.mapped(), std::back_inserter(parked));
    }
    const SourceFile* const file = world.slots.content(cell.slot).uses;
    cells.loaded.erase(id);
    recomposeForCell(world, id, !below.empty());
    if (const auto users = world.store->slotsUsing.find(file);
        users != world.store->slotsUsing.end() && users->second.empty())
      world.store->slotsUsing.erase(users);
    // The streamer frees it on another thread.
    world.store->abandoned.erase(const_cast<SourceFile*>(file));

    if (keepLostComponents(world, id, ofRoot)) parked.insert(parked.begin(), std::move(ofRoot));
    if (!parked.empty()) {
      std::vector<ParkedNode>& all = cells.parked[id.instance()];
      all.insert(all.begin(), std::make_move_iterator(parked.begin()), std::make_move_iterator(parked.end()));
    }
  }
  flushComponents(world);
}

}  // namespace diorama
