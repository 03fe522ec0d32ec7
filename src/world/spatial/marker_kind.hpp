/// Decides which nodes have a marker, whether they are visible or not.
#pragma once

#include "world/spatial/markers.hpp"

namespace diorama {

/// The kind of a part's marker, if it has one. `state` is the part's state in the template or in one
/// instance.
std::optional<MarkerKind> partMarkerKind(const Template& source, PartIndex index, const NodeState& state);

/// The world-space bounds of the markers of a slot and its parts.
Bounds markerBounds(const WorldState& world, SlotIndex slot);
/// Visits the visible markers of a slot and its parts. It skips each group of them whose bounds `enter`
/// rejects. Those, and the markers, are measured from `origin`.
void forEachMarker(const WorldState& world, SlotIndex slot, DVec3 origin,
                   const std::function<bool(const Bounds&)>& enter,
                   const std::function<void(const Marker&)>& visit);

}  // namespace diorama
