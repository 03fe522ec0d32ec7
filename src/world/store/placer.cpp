#include "world/store/placer.hpp"

#include <algorithm>

#include "compose/address/address.hpp"
#include "compose/overrides/overlay.hpp"
#include "core/jobs.hpp"
#include "core/platform/pages.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"

namespace diorama {
namespace {

/// A node's key stays at one address until it is renamed, so this tells a new key without reading it.
std::uint32_t stampOf(std::string_view key) {
  return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(key.data()));
}

bool isAddedByChoice(const Document& document, DefId def) {
  return document[def].parent == kFileDef && document[def].holder >= 0;
}

}  // namespace

Placer::Placer(WorldState& world, SceneState& scene, std::shared_ptr<PlacedFile> placed)
    : world_(world), scene_(scene), placed_(std::move(placed)), document_(*placed_->file->document) {
  std::vector<SlotIndex>& slotOf = placed_->slotOf;
  if (slotOf.empty()) slotOf.reserve(document_.idLimit() + document_.idLimit() / 2);
  slotOf.resize(std::max<std::size_t>(slotOf.size(), document_.idLimit()));
}

void Placer::build(NodeRef parent, SlotIndex after, std::string_view generator) {
  [[maybe_unused]] const Task<void> pages = prefaultAhead(world_.slots.reserve(document_.idLimit()));
  if (document_.idLimit() > 2) filled_.resize(document_.styleCount() + 1);
  for (DefId def = document_[kFileDef].firstChild; def != kNoDef; def = document_[def].next) {
    if (document_[def].holder != -1 || isLeftOut(def)) continue;
    create(def, parent, after, generator);
    after = slotOf(def);
    world_.slots.markMoved(after);
  }
  world_.record(world_.isNode(parent.slot) ? world_.id(parent) : NodeId{}, Change::kHierarchy);
}

void Placer::refill(SlotIndex slot) {
  changedAddresses_ |= fillSlot(world_, slot);
  refilled_.push_back(world_.id({slot}));
  if (&world_.slots.placed(slot) == placed_.get()) appendAddedChildren(world_.slots[slot].def, alsoTouched_);
}

/// The nodes that overrides add stand together in the text, before the node's own children or after them.
void Placer::appendAddedChildren(DefId def, std::vector<DefId>& out) const {
  DefId child = document_[def].firstChild;
  for (; child != kNoDef && document_[child].holder >= 0; child = document_[child].next) out.push_back(child);
  if (child == kNoDef) return;
  for (child = document_[def].lastChild; document_[child].holder >= 0; child = document_[child].previous) {
    out.push_back(child);
  }
}

void Placer::sync(std::vector<DefId> touched) {
  if (std::erase(touched, kFileDef) > 0) world_.record({}, Change::kSettings);
  // The root has no slot of this file's.
  std::erase_if(touched, [&](DefId def) { return document_[def].holder == kRootHolder; });
  for (std::size_t i = 0, count = touched.size(); i < count; ++i) {
    if (document_[touched[i]].alive) appendAddedChildren(touched[i], touched);
  }
  touched.insert(touched.end(), alsoTouched_.begin(), alsoTouched_.end());
  for (const DefId def : touched) {
    changedAddresses_ |= !document_[def].alive || slotOf(def) == 0;
    if (!document_[def].alive) continue;
    pending_.insert(def);
    const SlotIndex slot = slotOf(def);
    if (slot != 0) formerSpots_[def] = {parentIdOf(world_, slot), world_.slots[slot].previous};
  }
  for (const auto& entry : formerSpots_) {
    if (!world_.slots.heads[slotOf(entry.first)].reparented) world_.slots.unlink(slotOf(entry.first));
  }
  for (const DefId def : touched) {
    if (document_[def].alive) continue;
    placed_->dropped.erase(def);
    if (slotOf(def) != 0) destroySlot(world_, slotOf(def), false);
  }
  for (const DefId def : touched) ensure(def);
  for (const NodeId node : refilled_) {
    if (world_.find(node)) fitSlot(world_, node.slot);
  }
}

