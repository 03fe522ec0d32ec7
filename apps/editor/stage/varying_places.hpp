/// Transforms that depend on the scene's arguments: those that a formula computes or a choice sets. No one
/// set of numbers can stand for such a transform.
#pragma once

#include <string>

#include "stage/stage.hpp"

namespace diorama::editor {

class VaryingPlaces {
 public:
  explicit VaryingPlaces(const Stage& stage);

  bool varies(NodeId node) const { return !reason(node).empty(); }
  /// Whether the node's transform has to be worked out anew to keep its place under another parent. It fails
  /// if that would lose a formula, or be right for one choice alone.
  Result<bool> needsNewTransform(NodeId node, NodeId parent) const;

 private:
  /// As "The position of walls is computed as [0, floors * 3, 0]"; "" for a transform that does not vary.
  std::string reason(NodeId node) const;
  /// The same for a field that any choice sets, whether that is chosen or not.
  std::string setByChoice(NodeId node, const std::string& field) const;

  const Stage& stage_;
  bool hasParameters_;
  Value variants_;
};

}  // namespace diorama::editor
