/// The pieces of a transform that depend on arguments: a formula computes them, or a choice sets them. No one
/// number can stand for such a piece, so a move may leave it alone but never write it.
#pragma once

#include <array>

#include "edit/edits/editing.hpp"

namespace diorama {

struct VaryingTransform {
  /// For each axis.
  std::array<bool, 3> position{};
  bool rotation = false;
  bool scale = false;
  /// The position as this file writes it, if only some of its items vary.
  Value writtenPosition;
};

/// What varies in the target's transform. `change` leads from its parent's space to that of a new parent, and
/// a shift of up to `noise` counts as none. Fails with `bad-edit` unless every piece that varies is right
/// under the new parent as it stands, for all arguments.
Result<VaryingTransform> varyingPiecesKept(const Editing& editing, Target target, const Affine& change,
                                           float noise);

}  // namespace diorama
