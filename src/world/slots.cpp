#include "world/slots.hpp"

#include <algorithm>

#include "compose/composer.hpp"
#include "compose/overlay.hpp"
#include "compose/rig.hpp"
#include "core/jobs.hpp"
#include "core/pages.hpp"
#include "world/hierarchy.hpp"

namespace diorama {
namespace {

constexpr std::int64_t kOrderGap = std::int64_t{1} << 30;

ChildList& listOf(WorldState& world, SlotIndex slot) {
  const SlotHead& head = world.heads[slot];
  const bool generated = isOutputTop(world.slots[slot]);
  if (head.parentPart == 0 && !generated) return world.slots[head.parent].children;
  return world.extra(head.parent).attached[{head.parentPart, generated}];
}

void numberSlot(WorldState& world, SlotIndex index, const ChildList& list) {
  Slot& slot = world.slots[index];
  const std::int64_t before = world.slots[slot.previous].order;
  const std::int64_t after = world.slots[slot.next].order;
  if (slot.previous == 0 || slot.next == 0) {
    slot.order = slot.next == 0 ? before + kOrderGap : after - kOrderGap;
  } else if (after - before > 1) {
    slot.order = before + (after - before) / 2;
  } else {
    std::int64_t order = 0;
    for (SlotIndex at = list.first; at != 0; at = world.slots[at].next)
      world.slots[at].order = order += kOrderGap;
  }
}

void setUsedFile(WorldState& world, SlotIndex index, SourceFile* file) {
  Slot& slot = world.slots[index];
  if (slot.uses == file) return;
  if (slot.uses != nullptr) {
    std::vector<SlotIndex>& users = world.slotsUsing[slot.uses];
    world.slots[users.back()].userIndex = slot.userIndex;
    users[slot.userIndex] = users.back();
    users.pop_back();
    if (users.empty()) world.abandoned.insert(slot.uses);
    slot.partBase += slot.uses->ids.next;
  }
  slot.uses = file;
  if (file == nullptr) return;
  std::vector<SlotIndex>& users = world.slotsUsing[file];
  slot.userIndex = static_cast<std::uint32_t>(users.size());
  users.push_back(index);
}

void releaseSlot(WorldState& world, SlotIndex index, bool drop) {
  Slot& slot = world.slots[index];
  world.record(world.id({index}), Change::kRemoved);
  retireComponents(world, index);
  setUsedFile(world, index, nullptr);
  SceneState& scene = *world.scene(slot.scene);
  if (slot.unit->slotOf[slot.def] == index) slot.unit->slotOf[slot.def] = 0;
  // Only a run-time write put a reparented node here, so the file cannot account for its going.
  if (slot.origin == Origin::File && (drop || slot.reparented)) scene.dropped.insert(slot.def);
  if (slot.origin == Origin::Spawned && slot.extra) scene.spawned.erase(slot.extra->key);
  world.nodeBudgetUsed -= 1 + (slot.instance ? slot.instance->source().parts.size() : 0);
  slot = {};
  world.heads[index] = {.queued = world.heads[index].queued};
  world.extents[index] = world.bounds[index] = {};
  world.freeSlots.push_back(index);
}

std::unique_ptr<Instance> instantiate(WorldState& world, SlotIndex index) {
  const Slot& slot = world.slots[index];
  const Fields& node = *slot.state.fields;
  SourceFile& file = *slot.unit->file;
  setUsedFile(world, index, node.instance ? world.library.use(file, node).file : nullptr);
  if (!node.instance) return nullptr;
  std::shared_ptr<const Template> source = world.library.templateOf(file, node);
  if (!source || world.nodeBudgetUsed + source->parts.size() > kMaxNodes + world.scenes.size())
    return nullptr;
  world.nodeBudgetUsed += source->parts.size();
  auto instance = std::make_unique<Instance>(std::move(source));
  instance->applyOverrides(world.library, file, node);
  return instance;
}

/// Lays the run-time writes to the parts of `old`, whose ids start at `oldBase`, over the slot's instance.
void rewriteParts(WorldState& world, SlotIndex index, const Instance* old, PartId oldBase) {
  Slot& slot = world.slots[index];
  std::vector<PartIndex> toSpread;
  if (old != nullptr && slot.partsWritten) {
    for (const Instance::OwnPart& own : old->own()) {
      const PartIndex at = world.partIndex(index, old->source().info[own.index].id + oldBase);
      const std::uint16_t written = own.part.state.written;
      if (written == 0 || at == kNoPart) continue;
      Part& part = slot.instance->edit(at);
      overlayTransform(part.local, own.part.local, written);
      overlaySwitches(part.state, own.part.state.on, written);
      part.state.written = written;
      toSpread.push_back(at);
    }
    slot.instance->spread(toSpread);
    deformParts(*slot.instance, toSpread);
  }
  if (!slot.extra) return;
  for (const auto& [part, write] : slot.extra->writes) {
    const PartIndex at = world.partIndex(index, part);
    if (at < 0) continue;
    const Fields fields = fieldsOfWrite(write).value();
    slot.instance->overlay(at, fields);
    if (changesLook(fields)) slot.instance->repaint(world.library, at, *slot.state.fields);
  }
}

bool haveSameParts(const Instance* a, const Instance* b) {
  if (a == nullptr || b == nullptr || &a->source() != &b->source()) return a == b;
  const auto agreesWith = [](const Instance& other) {
    return [&other](const Instance::OwnPart& own) {
      return ((own.part.state.flags ^ other[own.index].state.flags) & Flags::kRemoved) == 0;
    };
  };
  return std::ranges::all_of(a->own(), agreesWith(*b)) && std::ranges::all_of(b->own(), agreesWith(*a));
}

bool mayHaveComponents(const Slot& slot) {
  if (slot.state.fields->rare || (slot.extra && !slot.extra->components.empty())) return true;
  if (!slot.instance) return false;
  return !slot.instance->source().notable.empty() ||
         std::ranges::any_of(slot.instance->own(),
                             [](const auto& own) { return own.part.state.fields->rare != nullptr; });
}

std::shared_ptr<const Look> lookOf(WorldState& world, const Slot& slot) {
  if (!slot.extra || !slot.extra->mesh) return primitiveLook(world.library, *slot.state.fields);
  Paint paint;
  paint.lay(world.library, *slot.state.fields);
  return makeLook(world.library, slot.extra->mesh, Vec3(1), paint);
}

/// Returns whether the slot's flags changed.
bool inheritFlags(WorldState& world, SlotIndex index) {
  NodeState& state = world.slots[index].state;
  const std::uint16_t flags = Flags::combine(world.flagsOf(parentOf(world, {index})), state.ownFlags());
  return std::exchange(state.flags, flags) != flags;
}

}  // namespace

Task<void> reserveSlots(WorldState& world, std::size_t more) {
  const std::size_t needed = world.slots.size() + more;
  if (needed <= world.slots.capacity()) return {};
  // The room to spare keeps the first nodes added after a load from moving every array.
  const std::size_t size = needed + needed / 2;
  const auto reserve = [&](auto&... arrays) {
    (arrays.reserve(size), ...);
    return prefaultAhead({std::as_bytes(std::span(arrays.data(), needed))...});
  };
  return reserve(world.slots, world.heads, world.locals, world.worlds, world.extents, world.bounds,
                 world.moved);
}

SlotIndex allocateSlot(WorldState& world, std::shared_ptr<Unit> unit, DefId def, SceneId scene,
                       Origin origin) {
  auto index = static_cast<SlotIndex>(world.slots.size());
  if (world.freeSlots.empty()) {
    const auto grow = [](auto&... arrays) { (arrays.emplace_back(), ...); };
    grow(world.slots, world.heads, world.locals, world.worlds, world.extents, world.bounds);
  } else {
    index = world.freeSlots.back();
    world.freeSlots.pop_back();
  }
  if (++world.lastGeneration == 0) ++world.lastGeneration;
  world.heads[index].generation = world.lastGeneration;
  ++world.nodeBudgetUsed;
  unit->slotOf[def] = index;
  Slot& slot = world.slots[index];
  slot.unit = std::move(unit);
  slot.def = def;
  slot.scene = scene;
  slot.origin = origin;
  return index;
}

ChildList childSlots(const WorldState& world, NodeRef parent, bool generated) {
  const Slot& slot = world.slots[parent.slot];
  if (!parent.isPart() && !generated) return slot.children;
  if (!slot.extra) return {};
  const auto found = slot.extra->attached.find({world.id(parent).part, generated});
  return found == slot.extra->attached.end() ? ChildList{} : found->second;
}

void linkSlot(WorldState& world, SlotIndex index, NodeRef parent, SlotIndex after) {
  world.heads[index].parent = parent.slot;
  world.heads[index].parentPart = world.id(parent).part;
  world.heads[parent.slot].mayHaveChildren = true;
  ChildList& list = listOf(world, index);
  Slot& slot = world.slots[index];
  slot.previous = after;
  slot.next = std::exchange(after != 0 ? world.slots[after].next : list.first, index);
  (slot.next != 0 ? world.slots[slot.next].previous : list.last) = index;
  numberSlot(world, index, list);
}

void unlinkSlot(WorldState& world, SlotIndex index) {
  SlotHead& head = world.heads[index];
  if (head.parent == 0) return;
  ChildList& list = listOf(world, index);
  Slot& slot = world.slots[index];
  (slot.previous != 0 ? world.slots[slot.previous].next : list.first) = slot.next;
  (slot.next != 0 ? world.slots[slot.next].previous : list.last) = slot.previous;
  if (list.first == 0 && &list != &world.slots[head.parent].children) {
    world.extra(head.parent).attached.erase({head.parentPart, isOutputTop(slot)});
  }
  slot.previous = slot.next = head.parent = head.parentPart = 0;
}

void destroySlot(WorldState& world, SlotIndex slot, bool drop) {
  if (world.heads[slot].parent != 0) world.record(parentIdOf(world, slot), Change::kHierarchy);
  unlinkSlot(world, slot);
  ++world.components.removals;
  std::vector<SlotIndex> pending;
  while (true) {
    forEachChildSlot(world, slot, [&](SlotIndex child) { pending.push_back(child); });
    releaseSlot(world, slot, drop);
    if (pending.empty()) return;
    slot = pending.back();
    pending.pop_back();
  }
}

Result<Fields> fieldsOfWrite(const Value& write) {
  return parseOverride(write, "").map([&](Fields fields) {
    if (write.find("components") == nullptr && write.find("make") == nullptr) return fields;
    auto rare = std::make_shared<RareFields>(fields.rare ? *fields.rare : RareFields{});
    rare->components = write["components"];
    rare->make = write["make"];
    fields.rare = std::move(rare);
    return *scopeFields(std::make_shared<Fields>(std::move(fields)), "", 1);
  });
}

bool fillSlot(WorldState& world, SlotIndex index) {
  Slot& slot = world.slots[index];
  const Document& document = *slot.unit->file->document;
  const std::shared_ptr<const Fields>& fields = document[slot.def].fields;
  const NodeState old = std::exchange(slot.state, initialState(scopeFields(fields, document.path(), 1)));
  const std::unique_ptr<Instance> oldInstance = std::move(slot.instance);
  const PartId oldBase = slot.partBase;
  if (oldInstance) world.nodeBudgetUsed -= oldInstance->source().parts.size();

  Transform local = document.transform(slot.def);
  overlayTransform(local, world.locals[index], old.written);
  overlaySwitches(slot.state, old.on, old.written);
  slot.state.written = old.written;
  slot.state.flags = old.flags;
  if (slot.extra) {
    slot.extra->movedParts.clear();
    const auto write = slot.extra->writes.find(0);
    if (write != slot.extra->writes.end()) overlayState(slot.state, fieldsOfWrite(write->second).value());
  }
  slot.state.look = lookOf(world, slot);
  slot.instance = instantiate(world, index);
  if (slot.instance) rewriteParts(world, index, oldInstance.get(), oldBase);

  const Bounds oldExtent = world.extents[index];
  measureSlot(world, index);
  const bool partsChanged = !haveSameParts(oldInstance.get(), slot.instance.get());
  const bool moved = std::exchange(world.locals[index], local) != local;
  if (!old.fields || moved || oldInstance || slot.instance || oldExtent != world.extents[index]) {
    world.markMoved(index);
  }
  const bool hasComponents = mayHaveComponents(slot);
  if (hasComponents) world.components.stale.push_back(world.id({index}));
  if (!old.fields) {
    world.record(world.id({index}), Change::kAdded);
    return true;
  }
  if (partsChanged) ++world.components.removals;
  world.record(world.id({index}),
               Change::kRestyled | (partsChanged ? Change::kHierarchy : 0) |
                   (hasComponents || old.fields->rare || oldInstance ? Change::kComponents : 0));
  return partsChanged;
}

void fillPlainSlot(WorldState& world, SlotIndex index, PlainLooks& looks) {
  Slot& slot = world.slots[index];
  slot.state = initialState((*slot.unit->file->document)[slot.def].fields);
  slot.state.look = looks.of(*slot.state.fields);
  inheritFlags(world, index);
  world.locals[index] = slot.unit->file->document->transform(slot.def);
  measureSlot(world, index);
  world.markMoved(index);
  world.record(world.id({index}), Change::kAdded);
}

void measureSlot(WorldState& world, SlotIndex index) {
  const Slot& slot = world.slots[index];
  world.extents[index] = slot.instance ? slot.instance->bounds() : Bounds{};
  if (slot.state.look) world.extents[index].add(slot.state.look->bounds());
}

void fitSlot(WorldState& world, SlotIndex index, bool drop) {
  std::vector<SlotIndex> pending;
  const auto addChildren = [&](SlotIndex slot) {
    forEachChildSlot(world, slot, [&](SlotIndex child) { pending.push_back(child); });
  };
  if (inheritFlags(world, index)) {
    addChildren(index);
  } else if (const SlotExtra* extra = world.slots[index].extra.get()) {
    for (const auto& [holder, list] : extra->attached) {
      if (holder.first == 0) continue;
      for (SlotIndex child = list.first; child != 0; child = world.slots[child].next)
        pending.push_back(child);
    }
  }
  while (!pending.empty()) {
    const SlotIndex slot = pending.back();
    pending.pop_back();
    if (world.heads[slot].parentPart != 0 && !world.find(parentIdOf(world, slot))) {
      destroySlot(world, slot, drop);
    } else if (inheritFlags(world, slot)) {
      world.record(world.id({slot}), Change::kRestyled);
      addChildren(slot);
    }
  }
}

}  // namespace diorama
