/// Filling slots from their definitions, and destroying them.
#pragma once

#include "world/store/store.hpp"

namespace diorama {

/// SlotTable::allocate, counted against the world's limit.
inline SlotIndex allocateSlot(WorldState& world, ContentIndex content, DefId def) {
  ++world.store->nodeBudgetUsed;
  return world.slots.allocate(content, def);
}
/// The object, to change in place. It is copied first unless `held` is its only owner.
template <class T>
T& unshared(std::shared_ptr<const T>& held) {
  if (held.use_count() != 1) held = std::make_shared<T>(*held);
  return const_cast<T&>(*held);
}

/// Destroys a slot and all below it. With `drop`, a file's nodes among them stay out at later syncs.
void destroySlot(WorldState& world, SlotIndex slot, bool drop);

/// Composes the slot from its definition, and lays its run-time writes over that. Returns whether its
/// set of parts changed. The slot's flags and the slots below it are left for `fitSlot`, since a sync fills
/// slots while they are unlinked.
bool fillSlot(WorldState& world, SlotIndex slot);
/// Destroys the slots below parts that are gone, and passes flags down from the slot's parent.
void fitSlot(WorldState& world, SlotIndex slot, bool drop = false);
/// `fillSlot` and `fitSlot` for a new, linked slot whose content is composed already, as a shared one is.
/// The caller marks it, or a slot above it, as moved.
void fillComposedSlot(WorldState& world, SlotIndex slot, const ExactTransform& local);
/// Lays run-time writes that hold no components or `make` over a slot that is no instance. It gives what
/// `fillSlot` would, at the cost of the patch alone.
void restyleSlot(WorldState& world, SlotIndex slot, const Fields& patch);
/// Recomputes SlotContent::extent.
void measureContent(SlotContent& content);

/// The run-time writes to a slot (part 0) or one of its parts, as an override; null when there are none.
Value runTimeWrites(const WorldState& world, SlotIndex slot, PartId part);
/// Replaces them. They take effect when the slot is next filled.
void storeRunTimeWrites(WorldState& world, SlotIndex slot, PartId part, Value writes);
/// The same, to change in place. A slot's own `components` are not among them.
Value& editRunTimeWrites(WorldState& world, NodeRef node);
/// Whether the slot or any of its parts has some.
bool hasRunTimeWrites(const WorldState& world, SlotIndex slot);
/// Whether code may have changed anything about it or its parts.
bool mayDifferFromFile(const WorldState& world, SlotIndex slot);
/// What chooses the slot's template besides its definition: the overrides that the files route to its `site`,
/// then the cells that are loaded there, then the arguments that code gave it and the parts that it has now.
std::vector<RoutedOverride> overridesInForce(const WorldState& world, SlotIndex slot, const NodeSite& site);
/// Scopes the components and `make` of a run-time write, as compose/overrides/composed_values.hpp describes.
Fields scopedWrite(Fields write);

}  // namespace diorama