NodeRef Placer::parentFor(DefId def) const {
  const Definition& node = document_[def];
  if (placed_->origin == Origin::File &&
      (node.parent == kFileDef || document_[node.parent].holder == kRootHolder))
    return node.holder < 0 ? NodeRef{scene_.top()} : parentByAddress(def);
  const SlotIndex parent = slotOf(node.parent);
  if (node.holder < 0 || parent == 0) return {parent};
  const Instance* instance = world_.slots.instance(parent);
  if (instance == nullptr) return {};
  const Override& holder = document_[node.parent].fields->instance->overrides[node.holder];
  const PartIndex part = resolvePart(instance->source(), holder.address);
  return part == kNoPart ? NodeRef{} : world_.find(world_.id({parent, part}));
}

/// For a node that a choice, or an override of the root, adds.
NodeRef Placer::parentByAddress(DefId def) const {
  const Definition& node = document_[def];
  const auto level = static_cast<std::size_t>(placed_->level);
  NodeRef parent;
  if (node.parent == kFileDef) {
    const std::string& address = document_.file().choiceOverrides[node.holder].address;
    if (placed_->routes.leavesOut(document_, def)) return {};
    parent = address == kRootKey ? NodeRef{scene_.top()} : findInStack(world_, scene_, level, address);
  } else if (const std::shared_ptr<const InstanceFields>& root = document_.fields(node.parent)->instance) {
    const std::string& address = root->overrides[node.holder].address;
    const Instance* model = world_.slots.instance(scene_.rootNode);
    if (level + 1 < scene_.levels.size()) {
      parent = address == kRootKey ? NodeRef{} : findInStack(world_, scene_, level + 1, address);
    } else if (const PartIndex part = model != nullptr ? resolvePart(model->source(), address) : kNoPart;
               part != kNoPart) {
      parent = {scene_.rootNode, part};
    }
  }
  return parent ? world_.find(world_.id(parent)) : NodeRef{};
}

bool Placer::isLeftOut(DefId def) const {
  return (!placed_->dropped.empty() && placed_->dropped.contains(def)) ||
         (!placed_->routes.byNode.empty() && isRemovedByOverride(world_, scene_, *placed_, def));
}

SlotIndex Placer::previousFor(DefId def, NodeRef parent) const {
  if (world_.slots.children(parent, false).first == 0) return 0;
  const PartId part = world_.id(parent).part;
  const bool byChoice = isAddedByChoice(document_, def);
  for (DefId before = document_[def].previous; before != kNoDef; before = document_[before].previous) {
    const SlotIndex slot = slotOf(before);
    const SlotHead& head = world_.slots.heads[slot];
    if (head.parent == parent.slot && world_.slots.parentPart(slot) == part && !head.reparented &&
        isAddedByChoice(document_, before) == byChoice && !world_.store->moves.slots.contains(slot))
      return slot;
  }
  const bool mayFollowOthers = byChoice || placed_->level + 1 < std::ssize(scene_.levels);
  return mayFollowOthers && placed_->origin == Origin::File ? lastBefore(def, parent) : 0;
}

/// Siblings from a base come before those from its variant, and in one file those that choices add come last.
SlotIndex Placer::lastBefore(DefId def, NodeRef parent) const {
  const std::pair rank(-placed_->level, isAddedByChoice(document_, def));
  SlotIndex slot = world_.slots.children(parent, false).last;
  for (; slot != 0; slot = world_.slots[slot].previous) {
    const PlacedFile& other = world_.slots.placed(slot);
    if (other.origin != Origin::File || world_.slots.heads[slot].reparented ||
        world_.store->moves.slots.contains(slot))
      continue;
    if (std::pair(-other.level, isAddedByChoice(*other.file->document, world_.slots[slot].def)) < rank) break;
  }
  return slot;
}

