#include "world/store/cell_slots.hpp"

#include <string>
#include <utility>

#include "compose/address/address.hpp"
#include "document/format/links.hpp"
#include "world/store/scene_stack.hpp"

namespace diorama {
namespace {

/// The entries of CellStore::loaded for a slot and its parts.
auto loadedCellsIn(const WorldState& world, SlotIndex slot) {
  const std::set<NodeId>& loaded = world.store->cells.loaded;
  const NodeId id = world.slots.id({slot});
  return std::ranges::subrange(loaded.lower_bound(id), loaded.lower_bound({slot, id.generation + 1, 0}));
}

std::vector<std::string> loadedAddressesIn(const WorldState& world, SlotIndex slot) {
  std::vector<std::string> addresses;
  for (const NodeId cell : loadedCellsIn(world, slot)) {
    const PartIndex part = world.slots.partIndex(slot, cell.part);
    if (part != kNoPart)
      addresses.push_back(part < 0 ? "" : partAddress(world.slots.instance(slot)->source(), part));
  }
  return addresses;
}

void tellFileOfLoadedCells(const WorldState& world, SlotIndex slot, std::vector<std::string> addresses) {
  const PlacedFile& placed = world.slots.placed(slot);
  if (placed.origin == Origin::File && placed.level >= 0)
    Library::noteLoadedCells(*placed.file, world.slots[slot].def, std::move(addresses));
}

}  // namespace

RoutedOverride cellLoad(std::string address) {
  static const auto kNoFields = std::make_shared<const Fields>();
  return {std::move(address), kNoFields, {}, nullptr, true};
}

void appendCellLoads(const WorldState& world, SlotIndex slot, std::vector<RoutedOverride>& overrides) {
  if (world.store->cells.loaded.empty()) return;
  for (std::string& address : loadedAddressesIn(world, slot))
    overrides.push_back(cellLoad(std::move(address)));
}

void keepPartsOfNewCell(WorldState& world, SlotIndex slot, const NodeSite& site) {
  const SlotContent& content = world.slots.content(slot);
  if (content.instance && world.library.isCell(*site.document().fields(site.def)) &&
      !world.library.isCell(*content.fields))
    world.store->cells.loaded.insert(world.slots.id({slot}));
}

bool anyNodeArgument(const WorldState& world, SlotIndex slot,
                     const std::function<bool(NodeId, NodeId)>& test) {
  bool found = false;
  const bool isSpawned = world.slots.placed(slot).origin == Origin::Spawned;
  const auto look = [&](PartId part, const Value& args) {
    const NodeId holder{slot, world.slots.heads[slot].generation, part};
    walkForms(args, nullptr, [&](const Value& form) {
      found = found || (form.isNode() && test(holder, form.asNode()));
      // A spawned definition has the addresses of the nodes that it was given.
      if (found || !isSpawned || !form["$ref"].isString()) return;
      const NodeRef target = findInScene(world, world.store->sceneOf(slot), form["$ref"].asString());
      found = test(holder, target ? world.id(target) : NodeId{});
    });
  };
  if (const std::shared_ptr<const RareFields>& rare = world.slots.content(slot).fields->rare)
    look(0, rare->args);
  if (const SlotExtra* extra = world.slots.extra(slot)) {
    for (const auto& [part, write] : extra->partWrites) look(part, write["args"]);
  }
  return found;
}

void noteCellsOf(WorldState& world, SlotIndex slot) {
  if (!world.library.streams()) return;
  const Instance* instance = world.slots.instance(slot);
  CellStore& cells = world.store->cells;
  const SlotContent& content = world.slots.content(slot);
  const bool isByCode =
      content.writes || content.placed->origin == Origin::Spawned || world.slots.extra(slot) != nullptr;
  if (isByCode && anyNodeArgument(world, slot, [](NodeId /*holder*/, NodeId /*target*/) { return true; }))
    cells.withNodeArguments.insert(world.slots.id({slot}));
  if (isCell(world, {slot}) || (instance != nullptr && !instance->source().cells.empty()))
    cells.recomposed.push_back(world.slots.id({slot}));
  if (!cells.loaded.empty() || !world.slots.placed(slot).file->loadedCells.empty())
    tellFileOfLoadedCells(world, slot, loadedAddressesIn(world, slot));
}

void forgetCellsOf(WorldState& world, SlotIndex slot) {
  CellStore& cells = world.store->cells;
  if (!cells.withNodeArguments.empty()) cells.withNodeArguments.erase(world.slots.id({slot}));
  if (!cells.parked.empty()) cells.parked.erase(world.slots.id({slot}));
  if (cells.loaded.empty()) return;
  const auto own = loadedCellsIn(world, slot);
  if (own.empty()) return;
  cells.loaded.erase(own.begin(), own.end());
  tellFileOfLoadedCells(world, slot, {});
}

}  // namespace diorama
