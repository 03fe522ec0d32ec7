/// The transform that keeps a node in place when it gets another parent.
#pragma once

#include <diorama/math.hpp>
#include <diorama/world.hpp>
#include <optional>

#include "document/format/fields.hpp"

namespace diorama {

/// `change` leads from the old parent's space to the new parent's, and `local` is the node's transform.
///
/// Many transforms give the same matrix, but aspects act along the node's own axes. So this one keeps those
/// axes, with the signs and the zeros of the scale. Only when one parent is mirrored and the other is not do
/// signs change: that of X, or all three for a node with a Spin, which then turns the same way about any
/// axis. Shear is lost.
Transform keptTransform(const Affine& change, const Transform& local, const Fields& node);

/// The position that keeps the node in place under another parent. Nothing if `keptTransform` gives it well
/// enough, since the node and both parents are near the origin.
std::optional<DVec3> keptFarPosition(const World& world, NodeId node, NodeId parent);

}  // namespace diorama
