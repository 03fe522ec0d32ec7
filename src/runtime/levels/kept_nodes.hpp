/// The nodes that a game carries from one level into the next.
#pragma once

#include <diorama/scene.hpp>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace diorama {

/// A node cannot leave its scene, so this describes the nodes before their level closes, and makes them again
/// in the next. Where that level has a node of the same address, that one takes the components' values
/// instead.
class KeptNodes {
 public:
  using HasAddress = std::function<bool(const std::string& address)>;

  /// `nextHas` answers for the next level.
  static Result<KeptNodes> take(Scene scene, std::span<const NodeId> roots, const HasAddress& nextHas);

  /// Makes the nodes that the scene lacks. Returns what could not be carried.
  Diagnostics place(Scene scene);
  /// Gives their components the old values. Call it once the scripts have loaded.
  Diagnostics fill(World& world) const;
  /// The node that now stands for an old one; null if there is none.
  NodeId successorOf(NodeId old) const;

 private:
  struct Node {
    NodeId id;
    std::string address;
    /// Every field of every component.
    Value components;
    /// Null unless the node is to be spawned. It holds all below the node too, with absolute paths.
    Value definition{};
    std::vector<Node> children{};
  };

  static Result<Node> describe(Scene scene, NodeId node, const HasAddress* nextHas, bool isRoot);
  void placeNode(Scene scene, const Node& node, NodeId parent, Diagnostics& problems);
  void matchCopy(const World& world, const Node& node, NodeId copy);
  void fillNode(World& world, const Node& node, Diagnostics& problems) const;

  std::vector<Node> roots_;
  std::vector<Transform> places_;
  std::map<NodeId, NodeId> successors_;
};

}  // namespace diorama
