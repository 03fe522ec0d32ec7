/// Routes: groups of empty nodes, which a FollowPath takes as its waypoints.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

/// The route that a node is, or is a waypoint of, or follows; null if there is none.
NodeId routeOf(const World& world, NodeId node);
/// In order, without the nodes that a FollowPath generates to draw them.
std::vector<NodeId> waypointsOf(const World& world, NodeId route);
/// The routes among the scene's own groups that the route tool made, which the keys of their points tell.
std::vector<NodeId> drawnRoutes(const Stage& stage);
/// A key for a new route or point: the stem with the first free number from `number` on.
std::string freeRouteKey(const Stage& stage, const std::string& stem, std::size_t number);
/// Fails unless a new point can go ahead of this one.
Result<> checkPointFitsBefore(const Stage& stage, NodeId point);
/// Makes the rest of the selection follow the one selected route, and puts them along it, evenly spread. A
/// route that lies on the ground is raised, so that they do not sink.
void followSelectedRoute(Stage& stage);
/// Turns `smooth` on for the selected followers. Their route's long stretches get a point near each bend,
/// which keeps the curve from bowing there.
void smoothSelectedRoute(Stage& stage);

}  // namespace diorama::editor