/// Places a pending definition, after its parent and the pending siblings just before it.
void Placer::ensure(DefId def) {
  if (!pending_.contains(def)) return;
  ensure(document_[def].parent);
  DefId first = def;
  while (pending_.contains(document_[first].previous)) first = document_[first].previous;
  for (; pending_.contains(def); first = document_[first].next) {
    if (pending_.contains(first)) place(first);
  }
}

void Placer::place(DefId def) {
  if (!pending_.empty()) pending_.erase(def);
  const bool leftOut = isLeftOut(def);
  if (!leftOut && isAddedByChoice(document_, def) && !placed_->routes.leavesOut(document_, def)) {
    const std::vector<SourceFile*>& bases = placed_->configuration->bases;
    const Router router(world_.library, *placed_->file, bases.empty() ? nullptr : bases[0]);
    // Placing a node places those above it, but only if it is pending itself.
    std::vector<DefId> above{
        router.routeOf(document_.file().choiceOverrides[document_[def].holder].address).def};
    while (above.back() != kFileDef) above.push_back(document_[above.back()].parent);
    std::for_each(above.rbegin(), above.rend(), [&](DefId each) { ensure(each); });
  }
  const SlotIndex slot = slotOf(def);
  if (slot != 0 && world_.slots.heads[slot].reparented && placed_->routes.leavesOut(document_, def)) {
    // It goes with its choice wherever code has put it, and comes back with that choice.
    world_.slots.heads[slot].reparented = false;
    destroySlot(world_, slot, false);
    return;
  }
  if (!leftOut && slot != 0 && world_.slots.heads[slot].reparented) {
    update(def, slot);
    return;
  }
  NodeRef parent = leftOut ? NodeRef{} : parentFor(def);
  // It waits at the top level for arrangeMoves.
  if (!parent && !leftOut && isMovedByOverride(*placed_, def) && !placed_->routes.leavesOut(document_, def))
    parent = {scene_.top()};
  if (!parent && slot != 0) {
    world_.record(formerSpots_[def].parent, Change::kHierarchy);
    destroySlot(world_, slot, false);
  } else if (parent && slot == 0) {
    create(def, parent, previousFor(def, parent));
    world_.record(parentIdOf(world_, slotOf(def)), Change::kHierarchy);
  } else if (parent) {
    breakLoop(slot, parent);
    world_.slots.unlink(slot);
    world_.slots.link(slot, parent, previousFor(def, parent));
    update(def, slot);
  }
}

/// Whether its written fields are all there is to it, and its transform is as written.
bool Placer::mayShareContent(DefId def) const {
  const Fields& fields = *document_.fields(def);
  return !fields.instance && bindingsOf(fields).empty() && placed_->routes.to(def).empty();
}

/// The entry of `filled_` for this node. Null unless it is in a build and may share.
SlotIndex* Placer::firstOfStyle(DefId def) {
  if (filled_.empty() || !mayShareContent(def)) return nullptr;
  // The last entry is for the nodes that share with no other.
  filled_.back() = 0;
  return &filled_[document_.styleIndex(def)];
}

/// The slot that was last spawned from this definition, if a new one can share its content; else 0.
SlotIndex Placer::unwrittenTwin(DefId def) const {
  const SlotIndex twin = placed_->origin == Origin::Spawned ? slotOf(def) : 0;
  if (twin == 0 || !mayShareContent(def) || hasRunTimeWrites(world_, twin)) return 0;
  const SlotExtra* extra = world_.slots.extra(twin);
  return extra != nullptr && extra->mesh ? 0 : twin;
}

