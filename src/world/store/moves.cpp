#include "world/store/moves.hpp"

#include <algorithm>

#include "compose/moves.hpp"
#include "world/addresses.hpp"
#include "world/frame/far_places.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/placer.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"

namespace diorama {
namespace {

/// The node, even if it is a removed part; null if it is gone altogether.
NodeRef refEvenIfRemoved(const WorldState& world, NodeId node) {
  if (!world.find(node.instance())) return {};
  const PartIndex part = world.partIndex(node.slot, node.part);
  return part != kNoPart ? NodeRef{node.slot, part} : NodeRef{};
}

/// Passes a change of a part's anchor, or its loss, down to all below it.
void respread(WorldState& world, NodeRef part, bool drop, bool wasRemoved) {
  Instance& instance = *world.slots.instance(part.slot);

  instance.spread(part.part);
  world.slots.writeTransform(part, 0);
  const NodeId id = world.id(part);
  world.record(id, Change::kRestyled | Change::kHierarchy);
  if (wasRemoved != ((instance[part.part].state.flags & Flags::kRemoved) != 0)) {
    world.record(id, wasRemoved ? Change::kAdded : Change::kRemoved);
    world.components.stale.push_back(id.instance());
    ++world.components.removals;
  }
  fitSlot(world, part.slot, drop);
}

std::uint16_t anchorFlags(const WorldState& world, NodeRef parent) {
  return world.flagsOf(parent) | Flags::kDetached;
}

/// Places the nodes that overrides add under nodes which were not in the world before.
void placeWaitingAdditions(WorldState& world, SceneState& scene) {
  for (const std::shared_ptr<PlacedFile>& level : scene.levels | std::views::reverse) {
    const Document& document = *level->file->document;
    std::vector<DefId> waiting;
    for (DefId def = document.nextBelow(kFileDef); def != kNoDef; def = document.nextBelow(def)) {
      if (document[def].holder >= 0 && level->slotOf[def] == 0) waiting.push_back(def);
    }
    if (!waiting.empty()) Placer(world, scene, level).sync(std::move(waiting));
  }
}

class Arranger {
 public:
  explicit Arranger(WorldState& world) : world_(world), slots_(world.slots), moves_(world.store->moves) {}

  /// Returns whether a part came back, because it left a removed parent.
  bool run() {
    for (const NodeId orphan : std::exchange(moves_.orphans, {})) removeOrphan(orphan);
    moves_.loops.clear();
    moves_.waiting = false;
    for (SceneState& scene : world_.store->scenes) placeMovableSlots(scene);
    gather();
    const auto homeOf = [&](NodeId node) {
      const NodeRef ref = refEvenIfRemoved(world_, node);
      if (ref.isPart())
        return world_.id({ref.slot, slots_.instance(ref.slot)->source().info[ref.part].parent});
      return slots_.heads[ref.slot].parent != 0 ? world_.id(parentOf(world_, ref)) : NodeId{};
    };
    for (const NodeId node : dropLoopingMoves(wanted_, NodeId{}, homeOf)) refuse(node);
    moveSlots();
    moveParts();
    for (const NodeId node : lost_) {
      if (world_.find(node)) destroySlot(world_, node.slot, false);
    }
    return revived_;
  }

 private:
  void removeOrphan(NodeId orphan) {
    const NodeRef part = world_.find(orphan);
    if (!part) return;
    SlotContent& content = slots_.ownContent(part.slot);
    NodeState& state = content.instance->edit(part.part).state;
    state.set |= Fields::kRemoved;
    state.on |= Fields::kRemoved;
    state.written |= Fields::kRemoved;
    content.partsWritten = true;
    respread(world_, part, true, false);
  }

  /// Sends the moved slots home, and makes those whose homes are not in the world.
  void placeMovableSlots(SceneState& scene) {
    std::unordered_map<const PlacedFile*, std::vector<DefId>> defs;
    for (const SlotIndex slot : parkMovedSlots(world_, scene))
      defs[&slots_.placed(slot)].push_back(slots_[slot].def);
    bool anyIsNew = false;

    for (const std::shared_ptr<PlacedFile>& level : scene.levels | std::views::reverse) {
      std::vector<DefId>& own = defs[level.get()];
      for (const auto& entry : level->routes.byNode) {
        if (entry.first == kFileDef || level->slotOf[entry.first] != 0 ||
            !isMovedByOverride(*level, entry.first))
          continue;
        own.push_back(entry.first);
        anyIsNew = true;
      }
      std::ranges::sort(own);
      if (!own.empty()) Placer(world_, scene, level).sync(std::move(own));
    }
    if (anyIsNew) placeWaitingAdditions(world_, scene);
  }

