#include "building/routes.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <optional>
#include <string>

#include "building/placing.hpp"
#include "stage/choice_editing.hpp"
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

/// From one waypoint to the next. The last leads back to the first.
struct RouteLeg {
  Vec3 from;
  Vec3 to;

  float length() const { return glm::distance(from, to); }
  Vec3 heading() const { return length() > 0 ? (to - from) / length() : Vec3(0); }
};

std::vector<RouteLeg> legsOf(const Vicinity& here, const std::vector<NodeId>& points) {
  std::vector<RouteLeg> legs;
  legs.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    legs.push_back({here.position(points[i]), here.position(points[(i + 1) % points.size()])});
  }
  return legs;
}

/// Puts a follower where play would start it, this far along the route.
Result<> putOnRoute(Stage& stage, NodeId follower, const std::vector<RouteLeg>& legs, float distance) {
  const World& world = stage.world();
  auto leg = legs.begin();
  for (; leg + 1 != legs.end() && distance >= leg->length(); ++leg) distance -= leg->length();
  const Transform now = stage.vicinity().transform(follower);
  std::optional<Quat> turn;
  if (leg->length() > 0 && world.get(follower, "components.FollowPath.face").asBool(true)) {
    const bool backwards = (world.rootSource(follower) == Source::Model) !=
                           (world.get(follower, "components.FollowPath.speed").asNumber() < 0);
    turn = lookRotation(backwards ? -leg->heading() : leg->heading(), kWorldUp) * glm::inverse(now.rotation);
  }
  return shiftNode(stage, follower, leg->from + leg->heading() * distance - now.position, turn);
}

/// The curve between two waypoints is straight if their neighbours are in line with them.
Result<> pinStraights(Stage& stage, NodeId route, bool loops) {
  constexpr float kStraightCosine = 0.9998F;
  const World& world = stage.world();
  const std::vector<NodeId> points = waypointsOf(world, route);
  std::vector<RouteLeg> legs = legsOf(stage.vicinity(), points);
  if (legs.size() < 3) return {};
  if (!loops) legs.pop_back();
  const auto [shortest, longest] = std::ranges::minmax(legs, {}, &RouteLeg::length);
  const float reach = std::clamp(shortest.length(), longest.length() / 20, longest.length() / 8);
  const auto bends = [&](std::size_t from, std::size_t to) {
    return (loops || (from < legs.size() && to < legs.size())) &&
           glm::dot(legs[from % legs.size()].heading(), legs[to % legs.size()].heading()) < kStraightCosine;
  };
  // Backwards, so that the indices of the earlier points hold.
  for (std::size_t i = legs.size(); i-- > 0;) {
    const RouteLeg& leg = legs[i];
    if (leg.length() <= 3 * reach) continue;
    std::vector<Vec3> pins;
    if (bends(i, i + 1)) pins.push_back(leg.to - leg.heading() * reach);
    if (bends(i > 0 ? i - 1 : points.size() - 1, i)) pins.push_back(leg.from + leg.heading() * reach);
    for (const Vec3 pin : pins) {
      const Edit edit = Edit::add(freeRouteKey(stage, world.name(route) + "_", points.size() + 1),
                                  Value::Object{{"position", tidy(stage.vicinity().inNode(route, pin))}},
                                  world.address(route), i + 1);
      const Result<Edited> added =
          checkPointFitsBefore(stage, points[i]).and_then([&] { return stage.apply(edit); });
      if (!added) return fail(added.error());
    }
  }
  return {};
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

std::vector<NodeId> drawnRoutes(const Stage& stage) {
  // A scene that is written out in full may have a million nodes in its groups.
  constexpr std::size_t kMostVisited = 50'000;
  const World& world = stage.world();
  std::vector<NodeId> routes;
  std::vector<NodeId> nodes = stage.scene().roots();
  const NodeId root = rootOf(world);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if ((nodes[i] != root && world.source(nodes[i]) != Source::None) || !world.hasChildren(nodes[i]))
      continue;
    const std::vector<NodeId> children = world.children(nodes[i]);
    if (world.name(children[0]).starts_with("route") && isRouteLike(world, nodes[i])) {
      routes.push_back(nodes[i]);
    } else if (nodes.size() < kMostVisited) {
      nodes.insert(nodes.end(), children.begin(), children.end());
    }
  }
  return routes;
}