/// Composes a new slot's content, if its fields name no file and hold no components. Else it returns false.
bool Placer::fillPlainContent(SlotIndex slot, const std::shared_ptr<const Fields>& fields) {
  if (traitsOf(*fields) != 0) return false;
  SlotContent& content = world_.slots.ownContent(slot);
  content.fields = fields;
  if (fields->source == Source::Mesh) content.look = looks_.make(plainLook(world_.library, *fields));
  measureContent(content);
  return true;
}

void Placer::create(DefId def, NodeRef parent, SlotIndex after, std::string_view generator) {
  SlotTable& slots = world_.slots;
  SlotIndex* const filled = firstOfStyle(def);
  const SlotIndex twin = filled != nullptr ? *filled : unwrittenTwin(def);
  const bool shares = twin != 0;
  const SlotIndex slot = allocateSlot(
      world_, shares ? slots.holdContent(slots.contentIndex(twin)) : slots.newContent(placed_), def);
  if (!generator.empty()) slots.makeExtra(slot).generator = generator;
  slots[slot].keyStamp = stampOf(document_[def].key);
  slots.link(slot, parent, after);
  if (filled != nullptr && !shares) *filled = slot;
  if (shares || (filled != nullptr && fillPlainContent(slot, document_.fields(def)))) {
    fillComposedSlot(world_, slot, document_.transform(def));
  } else {
    fillSlot(world_, slot);
    fitSlot(world_, slot);
  }
  for (DefId child = document_[def].firstChild; child != kNoDef; child = document_[child].next) {
    if (filled_.empty() || document_[child].holder >= 0) {
      place(child);
    } else if (!isLeftOut(child)) {
      create(child, {slot}, slots[slot].children.last);
    }
  }
  slots.measurePacking(slot);
}

void Placer::update(DefId def, SlotIndex slot) {
  const std::shared_ptr<const Fields> before = world_.slots.content(slot).fields;
  changedAddresses_ |= fillSlot(world_, slot);
  refilled_.push_back(world_.id({slot}));

  const auto formerKeys = [](const Fields& fields) {
    return fields.rare ? fields.rare->was : std::vector<std::string>{};
  };
  const std::uint32_t keyStamp = stampOf(document_[def].key);
  const bool renamed = std::exchange(world_.slots[slot].keyStamp, keyStamp) != keyStamp;
  const Spot former = formerSpots_[def];
  const Spot spot{parentIdOf(world_, slot), world_.slots[slot].previous};
  changedAddresses_ |=
      renamed || former.parent != spot.parent || formerKeys(*before) != formerKeys(*document_[def].fields);
  if (renamed || former != spot) world_.record(world_.id({slot}), Change::kHierarchy);
  if (former != spot) world_.record(spot.parent, Change::kHierarchy);
  if (former.parent != spot.parent) {
    world_.record(former.parent, Change::kHierarchy);
    world_.slots.markMoved(slot);
  }
}

/// A run-time reparenting may have put the new parent below the slot. The file then wins.
void Placer::breakLoop(SlotIndex slot, NodeRef parent) {
  while (isAtOrBelow(world_, parent, {slot})) {
    SlotIndex stray = parent.slot;
    while (stray != slot && stray != 0 &&
           !(world_.slots.heads[stray].reparented && world_.slots.placed(stray).origin == Origin::File)) {
      stray = world_.slots.heads[stray].parent;
    }
    // A loop that runs through a moved part is left for arrangeMoves.
    if (stray == slot || stray == 0) return;
    if (world_.store->takingArguments) world_.store->moves.undone.insert(world_.id({stray}));
    const DefId def = world_.slots[stray].def;
    if (&world_.slots.placed(stray) != placed_.get()) {
      world_.slots.heads[stray].reparented = false;
      Placer(world_, scene_, world_.slots.content(stray).placed).sync({def});
      continue;
    }

    formerSpots_[def] = {parentIdOf(world_, stray), 0};
    world_.slots.heads[stray].reparented = false;
    world_.slots.unlink(stray);
    pending_.insert(def);
    ensure(def);
  }
}

}  // namespace diorama