  NodeRef parentNamed(SlotIndex slot, const Moves::Written& move, bool& isLeftOut) const {
    const SceneState& scene = world_.store->sceneOf(slot);
    if (move.parent == kRootKey) return {scene.top()};
    const auto level = std::ranges::find(scene.levels, move.writer, &PlacedFile::file);
    if (level != scene.levels.end())
      return findInStack(world_, scene, (*level)->level, move.parent, nullptr, &isLeftOut);
    return world_.find(resolveReference(world_, {slot}, Value::Object{{"$ref", move.parent}}));
  }

  void gather() {
    for (const auto& [slot, list] : moves_.written) {
      std::map<PartId, const Moves::Written*> strongest;
      for (const Moves::Written& move : list) strongest[move.part] = &move;
      for (const auto& [part, move] : strongest) {
        const NodeId node{slot, slots_.heads[slot].generation, part};
        if (part == 0 && slots_.heads[slot].reparented) continue;
        bool isLeftOut = false;
        const NodeRef parent = parentNamed(slot, *move, isLeftOut);
        addresses_[node] = move->parent;
        moves_.waiting = moves_.waiting || !parent;
        if (parent) {
          wanted_[node] = world_.id(parent);
        } else if (isLeftOut) {
          underRemoved_.insert(node);
        }
        if (part == 0 && !parent && (isLeftOut || isHomeless(slot))) lost_.push_back(node);
      }
    }
    std::erase_if(moves_.byCode, [&](const auto& move) {
      return !refEvenIfRemoved(world_, move.first) || !refEvenIfRemoved(world_, move.second);
    });
    for (const auto& [part, parent] : moves_.byCode) {
      wanted_[part] =
          slots_.heads[parent.slot].isNode ? parent : world_.id({world_.store->sceneOf(parent.slot).top()});
      underRemoved_.erase(part);
      addresses_.erase(part);
    }
  }

  /// Whether the slot is in the world only so that an override can move it: its definition's parent is not.
  bool isHomeless(SlotIndex slot) const {
    SceneState& scene = world_.store->sceneOf(slot);
    return !Placer(world_, scene, slots_.content(slot).placed).parentFor(slots_[slot].def);
  }

  void refuse(NodeId node) {
    if (moves_.byCode.erase(node) > 0 && world_.store->takingArguments) moves_.undone.insert(node);
    if (addresses_.contains(node)) moves_.loops.emplace_back(node, addresses_[node]);
    if (node.part == 0 && isHomeless(node.slot)) lost_.push_back(node);
  }

  void moveSlots() {
    std::map<std::string, NodeId> byAddress;
    for (const auto& move : wanted_) {
      if (move.first.part == 0) byAddress[addressOf(world_, {move.first.slot})] = move.first;
    }
    // All leave first, since one may go under another that is below it now.
    for (const auto& [address, node] : byAddress) relink(node.slot, {world_.store->sceneOf(node.slot).top()});
    for (const auto& [address, node] : byAddress) {
      const NodeRef parent = refEvenIfRemoved(world_, wanted_[node]);
      moves_.slots.insert(node.slot);
      if (!world_.find(wanted_[node])) {
        lost_.push_back(node);
      } else if (isUnderSlot(parent.slot, node.slot)) {
        // A part needs its instance's matrix wherever it is, so the instance cannot go below it.
        refuse(node);
      } else {
        relink(node.slot, parent);
      }
    }
    for (const auto& [address, node] : byAddress) {
      if (world_.find(node)) fitSlot(world_, node.slot);
    }
  }

  bool isUnderSlot(SlotIndex slot, SlotIndex ancestor) const {
    while (slot != 0 && slot != ancestor) slot = slots_.heads[slot].parent;
    return slot != 0;
  }

