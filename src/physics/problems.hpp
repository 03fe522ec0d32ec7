/// What is wrong with the physics of a world's nodes.
#pragma once

#include <diorama/game.hpp>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace diorama::physics {

class Problems {
 public:
  explicit Problems(Game& game) : game_(game) {}

  /// Reports `TYPE on "node": message`, at the place that sets the dotted `field`, or else at the node. It
  /// replaces the node's last problem under `topic`, which starts with the component's type.
  void report(NodeId node, std::string_view topic, std::string_view field, const std::string& message,
              Severity severity = Severity::Error, std::string_view code = "bad-value");
  void clear(NodeId node, std::string_view topic);
  /// Clears those of the nodes that are gone. The problems of a run stay listed until it ends, so in play
  /// mode these two do nothing.
  void clearRemoved();
  void clearAll();

 private:
  Game& game_;
  /// Each topic is a literal.
  std::set<std::pair<NodeId, std::string_view>> standing_;
};

}  // namespace diorama::physics
