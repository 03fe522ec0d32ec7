/// Nodes that stand under another parent than their definitions give, by a `parent` override or, for parts,
/// by World::reparent.
///
/// A slot that is moved is linked there. A part stays in its instance, with an Instance::Anchor that stands
/// for its new parent and is kept up to date as a guest of that node.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "world/state.hpp"

namespace diorama {

struct SceneState;

struct Moves {
  /// A `parent` override that reaches a slot (part 0) or one of its parts.
  struct Written {
    PartId part = 0;
    std::string parent;
    const SourceFile* writer = nullptr;
  };

  /// By slot, weakest first.
  std::map<SlotIndex, std::vector<Written>> written;
  /// The parents that code gave parts. A scene's `root` slot stands for its top level.
  std::map<NodeId, NodeId> byCode;
  /// The parts that are away from home, with their parents, and the slots that an override has moved.
  std::map<NodeId, NodeId> parts;
  /// Where the parents of those are in the world, if an anchor is far and so misses small moves.
  std::map<NodeId, DVec3> farParents;
  std::set<SlotIndex> slots;
  /// The guests of nodes that code removed, which go with them.
  std::vector<NodeId> orphans;
  /// The overrides that were ignored because they make loops, with their addresses.
  std::vector<std::pair<NodeId, std::string>> loops;
  /// The nodes that lost the parent which code gave them, since later arguments made a loop of that.
  std::set<NodeId> undone;
  /// Whether `arrangeMoves` has work to do, and whether an override waits for its parent to appear.
  bool stale = false;
  bool waiting = false;

  bool empty() const { return written.empty() && byCode.empty() && parts.empty(); }
};

/// Brings all moves into force. flushComponents calls it when they are stale.
void arrangeMoves(WorldState& world);
/// Marks the moves as stale if the slot takes part in any. Call it when the slot is filled again or freed.
void noteSlotChange(WorldState& world, SlotIndex slot);
/// Puts the slots that overrides have moved at the scene's top level, where no edit can destroy them with
/// their new parents, and lists them. A Placer must then place each.
std::vector<SlotIndex> parkMovedSlots(WorldState& world, const SceneState& scene);
/// Gives a part a parent in the name of code, or with a null one takes that back.
void movePart(WorldState& world, NodeId part, NodeId parent);

/// Passes the flags of a slot and its parts on to their guests.
void passFlagsToGuests(WorldState& world, SlotIndex host, bool drop);
/// Marks the guests whose parents have moved. The world's matrices must be current.
void followMovedParents(WorldState& world);
/// Whether a node's place depends on another's: it is below it, or below a moved part of it.
bool dependsOn(const WorldState& world, NodeRef node, NodeRef other);

}  // namespace diorama
