/// The line shapes that stand for empty nodes, cameras and lights in edit mode. They are not nodes, so they
/// are never saved or counted.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "world/spatial/frustum.hpp"
#include "world/state.hpp"

namespace diorama {

enum class MarkerKind : std::uint8_t { Empty, Camera, Sun, PointLight, SpotLight };
inline constexpr int kMarkerKinds = 5;
/// The greatest distance of a marker's lines from its node, in metres.
inline constexpr float kMarkerReach = 0.75F;

struct Marker {
  NodeId node;
  MarkerKind kind = MarkerKind::Empty;
  /// The node's place and direction without its scale: a marker has the same size everywhere.
  Affine matrix;
  /// The marker's colour, in sRGB.
  Vec3 color{1};
};

/// The two ends of each line, in the marker's space.
std::span<const Vec3> markerLines(MarkerKind kind);

/// A node's marker, if it has one. Visible cameras and lights do, and so does a visible node with no mesh and
/// no children, unless it is generated or a part of a model. The world's transforms must be up to date.
/// Here and below, places are measured from `origin`.
std::optional<Marker> markerOf(const WorldState& world, NodeRef node, DVec3 origin);
/// The markers that a frustum may show, sorted by id. The cost is proportional to the number found.
std::vector<Marker> markersIn(WorldState& world, const Frustum& frustum, DVec3 origin = DVec3(0));

}  // namespace diorama
