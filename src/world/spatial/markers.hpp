/// The line shapes that stand for empty nodes, cameras and lights in edit mode. They are no nodes, so
/// nothing saves or counts them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "world/spatial/frustum.hpp"
#include "world/state.hpp"

namespace diorama {

enum class MarkerKind : std::uint8_t { Empty, Camera, Sun, PointLight, SpotLight };
inline constexpr int kMarkerKinds = 5;
/// No line of a marker is further from its node, in metres.
inline constexpr float kMarkerReach = 0.75F;

struct Marker {
  NodeId node;
  MarkerKind kind = MarkerKind::Empty;
  /// The node's place and direction without its scale: a marker has the same size everywhere.
  Affine matrix;
  /// sRGB.
  Vec3 color{1};
};

/// The two ends of each line, in the marker's space.
std::span<const Vec3> markerLines(MarkerKind kind);

/// Cameras and lights have one. So has a node with no mesh and no children, unless it is generated or a
/// part of a model. A node that is not visible has none. The world's transforms must be up to date.
std::optional<Marker> markerOf(const WorldState& world, NodeRef node);
/// The markers that a frustum may show, by ascending id. It costs what it finds.
std::vector<Marker> markersIn(WorldState& world, const Frustum& frustum);

}  // namespace diorama