  void relink(SlotIndex slot, NodeRef parent) {
    world_.record(parentIdOf(world_, slot), Change::kHierarchy);
    slots_.unlink(slot);
    slots_.link(slot, parent, slots_.children(parent, false).last);
    world_.record(parentIdOf(world_, slot), Change::kHierarchy);
    world_.record(world_.id({slot}), Change::kHierarchy | Change::kRestyled);
    slots_.markMoved(slot);
  }

  void moveParts() {
    std::erase_if(wanted_, [&](const auto& move) {
      return move.first.part == 0 || !refEvenIfRemoved(world_, move.first) ||
             !refEvenIfRemoved(world_, move.second);
    });
    // A part whose parent is not in the world is anchored at the top, as a removed one.
    for (const NodeId part : underRemoved_) {
      if (part.part != 0 && refEvenIfRemoved(world_, part))
        wanted_[part] = world_.id({world_.store->sceneOf(part.slot).root});
    }
    std::set<NodeId> changed;
    for (const auto& [part, parent] : std::exchange(moves_.parts, wanted_)) {
      const auto now = wanted_.find(part);
      if (world_.find(parent.instance())) slots_.makeExtra(parent.slot).guests.clear();
      if (now == wanted_.end() || now->second != parent)
        world_.record(world_.isNode(parent.slot) ? parent : NodeId{}, Change::kHierarchy);
      const NodeRef ref = refEvenIfRemoved(world_, part);
      if (!ref || now != wanted_.end()) continue;
      const auto& anchors = slots_.instance(ref.slot)->anchors;
      if (anchors && anchors->erase(ref.part) > 0) changed.insert(part);
    }
    std::multimap<std::string, NodeId> byAddress;
    for (const auto& move : wanted_)
      byAddress.emplace(addressOf(world_, refEvenIfRemoved(world_, move.first)), move.first);
    for (const auto& [address, part] : byAddress) {
      const NodeRef ref = refEvenIfRemoved(world_, part);
      const NodeId parent = wanted_[part];
      const bool isRemoved = underRemoved_.contains(part);
      if (!isRemoved) slots_.makeExtra(parent.slot).guests[parent.part].push_back(part);
      auto& anchors = slots_.instance(ref.slot)->anchors;
      if (!anchors) anchors = std::make_unique<std::map<PartIndex, Instance::Anchor>>();
      (*anchors)[ref.part].flags = isRemoved ? Flags::kRemoved | Flags::kDetached
                                             : anchorFlags(world_, refEvenIfRemoved(world_, parent));
      world_.record(world_.isNode(parent.slot) ? parent : NodeId{}, Change::kHierarchy);
      changed.insert(part);
    }
    // Spreading from one part reaches the moved parts that are written below it.
    std::set<NodeId> removed = changed;
    std::erase_if(removed, [&](NodeId part) { return static_cast<bool>(world_.find(part)); });
    for (const NodeId part : changed) {
      const NodeRef ref = refEvenIfRemoved(world_, part);
      if (!ref) continue;
      Instance& instance = *slots_.instance(ref.slot);
      world_.record(world_.id({ref.slot, instance.source().info[ref.part].parent}), Change::kHierarchy);
      if (instance.anchors && instance.anchors->empty()) instance.anchors.reset();
      respread(world_, ref, false, removed.contains(part));
      revived_ = revived_ || (removed.contains(part) && world_.find(part));
    }
  }

