/// Commands that move the selection as one undo step. They pass over locked nodes.
#pragma once

#include <cstdint>
#include <vector>

#include "stage/node_edits.hpp"

namespace diorama::editor {

/// Lowers each node until it touches what is below, or raises one that has sunk by up to half its height.
void dropToFloor(Stage& stage);

enum class BoxSide : std::uint8_t { Least, Middle, Greatest };

/// Brings this side of each node's box in line with that of the node selected last, along a world axis.
void alignSelection(Stage& stage, int axis, BoxSide side);
/// Spreads the middles of the nodes evenly between the two outermost.
void distributeSelection(Stage& stage, int axis);

/// Remembers the last duplicates of a stage, so that what was then done to them can be done again.
class Repeater {
 public:
  void remember(const Stage& stage, const std::vector<NodeCopy>& copies);
  void forget() { *this = {}; }
  /// Copies the selection. If that is the last copies, each new one goes on as far, and turns as much, as its
  /// original did. Any other selection moves by their offset.
  void duplicateAgain(Stage& stage);

 private:
  struct Start {
    NodeId copy;
    /// In the world, when it was made.
    Affine matrix;
    DVec3 position;
  };

  std::vector<Start> starts_;
  Vec3 lastOffset_{0};
};

}  // namespace diorama::editor
