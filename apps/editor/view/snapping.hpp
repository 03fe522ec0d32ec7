/// How several nodes keep to the grid together. They move as one rigid thing, so it is the nodes' own
/// positions that count, and never their centre.
#pragma once

#include <diorama/math.hpp>
#include <span>

namespace diorama::editor {

/// The nearest multiple of `step`; the value itself when the step is 0.
float snapTo(float value, float step);

/// The point that a move along the world's axes puts on the grid. On each axis it is a node that is on the
/// grid already, so that all such nodes stay there, or else the last node.
Vec3 gridAnchor(std::span<const Vec3> positions, float step);

/// The shift that puts nodes back on the grid after they were turned or spread about their centre, from
/// `before` to `after`. It is zero when no one shift can, as after a turn of 45 degrees.
Vec3 shiftOntoGrid(std::span<const Vec3> before, std::span<const Vec3> after, float step);

}  // namespace diorama::editor
