#include "world/stream/bookmarks.hpp"

#include <algorithm>

#include "compose/address/address.hpp"
#include "compose/overrides/composed_values.hpp"
#include "document/storage/former_keys.hpp"
#include "world/arguments.hpp"
#include "world/store/cell_slots.hpp"
#include "world/store/scene_stack.hpp"

namespace diorama {
namespace {

/// Appends the slot, and then each part on the way to `address` in it, if they are cells.
void appendCellsInSlot(const WorldState& world, SlotIndex slot, std::string_view address,
                       std::vector<NodeId>& cells) {
  if (isCell(world, {slot})) cells.push_back(world.id({slot}));
  const Instance* instance = world.slots.instance(slot);
  if (instance == nullptr || instance->source().cells.empty()) return;
  anyStartOf(address, [&](std::string_view start) {
    const NodeRef part{slot, resolvePart(instance->source(), start)};
    if (part.part >= 0 && isCell(world, part)) cells.push_back(world.id(part));
    return false;
  });
}

void appendCellsAlong(const WorldState& world, const SceneState& scene, std::string_view address,
                      std::vector<NodeId>& cells, int depth);

/// The same for the parts under which a file has put one of its nodes.
void appendCellsAbove(const WorldState& world, const PlacedFile& placed, DefId def,
                      std::vector<NodeId>& cells, int depth = 0) {
  const Document& document = *placed.file->document;
  // Two choices may each add a node under the other's.
  if (def >= document.idLimit() || !document[def].alive || depth > kMaxPrefabDepth) return;
  const auto slotOfDef = [&](DefId each) { return each < placed.slotOf.size() ? placed.slotOf[each] : 0; };
  for (; def != kFileDef && slotOfDef(def) == 0; def = document[def].parent) {
    const Definition node = document[def];
    if (node.holder < 0) continue;
    const bool isOfStack = node.parent == kFileDef || document[node.parent].holder == kRootHolder;
    const std::string address = node.parent == kFileDef ? document.file().choiceOverrides[node.holder].address
                                                        : document.overrideAddress(node.parent, node.holder);
    if (isOfStack) {
      appendCellsAlong(world, *world.store->scene(placed.scene), address, cells, depth + 1);
    } else if (slotOfDef(node.parent) != 0) {
      appendCellsInSlot(world, slotOfDef(node.parent), address, cells);
    }
  }
}

void appendCellsAlong(const WorldState& world, const SceneState& scene, std::string_view address,
                      std::vector<NodeId>& cells, int depth) {
  for (const std::shared_ptr<PlacedFile>& level : scene.levels) {
    const DefId def = findKeyOrFormer(*level->file->document, address.substr(0, address.find('/')));
    if (def == kNoDef) continue;
    appendCellsAbove(world, *level, def, cells, depth);
    break;
  }
  anyStartOf(address, [&](std::string_view start) {
    const NodeRef node = findInScene(world, scene, start);
    if (node && isCell(world, node)) cells.push_back(world.id(node));
    return false;
  });
}

}  // namespace

Bookmark bookmarkOf(const WorldState& world, NodeRef node) {
  const SlotContent& content = world.slots.content(node.slot);
  Bookmark mark{world.id({node.slot})};
  if (content.placed->origin == Origin::File) {
    mark.placed = content.placed;
    mark.def = world.slots[node.slot].def;
  }
  if (node.isPart()) mark.part = partAddress(content.instance->source(), node.part);
  return mark;
}

Bookmark bookmarkOfReference(const WorldState& world, NodeRef holder, const Value& form) {
  const std::string_view address = form["$ref"].asString();
  const auto inside = [&](Bookmark mark, std::string_view rest) {
    if (!mark.part.empty() && !rest.empty()) mark.part += '/';
    mark.part += rest;
    return mark;
  };
  const NodeRef scope = scopeAbove(world, holder, upOf(form));
  if (!standsForScene(world, scope)) return inside(bookmarkOf(world, scope), address);
  const SceneState& scene = world.store->sceneOf(holder.slot);
  Bookmark mark;
  anyStartOf(address, [&](std::string_view start) {
    if (const NodeRef node = findInScene(world, scene, start))
      mark = inside(bookmarkOf(world, node), address.substr(start.size() + 1));
    return false;
  });
  if (mark.slot) return mark;
  const std::size_t slash = std::min(address.find('/'), address.size());
  for (const std::shared_ptr<PlacedFile>& level : scene.levels) {
    if (const DefId def = findKeyOrFormer(*level->file->document, address.substr(0, slash)); def != kNoDef)
      return inside({{}, level, def}, address.substr(std::min(slash + 1, address.size())));
  }
  return mark;
}

SlotIndex slotOf(const WorldState& world, const Bookmark& mark) {
  if (world.find(mark.slot)) return mark.slot.slot;
  const std::shared_ptr<PlacedFile> placed = mark.placed.lock();
  return placed && mark.def < placed->slotOf.size() ? placed->slotOf[mark.def] : 0;
}

NodeRef follow(const WorldState& world, const Bookmark& mark) {
  const SlotIndex slot = slotOf(world, mark);
  if (slot == 0 || mark.part.empty()) return {slot};
  const Instance* instance = world.slots.instance(slot);
  const PartIndex part = instance != nullptr ? resolvePart(instance->source(), mark.part) : kNoPart;
  return part != kNoPart ? NodeRef{slot, part} : NodeRef{};
}

NodeId cellHolding(const WorldState& world, const Bookmark& mark) {
  std::vector<NodeId> cells;
  const std::shared_ptr<PlacedFile> placed = mark.placed.lock();
  if (const SlotIndex slot = slotOf(world, mark); slot != 0 && !mark.part.empty()) {
    appendCellsInSlot(world, slot, mark.part, cells);
  } else if (slot == 0 && placed && world.store->scene(placed->scene) != nullptr) {
    appendCellsAbove(world, *placed, mark.def, cells);
  }
  for (const NodeId cell : cells) {
    if (!world.store->cells.loaded.contains(cell)) return cell;
  }
  return {};
}

std::vector<NodeId> cellsAlong(const WorldState& world, const SceneState& scene, std::string_view address) {
  std::vector<NodeId> cells;
  if (world.library.streams()) appendCellsAlong(world, scene, address, cells, 0);
  return cells;
}

}  // namespace diorama
