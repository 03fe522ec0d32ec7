/// Making, linking, filling and destroying slots.
#pragma once

#include "core/jobs.hpp"
#include "world/state.hpp"

namespace diorama {

class PlainLooks;

/// It has no parent and no fields yet. References to other slots do not survive this.
SlotIndex allocateSlot(WorldState& world, std::shared_ptr<Unit> unit, DefId def, SceneId scene,
                       Origin origin);
/// Keep the result while the slots are being made: see prefaultAhead.
[[nodiscard]] Task<void> reserveSlots(WorldState& world, std::size_t more);

/// The slots below a node, empty if there are none.
ChildList childSlots(const WorldState& world, NodeRef parent, bool generated);
/// Puts a slot after a sibling, or with 0 first.
void linkSlot(WorldState& world, SlotIndex slot, NodeRef parent, SlotIndex after);
void unlinkSlot(WorldState& world, SlotIndex slot);
/// Whether it is the top of a generator's output.
inline bool isOutputTop(const Slot& slot) { return slot.extra && !slot.extra->generator.empty(); }

/// Calls `visit` for each slot directly below this one or below one of its parts.
template <class Visit>
void forEachChildSlot(const WorldState& world, SlotIndex slot, Visit visit) {
  const auto visitList = [&](ChildList list) {
    for (SlotIndex child = list.first; child != 0; child = world.slots[child].next) visit(child);
  };
  visitList(world.slots[slot].children);
  if (!world.slots[slot].extra) return;
  for (const auto& entry : world.slots[slot].extra->attached) visitList(entry.second);
}

/// Destroys a slot and all below it. With `drop`, a file's nodes among them stay out at later syncs.
void destroySlot(WorldState& world, SlotIndex slot, bool drop);

/// Composes the slot from its definition, and lays its run-time writes over that. Returns whether its
/// set of parts changed. `fitSlot` must follow, once it is linked.
bool fillSlot(WorldState& world, SlotIndex slot);
/// `fillSlot` and `fitSlot` together, for a new, linked slot whose definition has no Traits.
void fillPlainSlot(WorldState& world, SlotIndex slot, PlainLooks& looks);
/// Destroys the slots below parts that are gone, and passes flags down from the slot's parent.
void fitSlot(WorldState& world, SlotIndex slot, bool drop = false);
/// Recomputes WorldState::extents.
void measureSlot(WorldState& world, SlotIndex slot);

/// A run-time write as fields. Unlike a file's, its components and `make` may hold nodes.
Result<Fields> fieldsOfWrite(const Value& write);

}  // namespace diorama
