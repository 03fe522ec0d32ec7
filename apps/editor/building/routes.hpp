/// Routes: groups of empty nodes, which a FollowPath takes as its waypoints.
#pragma once

#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

/// The route that a node is, or is a waypoint of, or follows; null if there is none.
NodeId routeOf(const World& world, NodeId node);
/// In order, without the nodes that a FollowPath generates to draw them.
std::vector<NodeId> waypointsOf(const World& world, NodeId route);
/// Makes the rest of the selection follow the one selected route, spread evenly along it. A route that lies
/// on the ground is raised, so that they do not sink.
void followSelectedRoute(Stage& stage);

}  // namespace diorama::editor
