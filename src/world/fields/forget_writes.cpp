// Forgetting run-time writes, so that the files decide again.
#include <algorithm>
#include <set>

#include "compose/overrides/composed_values.hpp"
#include "document/format/field_path.hpp"
#include "world/store/placer.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

std::uint16_t bitsOfField(const FieldPath& field) {
  if (field.empty()) return Fields::kTransform | Fields::kSwitches;
  const FieldSpec* row = nodeFieldTable().find(field[0]);
  return row != nullptr ? row->bit & (Fields::kTransform | Fields::kSwitches) : 0;
}

/// Returns whether there was anything at the path.
bool eraseWrite(Value& write, std::span<const std::string> path) {
  if (path.size() == 1) return write.erase(path[0]);
  Value* inner = write.find(path[0]);
  if (inner == nullptr) return false;
  return isMergeable(*inner) ? eraseWrite(*inner, path.subspan(1)) : write.erase(path[0]);
}

/// Returns whether the slot must be composed again.
bool forgetWrite(WorldState& world, NodeId id, const FieldPath& field) {
  if (!world.find(id.instance())) return false;
  const NodeRef node{id.slot, world.partIndex(id.slot, id.part)};
  if (node.part == kNoPart) return false;
  SlotHead& head = world.slots.heads[id.slot];
  if (field == FieldPath{"parent"}) {
    if (node.isPart()) {
      movePart(world, id, {});
      flushComponents(world);
    }
    if (node.isPart() || !head.reparented) return false;
    head.reparented = false;
    if (world.slots.placed(id.slot).origin != Origin::File) return false;
    Placer(world, world.store->sceneOf(id.slot), world.slots.content(id.slot).placed)
        .sync({world.slots[id.slot].def});
    flushComponents(world);
    return false;
  }
  const std::uint16_t bits = bitsOfField(field) & world.stateOf(node).written;
  if (bits != 0)
    (node.isPart() ? world.slots.instance(id.slot)->edit(node.part).state.written : head.written) &= ~bits;
  bool dropped = bits != 0;
  if (Value writes = runTimeWrites(world, id.slot, id.part);
      !writes.isNull() && (field.empty() || eraseWrite(writes, field))) {
    storeRunTimeWrites(world, id.slot, id.part, field.empty() ? Value() : std::move(writes));
    dropped = true;
  }
  for (ComponentPool& pool : world.components.pools) {
    const bool named =
        field.empty() || (field[0] == "components" && (field.size() < 2 || field[1] == pool.type->name));
    ComponentEntry* entry = named ? findComponent(world, id, pool.type->id) : nullptr;
    if (entry == nullptr || (!entry->modified && !pool.allModified)) continue;
    resetComponent(world, pool, *entry, std::span(field).subspan(std::min<std::size_t>(2, field.size())));
  }
  return dropped;
}

}  // namespace

void dropWrites(WorldState& world, const std::vector<std::pair<NodeId, FieldPath>>& fields) {
  std::set<NodeId> stale;
  for (const auto& [node, field] : fields) {
    if (forgetWrite(world, node, field)) stale.insert(node.instance());
  }
  for (const NodeId node : stale) {
    if (!world.find(node)) continue;
    refillKeepingPlace(world, node.slot);

    flushComponents(world);
  }
}

}  // namespace diorama
