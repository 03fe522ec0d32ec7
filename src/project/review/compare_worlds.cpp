#include <diorama/review.hpp>
#include <unordered_map>
#include <unordered_set>

#include "project/review/alike_instances.hpp"
#include "project/review/outlines.hpp"
#include "world/unloaded.hpp"

namespace diorama {
namespace {

/// Pairs each node of the older world with what it has become.
class WorldMatch {
 public:
  WorldMatch(const World& before, const World& after, const AlikeInstances& alike)
      : before_(before), after_(after) {
    alike.forEach(before, [&](NodeId old) {
      if (before.origin(old) == Origin::Generated) return;
      const NodeId now = after.find(before.address(old));
      if (now && older_.emplace(now, old).second) newer_.emplace(old, now);
    });
  }

  /// Null for a node that has no counterpart.
  NodeId older(NodeId now) const { return lookUp(older_, now); }
  NodeId newer(NodeId old) const { return lookUp(newer_, old); }

  bool hasNewParent(NodeId old, NodeId now) const {
    const NodeId parent = before_.parent(old);
    // A file that gains or loses a root has not moved its nodes.
    const auto isTop = [](const World& world, NodeId node) {
      return !node || world.address(node) == "__root";
    };
    if (parent && newer(parent) && newer(parent) == after_.parent(now)) return false;
    return !isTop(before_, parent) || !isTop(after_, after_.parent(now));
  }

  bool differs(NodeId old, NodeId now) const {
    Value fields = before_.definition(old);
    followNodes(fields);
    return fields != after_.definition(now) || before_.name(old) != after_.name(now) ||
           hasNewParent(old, now) || before_.material(old) != after_.material(now);
  }

 private:
  static NodeId lookUp(const std::unordered_map<NodeId, NodeId>& pairs, NodeId node) {
    const auto found = pairs.find(node);
    return found != pairs.end() ? found->second : NodeId{};
  }

  /// Makes the references in an older value lead into the newer world.
  void followNodes(Value& value) const {
    if (value.isNode()) {
      const NodeId old = value.asNode();
      value = newer(old) ? newer(old) : after_.find(before_.address(old));
    } else if (value.isArray()) {
      for (Value& item : value.editItems()) followNodes(item);
    } else if (value.isObject()) {
      for (Value::Member& member : value.editMembers()) followNodes(member.second);
    }
  }

  const World& before_;
  const World& after_;
  std::unordered_map<NodeId, NodeId> older_;
  std::unordered_map<NodeId, NodeId> newer_;
};

/// Whether the node is a part that came or went with its parent, which has no counterpart either.
template <class Counterpart>
bool goesWithParent(const World& world, NodeId node, const Counterpart& counterpart) {
  const NodeId parent = world.parent(node);
  return world.origin(node) == Origin::Part && parent && !counterpart(parent);
}

/// Whether a node has no counterpart only because the other world has not loaded a cell.
bool isUnloadedIn(const World& other, const World& own, NodeId node) {
  return mayHaveCells(other.state()) && !other.scenes().empty() &&
         leadsIntoUnloadedCell(other.state(), other.scenes().front(), own.address(node));
}

}  // namespace

NodeChanges compareWorlds(const World& before, const World& after) {
  const AlikeInstances alike(before, after);
  const WorldMatch match(before, after, alike);
  NodeChanges changes;
  std::unordered_set<NodeId> displaced;
  for (const NodeId root : after.roots()) {
    alike.forEach(
        after,
        [&](NodeId now) {
          if (after.origin(now) == Origin::Generated) return;
          const NodeId old = match.older(now);
          if (!old) {
            if (!goesWithParent(after, now, [&](NodeId node) { return match.older(node); }) &&
                !isUnloadedIn(before, after, now))
              changes.added.push_back(now);
          } else if (match.differs(old, now)) {
            changes.changed.push_back(now);
            if (before.transform(old) != after.transform(now) ||
                before.exactPosition(old) != after.exactPosition(now) || match.hasNewParent(old, now))
              displaced.insert(old);
          }
        },
        root);
  }

  std::unordered_set<NodeId> gone;
  std::vector<NodeId> goneInOrder;
  std::vector<NodeId> formerPlaces;
  alike.forEach(before, [&](NodeId old) {
    const NodeId parent = before.parent(old);
    const NodeId now = match.newer(old);
    if (displaced.contains(parent)) displaced.insert(old);
    if (before.origin(old) == Origin::Generated ? gone.contains(parent)
                                                : !now && !isUnloadedIn(after, before, old)) {
      gone.insert(old);
      goneInOrder.push_back(old);
      if (before.origin(old) != Origin::Generated &&
          !goesWithParent(before, old, [&](NodeId node) { return match.newer(node); }))
        changes.removed.push_back(old);
    } else if (now && displaced.contains(old) &&
               (before.worldMatrix(old) != after.worldMatrix(now) ||
                before.exactWorldPosition(old) != after.exactWorldPosition(now))) {
      formerPlaces.push_back(old);
    }
  });
  addOutlines(before, goneInOrder, kRemovedColor, changes.outlines);
  addOutlines(before, formerPlaces, kChangedColor, changes.outlines);
  return changes;
}

}  // namespace diorama
