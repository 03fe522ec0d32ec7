/// Colliders that stand still, and that nothing has come near yet. A city may have 100,000, so they get no
/// actor until a moving thing, a query or a change reaches them.
#pragma once

#include <diorama/world.hpp>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "physics/bullet.hpp"

namespace diorama::physics {

/// Neighbours in definition order are mostly neighbours in space, so they are kept, and woken, in runs.
class Dormant {
 public:
  static constexpr std::size_t kRunLength = 32;

  bool empty() const { return tree_.empty(); }
  /// For an instance with many colliders, such as a cell: a change to one of its parts wakes that part alone.
  /// Call it before they are added.
  void takeByParts(NodeId instance);
  bool isByParts(NodeId node) const { return !large_.empty() && large_.contains(node.instance()); }
  /// `box` holds the node's collider. Call `finish` after the last.
  void add(NodeId node, const Bounds& box);
  void finish();

  /// Each of these takes runs out, and appends their nodes to `woken`.
  void wakeIn(const btVector3& low, const btVector3& high, std::vector<NodeId>& woken);
  /// Those that a box of this half size meets on its way.
  void wakeAlong(const btVector3& from, const btVector3& to, const btVector3& half,
                 std::vector<NodeId>& woken);
  /// Those with a collider on this node of a scene, or on one of its parts.
  void wakeInstance(NodeId instance, std::vector<NodeId>& woken);
  /// The one with this node, if its instance is taken by parts; else as `wakeInstance`.
  void wakeAt(NodeId node, std::vector<NodeId>& woken);
  void clear();

 private:
  struct Run {
    std::vector<NodeId> nodes;
    Bounds box;
    btDbvtNode* leaf = nullptr;
  };

  void unlist(NodeId instance, int run);
  void wake(std::vector<int> runs, std::vector<NodeId>& woken);

  std::vector<Run> runs_;
  /// The numbers of the runs that have been woken, for later ones to take.
  std::vector<int> free_;
  /// The run that still takes nodes, or -1.
  int filling_ = -1;
  btDbvt tree_;
  std::unordered_multimap<NodeId, int> byInstance_;
  std::unordered_set<NodeId> large_;
  /// For the nodes of the instances in `large_`.
  std::unordered_map<NodeId, int> byPart_;
};

}  // namespace diorama::physics
