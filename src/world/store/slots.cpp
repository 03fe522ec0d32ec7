#include "world/store/slots.hpp"

#include <algorithm>

#include "compose/address/address.hpp"
#include "compose/composer.hpp"
#include "compose/far_parts.hpp"
#include "compose/overrides/composed_values.hpp"
#include "compose/overrides/overlay.hpp"
#include "compose/overrides/override_rule.hpp"
#include "compose/rig.hpp"
#include "world/store/cell_slots.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/scene_stack.hpp"

namespace diorama {
namespace {

void setUsedFile(WorldState& world, SlotIndex index, SourceFile* file) {
  if (world.slots.content(index).uses == file) return;
  SlotContent& content = world.slots.ownContent(index);
  if (content.uses != nullptr) {
    std::vector<SlotIndex>& users = world.store->slotsUsing[content.uses];
    world.slots.ownContent(users.back()).userIndex = content.userIndex;
    users[content.userIndex] = users.back();
    users.pop_back();
    if (users.empty()) world.store->abandoned.insert(content.uses);
    content.partIds.startAnew(content.uses->ids.next);
  }
  content.uses = file;
  if (file == nullptr) return;
  std::vector<SlotIndex>& users = world.store->slotsUsing[file];
  content.userIndex = static_cast<std::uint32_t>(users.size());
  users.push_back(index);
}

void forgetMovesAndUses(WorldState& world, SlotIndex index, bool drop) {
  WorldStore& store = *world.store;
  if (!store.computedUses.empty()) store.computedUses.erase(index);
  if (store.moves.empty()) return;
  noteSlotChange(world, index);
  store.moves.written.erase(index);
  store.moves.slots.erase(index);
  const SlotExtra* extra = world.slots.extra(index);
  if (extra == nullptr || !drop) return;
  for (const auto& guests : extra->guests)
    store.moves.orphans.insert(store.moves.orphans.end(), guests.second.begin(), guests.second.end());
}

/// Takes a slot that is about to be freed out of all that knows of it.
void forgetSlot(WorldState& world, SceneState& scene, SlotIndex index, bool drop) {
  const SlotTable& slots = world.slots;
  if (slots.heads[index].isNode) world.record(slots.id({index}), Change::kRemoved);
  retireComponents(world, index);
  forgetMovesAndUses(world, index, drop);
  forgetCellsOf(world, index);
  if (index == scene.rootNode) {
    scene.rootNode = 0;
    scene.rootDropped = drop;
  }
  setUsedFile(world, index, nullptr);
  const SlotContent& content = slots.content(index);
  // Only a run-time write put a reparented node here, so the file cannot account for its going.
  if (content.placed->origin == Origin::File && (drop || slots.heads[index].reparented))
    content.placed->dropped.insert(slots[index].def);
  if (content.placed->origin == Origin::Spawned) scene.spawned.erase(world.slots, index);
  world.store->nodeBudgetUsed -= 1 + (content.instance ? content.instance->source().parts.size() : 0);
}

/// Gives the slot the instance that the node describes, or none. The parts that stay keep their ids.
void instantiate(WorldState& world, SlotIndex index, const NodeSite& site, ComposedNode& node,
                 const Instance* old) {
  SlotContent& content = world.slots.ownContent(index);
  const bool fits = node.source && world.store->hasRoomFor(node.source->parts.size());
  std::vector<std::pair<PartId, PartId>> kept;
  if (fits && old != nullptr && &old->source() != node.source.get()) {
    for (const auto& [before, after] : world.store->partPairs.between(old->source(), *node.source))
      kept.emplace_back(after, content.partIds.inSlot(before));
  }
  const Configuration* const used = node.instancing.configuration.get();
  setUsedFile(world, index, used != nullptr ? used->file : nullptr);
  for (const auto& [inTemplate, id] : kept) content.partIds.keep(inTemplate, id);
  if (!world.store->computedUses.empty()) world.store->computedUses.erase(index);
  if (used != nullptr && (node.instancing.isComputed || !used->computedUses.empty())) {
    std::vector<SourceFile*>& files = world.store->computedUses[index];
    files.assign(used->computedUses.begin(), used->computedUses.end());
    files.push_back(used->file);
  }
  if (!fits) return;
  world.store->nodeBudgetUsed += node.source->parts.size();
  const bool copiesParts =
      !node.fields->instance->overrides.empty() || node.arguments != node.source->arguments;
  content.instance = std::make_unique<Instance>(node.source, copiesParts ? world.store->loading : nullptr);
  content.instance->applyOverrides(world.library, site, node);
}

void noteWrittenMoves(WorldState& world, SlotIndex index, std::vector<Move>& moves) {
  Moves& all = world.store->moves;
  if (!all.written.empty()) all.written.erase(index);
  for (Move& move : moves)
    all.written[index].push_back({world.id({index, move.part}).part, std::move(move.parent), move.writer});
  all.stale = all.stale || !moves.empty();
}

/// The parts whose transforms or switches code has written, by their ids.
using WrittenParts = std::vector<std::pair<PartId, const Part*>>;

WrittenParts writtenPartsOf(const SlotContent& content) {
  WrittenParts parts;
  if (!content.instance || !content.partsWritten) return parts;
  for (const Instance::OwnPart& own : content.instance->own()) {
    if (own.part.state.written != 0)
      parts.emplace_back(content.partIds.inSlot(content.instance->source().info[own.index].id), &own.part);
  }
  return parts;
}

using Anchors = std::vector<std::pair<PartId, Instance::Anchor>>;

Anchors anchorsOf(const SlotContent& content) {
  Anchors anchors;
  if (!content.instance || !content.instance->anchors) return anchors;
  for (const auto& [index, anchor] : *content.instance->anchors)
    anchors.emplace_back(content.partIds.inSlot(content.instance->source().info[index].id), anchor);
  return anchors;
}

/// Until the moves are arranged again, a moved part must not go with a removed parent that it has left.
void restoreAnchors(WorldState& world, SlotIndex index, const Anchors& old) {
  Instance& instance = *world.slots.instance(index);
  std::vector<PartIndex> toSpread;
  for (const auto& [id, anchor] : old) {
    const PartIndex at = world.partIndex(index, id);
    if (at == kNoPart) continue;
    if (!instance.anchors) instance.anchors = std::make_unique<std::map<PartIndex, Instance::Anchor>>();
    instance.anchors->emplace(at, anchor);
    toSpread.push_back(at);
  }
  instance.spread(toSpread);
}

/// Lays the run-time writes to its parts over the slot's new instance.
void rewriteParts(WorldState& world, SlotIndex index, const WrittenParts& old) {
  const SlotContent& content = world.slots.content(index);
  Instance& instance = *content.instance;
  std::vector<PartIndex> toSpread;
  for (const auto& [id, before] : old) {
    const PartIndex at = world.partIndex(index, id);
    if (at == kNoPart) continue;
    const std::uint16_t written = before->state.written;
    Part& part = instance.edit(at);
    overlayTransform(part, exactLocalOf(*before), written);
    overlaySwitches(part.state, before->state.on, written);
    part.state.written = written;
    toSpread.push_back(at);
  }
  instance.spread(toSpread);
  deformParts(instance, toSpread);
  const SlotExtra* extra = world.slots.extra(index);
  if (extra == nullptr) return;
  for (const auto& [part, write] : extra->partWrites) {
    const PartIndex at = world.partIndex(index, part);
    if (at < 0) continue;
    const Fields fields = scopedWrite(rereadOverride(write));
    instance.overlay(at, fields);
    if (changesLook(fields)) instance.repaint(world.library, at, *content.fields);
  }
}

bool isRemovedByCode(const NodeState& state) { return (state.written & state.on & Fields::kRemoved) != 0; }

/// Notes the parts that code has removed, since the arguments to come may give a template without them.
void noteRemovedParts(WorldState& world, SlotIndex index) {
  const Instance& instance = *world.slots.instance(index);
  for (const Instance::OwnPart& own : instance.own()) {
    if (isRemovedByCode(own.part.state))
      world.store->sceneOf(index).absentRemovals[world.id({index})].insert(
          partAddress(instance.source(), own.index));
  }
}

/// Removes those that the slot's new instance has, and keeps the note of the others.
void removePartsAgain(WorldState& world, SlotIndex index) {
  auto& all = world.store->sceneOf(index).absentRemovals;
  const auto noted = all.find(world.id({index}));
  if (noted == all.end()) return;
  SlotContent& content = world.slots.ownContent(index);
  std::vector<PartIndex> removed;
  std::erase_if(noted->second, [&](const std::string& address) {
    const PartIndex part = resolvePart(content.instance->source(), address);
    if (part >= 0) removed.push_back(part);
    return part >= 0;
  });
  if (noted->second.empty()) all.erase(noted);
  for (const PartIndex part : removed) {
    NodeState& state = content.instance->edit(part).state;
    overlaySwitches(state, Fields::kRemoved, Fields::kRemoved);
    state.written |= Fields::kRemoved;
    content.partsWritten = true;
  }
  content.instance->spread(removed);
}

bool haveSameParts(const Instance* a, const Instance* b) {
  if (a == nullptr || b == nullptr || &a->source() != &b->source()) return a == b;
  if (a->anchors) return false;
  const auto agreesWith = [](const Instance& other) {
    return [&other](const Instance::OwnPart& own) {
      return ((own.part.state.flags ^ other[own.index].state.flags) & Flags::kRemoved) == 0;
    };
  };
  return std::ranges::all_of(a->own(), agreesWith(*b)) && std::ranges::all_of(b->own(), agreesWith(*a));
}

bool mayHaveComponents(const SlotTable& slots, SlotIndex index) {
  const SlotContent& content = slots.content(index);
  const SlotExtra* extra = slots.extra(index);
  if (content.fields->rare || slots.heads[index].hasComponents) return true;
  if (extra != nullptr && !extra->partComponents.empty()) return true;
  if (!content.instance) return false;
  return !content.instance->source().notable.empty() ||
         std::ranges::any_of(content.instance->own(),
                             [](const auto& own) { return own.part.state.fields->rare != nullptr; });
}

std::shared_ptr<const Look> lookOf(WorldState& world, SlotIndex index) {
  const Fields& fields = *world.slots.content(index).fields;
  const SlotExtra* extra = world.slots.extra(index);
  if (extra == nullptr || !extra->mesh) return primitiveLook(world.library, fields);
  return paintedLook(world.library, {extra->mesh}, std::array{&fields});
}

/// Gives the slot the switches of its definition, but for those that code has written.
void takeSwitches(SlotHead& head, unsigned set, unsigned on) {
  const unsigned written = head.written & Fields::kSwitches;
  head.set = static_cast<std::uint8_t>((set & Fields::kSwitches) | written);
  head.on = static_cast<std::uint8_t>((on & Fields::kSwitches & ~(written | Fields::kRemoved)) |
                                      (head.on & written));
}

/// Returns whether the slot's flags changed.
bool inheritFlags(WorldState& world, SlotIndex index) {
  SlotHead& head = world.slots.heads[index];
  const std::uint16_t above =
      head.underPart ? world.flagsOf(parentOf(world, {index})) : world.slots.heads[head.parent].flags;
  const std::uint16_t flags = Flags::combine(above, Flags::own(head.set, head.on));
  return std::exchange(head.flags, flags) != flags;
}

/// Whether composing the content again would give the same. Only a content that is shared is asked, so that
/// it stays shared.
bool isStillComposed(const SlotTable& slots, SlotIndex index, const std::shared_ptr<const Fields>& defined) {
  const SlotContent& content = slots.content(index);
  const SlotExtra* extra = slots.extra(index);
  return content.users > 1 && content.fields == defined &&
         content.placed->routes.to(slots[index].def).empty() && traitsOf(*defined) == 0 && !content.writes &&
         !content.componentWrites && (extra == nullptr || !extra->mesh);
}

/// What the files say of a slot, apart from its content.
struct Defined {
  ExactTransform transform;
  std::uint16_t set = 0;
  std::uint16_t on = 0;
};

/// Returns the instance that the slot had.
std::unique_ptr<Instance> composeContent(WorldState& world, SlotIndex index, Defined& defined) {
  SlotContent& content = world.slots.ownContent(index);
  const NodeSite own = siteOfSlot(world, index);
  keepPartsOfNewCell(world, index, own);
  const WrittenParts writtenParts = writtenPartsOf(content);
  if (!writtenParts.empty() && world.store->takingArguments) noteRemovedParts(world, index);
  const Anchors anchors = anchorsOf(content);
  std::vector<RoutedOverride> routed = overridesInForce(world, index, own);
  std::unique_ptr<Instance> first;
  // Arguments may bring back a part to which code gave arguments earlier, and those may bring back more.
  for (int pass = 0;; ++pass) {
    const NodeSite site{own.in, own.arguments, own.def, routed, own.up};
    std::unique_ptr<Instance> old = std::move(content.instance);
    if (old) world.store->nodeBudgetUsed -= old->source().parts.size();
    ComposedNode node = composeSlot(world, index, site);
    defined = {node.transform, node.fields->set, node.fields->on};
    if (const Value writes = runTimeWrites(world, index, 0); !writes.isNull()) {
      NodeState state = initialState(std::move(node.fields));
      overlayState(state, scopedWrite(rereadOverride(writes)));
      node.fields = std::move(state.fields);
    }
    content.fields = node.fields;
    instantiate(world, index, site, node, old.get());
    noteWrittenMoves(world, index, node.moves);
    if (pass == 0) first = std::move(old);
    const std::vector<RoutedOverride> before = std::exchange(routed, overridesInForce(world, index, own));
    if (pass == kMaxPrefabDepth ||
        std::ranges::equal(before, routed, {}, &RoutedOverride::address, &RoutedOverride::address))
      break;
  }
  content.look = lookOf(world, index);
  if (content.instance && !anchors.empty()) restoreAnchors(world, index, anchors);
  if (content.instance) {
    rewriteParts(world, index, writtenParts);
    removePartsAgain(world, index);
  }
  world.mayHaveFactories |= content.fields->source == Source::Make ||
                            (content.instance && !content.instance->source().notable.empty());
  measureContent(content);
  world.slots.hasFarPlaces |= content.hasFarParts;
  noteCellsOf(world, index);
  return first;
}

}  // namespace

void destroySlot(WorldState& world, SlotIndex slot, bool drop) {
  SlotTable& slots = world.slots;
  if (slots.heads[slot].parent != 0) world.record(parentIdOf(world, slot), Change::kHierarchy);
  slots.unlink(slot);
  ++world.components.removals;
  SceneState& scene = world.store->sceneOf(slot);
  std::vector<SlotIndex> going;
  for (std::vector<SlotIndex> pending{slot}; !pending.empty();) {
    going.push_back(pending.back());
    pending.pop_back();
    slots.forEachChild(going.back(), [&](SlotIndex child) { pending.push_back(child); });
    forgetSlot(world, scene, going.back(), drop);
  }
  slots.release(going);
}

bool fillSlot(WorldState& world, SlotIndex index) {
  SlotTable& slots = world.slots;
  const Document& document = *slots.placed(index).file->document;
  const DefId def = slots[index].def;
  const bool isNew = !slots.content(index).fields;
  const bool hadRare = !isNew && slots.content(index).fields->rare;
  if (SlotExtra* extra = slots.extra(index)) extra->movedParts.clear();
  noteSlotChange(world, index);
  Defined defined{document.transform(def), document.fields(def)->set, document.fields(def)->on};
  const std::unique_ptr<Instance> oldInstance =
      isStillComposed(slots, index, document.fields(def)) ? nullptr : composeContent(world, index, defined);
  SlotHead& head = slots.heads[index];
  takeSwitches(head, defined.set, defined.on);

  Transform local = static_cast<const Transform&>(defined.transform);
  overlayTransform(local, slots.locals[index], head.written);
  bool moved = local != slots.locals[index];
  const bool isFarInFile = isFar(local.position) && (head.written & Fields::kPosition) == 0;
  if (isFarInFile && !moved)
    moved = index >= slots.farLocals.size() || slots.farLocals[index] != defined.transform.exactPosition();
  slots.locals[index] = local;
  if (isFarInFile) slots.keepFarLocal(index, defined.transform.exactPosition());
  if (isNew || moved || oldInstance || slots.instance(index) != nullptr) slots.markMoved(index);
  const bool hasComponents = mayHaveComponents(slots, index);
  if (hasComponents) world.components.stale.push_back(slots.id({index}));
  if (isNew) {
    world.record(slots.id({index}), Change::kAdded);
    return true;
  }
  const bool partsChanged = !haveSameParts(oldInstance.get(), slots.instance(index));
  if (partsChanged) ++world.components.removals;
  world.record(slots.id({index}), Change::kRestyled | (partsChanged ? Change::kHierarchy : 0) |
                                      (hasComponents || hadRare || oldInstance ? Change::kComponents : 0));
  return partsChanged;
}

void fillComposedSlot(WorldState& world, SlotIndex index, const ExactTransform& local) {
  SlotTable& slots = world.slots;
  const Fields& fields = *slots.content(index).fields;
  takeSwitches(slots.heads[index], fields.set, fields.on);
  inheritFlags(world, index);
  slots.locals[index] = static_cast<const Transform&>(local);
  if (isFar(local.position)) slots.keepFarLocal(index, local.exactPosition());
  if (fields.rare) world.components.stale.push_back(slots.id({index}));
  world.record(slots.id({index}), Change::kAdded);
}

void restyleSlot(WorldState& world, SlotIndex index, const Fields& patch) {
  SlotContent& content = world.slots.ownContent(index);
  Fields& fields = unshared(content.fields);
  overlayFields(fields, patch);
  // Only a shape, an image or a material file can make a look differ by more than the material's values.
  if (content.look && patch.source == Source::None && !patch.rare && materialFileOf(fields) == nullptr) {
    unshared(content.look).paint = fields.material;
  } else if (changesLook(patch)) {
    content.look = lookOf(world, index);
  }
  if (patch.source == Source::Mesh) {
    measureContent(content);
    world.slots.markMoved(index);
  }
  world.record(world.slots.id({index}), Change::kRestyled);
}

void measureContent(SlotContent& content) {
  content.extent = content.instance ? content.instance->bounds() : Bounds{};
  if (content.look) content.extent.add(content.look->bounds());
  content.hasFarParts = content.instance && content.instance->hasFarParts();
  if (content.hasFarParts) content.extent = withSlack(content.extent);
}

void fitSlot(WorldState& world, SlotIndex index, bool drop) {
  const SlotTable& slots = world.slots;
  std::vector<SlotIndex> pending;
  std::vector<NodeId> hosts;
  const auto noteIfHost = [&](SlotIndex slot) {
    if (slots.extra(slot) != nullptr && !slots.extra(slot)->guests.empty()) hosts.push_back(slots.id({slot}));
  };
  noteIfHost(index);
  const auto addChildren = [&](SlotIndex slot) {
    slots.forEachChild(slot, [&](SlotIndex child) { pending.push_back(child); });
  };
  if (inheritFlags(world, index)) {
    addChildren(index);
  } else if (const SlotExtra* extra = slots.extra(index)) {
    for (const auto& [holder, list] : extra->attached) {
      if (holder.first == 0) continue;
      for (SlotIndex child = list.first; child != 0; child = slots[child].next) pending.push_back(child);
    }
  }
  while (!pending.empty()) {
    const SlotIndex slot = pending.back();
    pending.pop_back();
    if (slots.heads[slot].underPart && !slots.find(parentIdOf(world, slot))) {
      destroySlot(world, slot, drop);
    } else if (inheritFlags(world, slot)) {
      world.record(slots.id({slot}), Change::kRestyled);
      addChildren(slot);
      noteIfHost(slot);
    }
  }
  for (const NodeId host : hosts) {
    if (slots.find(host)) passFlagsToGuests(world, host.slot, drop);
  }
}

}  // namespace diorama
