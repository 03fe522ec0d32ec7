/// Which nodes have a marker, seen or not.
#pragma once

#include "world/spatial/markers.hpp"

namespace diorama {

/// `state` is the part's, in the template or in one instance.
std::optional<MarkerKind> partMarkerKind(const Template& source, PartIndex index, const NodeState& state);

/// Around the markers of a slot and its parts, in the world.
Bounds markerBounds(const WorldState& world, SlotIndex slot);
/// Visits the visible markers of a slot and its parts. It leaves out groups of them for which `enter`, given
/// a box around them in the world, is false.
void forEachMarker(const WorldState& world, SlotIndex slot, const std::function<bool(const Bounds&)>& enter,
                   const std::function<void(const Marker&)>& visit);

}  // namespace diorama
