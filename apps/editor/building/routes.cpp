#include "building/routes.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>

#include "building/placing.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"
#include "view/surfaces.hpp"

namespace diorama::editor {
namespace {

bool isWaypointLike(const World& world, NodeId node) {
  return world.source(node) == Source::None && !world.hasChildren(node);
}

bool isRouteLike(const World& world, NodeId node) {
  if (!node || node == rootOf(world) || world.source(node) != Source::None) return false;
  const std::vector<NodeId> points = waypointsOf(world, node);
  return !points.empty() &&
         std::ranges::all_of(points, [&](NodeId point) { return isWaypointLike(world, point); });
}

float loopLength(const World& world, const std::vector<NodeId>& points) {
  float length = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    length += glm::distance(world.worldMatrix(points[i]).position(),
                            world.worldMatrix(points[(i + 1) % points.size()]).position());
  }
  return length;
}

}  // namespace

std::vector<NodeId> waypointsOf(const World& world, NodeId route) {
  std::vector<NodeId> points = route ? world.children(route) : std::vector<NodeId>{};
  std::erase_if(points, [&](NodeId point) { return world.origin(point) == Origin::Generated; });
  return points;
}

NodeId routeOf(const World& world, NodeId node) {
  if (!node) return {};
  if (const NodeId followed = world.get(node, "components.FollowPath.path").asNode()) return followed;
  if (isRouteLike(world, node)) return node;
  return isWaypointLike(world, node) && isRouteLike(world, world.parent(node)) ? world.parent(node)
                                                                               : NodeId{};
}

void followSelectedRoute(Stage& stage) {
  const World& world = stage.world();
  std::vector<NodeId> followers = stage.topmost();
  const auto found = std::ranges::find_if(followers, [&](NodeId node) { return isRouteLike(world, node); });
  const NodeId route = found != followers.end() ? *found : NodeId{};
  if (std::erase_if(followers, [&](NodeId node) { return isRouteLike(world, node); }) != 1 ||
      followers.empty())
    return stage.notice("Select one route, and the nodes that are to follow it.");

  const std::vector<NodeId> points = waypointsOf(world, route);
  const Vec3 start = world.worldMatrix(points[0]).position();
  const Hit ground = surfaceBelow(stage, start + kWorldUp * 0.01F, [&](NodeId node) {
    return std::ranges::any_of(followers, [&](NodeId follower) { return world.contains(follower, node); });
  });
  const bool raised = std::abs(start.y - ground.point.y) < 0.005F && !lockOver(world, route);
  const float lift = raised ? std::max(heightOfOrigin(world, followers[0]), 0.F) : 0;
  const float gap = loopLength(world, points) / static_cast<float>(followers.size());
  stage.change("Follow " + world.address(route), [&]() -> Result<> {
    for (std::size_t i = 0; i < followers.size(); ++i) {
      const std::string address = world.address(followers[i]);
      const double offset = std::round(gap * static_cast<double>(i) * 100) / 100;
      std::vector<Edit> edits{Edit::set(address, "components.FollowPath.path", route)};
      if (world.get(followers[i], "components.FollowPath.offset").asNumber() != offset)
        edits.push_back(Edit::set(address, "components.FollowPath.offset", offset));
      for (const Edit& edit : edits) {
        if (auto done = editKeepingFormulas(stage, followers[i], edit); !done) return done;
      }
    }
    return shiftNode(stage, route, kWorldUp * lift);
  });
}

}  // namespace diorama::editor