  WorldState& world_;
  SlotTable& slots_;
  Moves& moves_;
  /// Each node that is to be moved, with its parent.
  std::map<NodeId, NodeId> wanted_;
  /// The `parent` of those that an override moves.
  std::map<NodeId, std::string> addresses_;
  /// The nodes whose `parent` names a node that is left out, and the slots that have no place for that or
  /// another reason.
  std::set<NodeId> underRemoved_;
  std::vector<NodeId> lost_;
  bool revived_ = false;
};

}  // namespace

void arrangeMoves(WorldState& world) {
  Moves& moves = world.store->moves;
  // Each round can only bring back parts that the one before placed or named, so a few are enough.
  constexpr int kMostRounds = 8;
  for (int round = 0; Arranger(world).run() && round < kMostRounds; ++round) {
    for (SceneState& scene : world.store->scenes) placeWaitingAdditions(world, scene);
  }
  // Destroying a slot that has no place may have taken a host or a guest with it.
  const auto isGone = [&](const auto& move) {
    return !refEvenIfRemoved(world, move.first) || !refEvenIfRemoved(world, move.second);
  };
  if (!moves.orphans.empty() || std::ranges::any_of(moves.parts, isGone)) Arranger(world).run();
  moves.stale = false;
}

void noteSlotChange(WorldState& world, SlotIndex slot) {
  Moves& moves = world.store->moves;
  if (moves.empty()) return;
  const SlotExtra* extra = world.slots.extra(slot);
  const Instance* instance = world.slots.instance(slot);
  moves.stale = moves.stale || moves.waiting || moves.written.contains(slot) ||
                (extra != nullptr && !extra->guests.empty()) || (instance != nullptr && instance->anchors);
}

std::vector<SlotIndex> parkMovedSlots(WorldState& world, const SceneState& scene) {
  std::vector<SlotIndex> parked;
  SlotTable& slots = world.slots;
  std::erase_if(world.store->moves.slots, [&](SlotIndex slot) {
    if (slots.placed(slot).scene != scene.id) return false;
    if (!slots.heads[slot].reparented) parked.push_back(slot);
    return true;
  });
  for (const SlotIndex slot : parked) {
    world.record(parentIdOf(world, slot), Change::kHierarchy);
    slots.unlink(slot);
    slots.link(slot, {scene.top()}, slots[scene.top()].children.last);
    slots.markMoved(slot);
  }
  return parked;
}

void movePart(WorldState& world, NodeId part, NodeId parent) {
  Moves& moves = world.store->moves;
  if (!parent && moves.byCode.erase(part) == 0) return;
  if (parent) moves.byCode[part] = parent;
  moves.stale = true;
}

void passFlagsToGuests(WorldState& world, SlotIndex host, bool drop) {
  const std::map<PartId, std::vector<NodeId>> guests = world.slots.extra(host)->guests;
  for (const auto& [part, list] : guests) {
    for (const NodeId guest : list) {
      const NodeRef parent = refEvenIfRemoved(world, {host, world.slots.heads[host].generation, part});
      const NodeRef ref = refEvenIfRemoved(world, guest);
      const auto* anchors = parent && ref ? world.slots.instance(ref.slot)->anchors.get() : nullptr;
      if (anchors == nullptr || !anchors->contains(ref.part)) continue;
      const std::uint16_t flags = anchorFlags(world, parent);
      if (std::exchange(world.slots.instance(ref.slot)->anchors->at(ref.part).flags, flags) != flags)
        respread(world, ref, drop, !world.find(guest));
    }
  }
}

void followMovedParents(WorldState& world) {
  SlotTable& slots = world.slots;
  const std::map<NodeId, DVec3> before = std::exchange(world.store->moves.farParents, {});
  for (const auto& [part, parentId] : world.store->moves.parts) {
    const NodeRef ref = refEvenIfRemoved(world, part);
    const NodeRef parent = refEvenIfRemoved(world, parentId);
    auto* const anchors = ref && parent ? slots.instance(ref.slot)->anchors.get() : nullptr;
    if (anchors == nullptr || !anchors->contains(ref.part)) continue;
    Affine matrix = parent.isPart() ? slots.part(parent).matrix : Affine{};
    if (parent.slot != ref.slot) {
      const DVec3 origin = originNear(slots.exactPlace(ref.slot));
      matrix =
          inverse(world.matrixFrom(origin, {ref.slot})).value_or(Affine{}) * world.matrixFrom(origin, parent);
    }
    bool hasMoved = std::exchange(anchors->at(ref.part).matrix, matrix) != matrix;
    if (isFar(matrix.position())) {
      const DVec3 place = world.store->moves.farParents[part] = climbToWorld(world, parent);
      hasMoved = hasMoved || !before.contains(part) || before.at(part) != place;
    }
    if (hasMoved) slots.writeTransform(ref, 0);
  }
}

bool dependsOn(const WorldState& world, NodeRef node, NodeRef other) {
  std::set<SlotIndex> owners;
  for (std::vector<NodeRef> pending{node}; !pending.empty();) {
    NodeRef at = pending.back();
    pending.pop_back();
    for (; at; at = parentOf(world, at)) {
      if (at == other) return true;
      const bool isAway = at.isPart() && (world.slots.part(at).state.flags & Flags::kDetached) != 0;
      if (isAway && owners.insert(at.slot).second) pending.push_back({at.slot});
    }
  }
  return false;
}

}  // namespace diorama