std::string freeRouteKey(const Stage& stage, const std::string& stem, std::size_t number) {
  const std::vector<ChoiceNode> inChoices = stage.scene().choiceNodes();
  const auto isTaken = [&](const std::string& key) {
    return stage.world().find(key) || std::ranges::count(inChoices, key, &ChoiceNode::key) > 0;
  };
  while (isTaken(stem + std::to_string(number))) ++number;
  return stem + std::to_string(number);
}

Result<> checkPointFitsBefore(const Stage& stage, NodeId point) {
  if (stage.world().origin(point) != Origin::File)
    return fail("bad-edit", "These points come from a prefab or a base. Open that to put one between them.");
  if (const ChoiceEditing* editing = ChoiceEditing::on(stage); editing != nullptr && !editing->adds(point))
    return fail("bad-edit",
                "A choice adds its points after the others. Stop editing it to put one between them.");
  return {};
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
  stage.workNear(world.exactWorldPosition(points[0]));
  const Vec3 start = stage.vicinity().position(points[0]);
  const Hit ground = surfaceBelow(stage, start + kWorldUp * 0.01F, [&](NodeId node) {
    return std::ranges::any_of(followers, [&](NodeId follower) { return world.contains(follower, node); });
  });
  const bool raised = std::abs(start.y - ground.point.y) < 0.005F && !lockOver(world, route);
  const float lift = raised ? std::max(heightOfOrigin(stage.vicinity(), followers[0]), 0.F) : 0;
  stage.change("Follow " + world.address(route), [&]() -> Result<> {
    if (Result<> lifted = shiftNode(stage, route, kWorldUp * lift); !lifted) return lifted;
    const std::vector<RouteLeg> legs = legsOf(stage.vicinity(), points);
    float gap = 0;
    for (const RouteLeg& leg : legs) gap += leg.length() / static_cast<float>(followers.size());
    for (std::size_t i = 0; i < followers.size(); ++i) {
      const std::string address = world.address(followers[i]);
      const double offset = std::round(gap * static_cast<double>(i) * 100) / 100;
      std::vector<Edit> edits{Edit::set(address, "components.FollowPath.path", route)};
      if (world.get(followers[i], "components.FollowPath.offset").asNumber() != offset)
        edits.push_back(Edit::set(address, "components.FollowPath.offset", offset));
      for (const Edit& edit : edits) {
        if (auto done = editKeepingFormulas(stage, followers[i], edit); !done) return done;
      }
      if (lockOver(world, followers[i])) continue;
      if (Result<> put = putOnRoute(stage, followers[i], legs, static_cast<float>(offset)); !put) return put;
    }
    return {};
  });
}

void smoothSelectedRoute(Stage& stage) {
  const World& world = stage.world();
  std::vector<NodeId> followers = stage.topmost();
  const auto pathOf = [&](NodeId node) { return world.get(node, "components.FollowPath.path").asNode(); };
  std::erase_if(followers, [&](NodeId node) { return !pathOf(node); });
  if (followers.empty() ||
      std::ranges::any_of(followers, [&](NodeId node) { return pathOf(node) != pathOf(followers[0]); }))
    return stage.notice("Select the nodes that follow one route.");
  const NodeId route = pathOf(followers[0]);
  if (!agreesDespiteLock(world, lockOver(world, route), "Smooth")) return;
  stage.workNear(world.exactWorldPosition(followers[0]));
  stage.change("Smooth " + world.address(route), [&]() -> Result<> {
    for (const NodeId node : followers) {
      const Edit edit = Edit::set(world.address(node), "components.FollowPath.smooth", true);
      if (Result<> done = editKeepingFormulas(stage, node, edit); !done) return done;
    }
    return pinStraights(stage, route, world.get(followers[0], "components.FollowPath.loop").asBool(true));
  });
}

}  // namespace diorama::editor
