/// The nodes that a game carries from one level into the next.
#pragma once

#include <diorama/scene.hpp>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace diorama {

/// A node cannot leave its scene, so this describes the nodes before their level closes. In the next, each
/// takes over the node that has its address, or else one that is spawned for it.
class KeptNodes {
 public:
  static Result<KeptNodes> take(Scene scene, std::span<const NodeId> roots);

  /// Finds or makes a successor for each node. Returns what could not be carried.
  Diagnostics place(Scene scene);
  /// Gives the successors the old values. Call it once the scripts have loaded.
  Diagnostics fill(World& world) const;
  /// The node that now stands for an old one; null if there is none.
  NodeId successorOf(NodeId old) const;

 private:
  struct Node {
    NodeId id;
    std::string name;
    std::string address;
    Transform transform;
    DVec3 position{0};
    /// The values in force of its components, its arguments and its switches, by dotted field.
    Value::Object values{};
    std::optional<MaterialValues> material{};
    std::optional<Light> light{};
    std::optional<Camera> camera{};
    /// To spawn it alone, with absolute paths. Null for a part, which comes with its kept instance.
    Value definition{};
    /// For such a part, what its address adds to that of its instance.
    std::string addressInInstance{};
    std::vector<Node> children{};
  };

  static Result<Node> describe(Scene scene, NodeId id, NodeId root);
  NodeId namesakeUnder(const World& world, const Node& node, NodeId parent) const;
  NodeId findOrSpawn(Scene scene, const Node& node, NodeId parent, Diagnostics& problems);
  void placeNode(Scene scene, const Node& node, NodeId successor, Diagnostics& problems);
  void placeChild(Scene scene, const Node& child, NodeId parent, Diagnostics& problems);
  void placeMovedParts(Scene scene, Diagnostics& problems);
  void fillNode(World& world, const Node& node, Diagnostics& problems) const;

  std::vector<Node> roots_;
  /// In the world, each with its position in doubles.
  std::vector<std::pair<Transform, DVec3>> places_;
  std::map<NodeId, NodeId> successors_;
  std::set<NodeId> taken_;
  /// The parts that stand elsewhere than their prefab says, each with its new parent. They are placed last,
  /// when their instances are there.
  std::vector<std::pair<const Node*, NodeId>> movedParts_;
  /// Whether the root that is being placed has taken over a node of the level.
  bool rootWasListed_ = false;
};

}  // namespace diorama
