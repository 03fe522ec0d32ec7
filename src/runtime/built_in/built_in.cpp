// docs/reference/aspects.md gives their fields.
#include "runtime/built_in/built_in.hpp"

#include <fmt/core.h>

#include <cmath>
#include <diorama/animator.hpp>
#include <diorama/label.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <map>
#include <memory>
#include <optional>
#include <tuple>

#include "runtime/built_in/waypoint_path.hpp"

namespace diorama {
namespace {

struct Spin {
  Vec3 axis{0, 1, 0};
  float speed = 90;

  void update(const Context& at, double dt) const {
    const Transform before = at.world.transform(at.node);
    const float length = glm::length(axis);
    const float half = glm::radians(speed * static_cast<float>(dt)) / 2;
    const float sine = std::sin(half) / length;
    const float cosine = std::cos(half);
    if (!std::isnormal(sine)) return;
    const Quat turned = before.rotation * Quat(cosine, axis * sine);
    // A length that drifts would not read back from a save. One Newton step restores it without a square
    // root.
    at.world.setRotation(at.node, turned * (1.5F - glm::dot(turned, turned) / 2));
  }
};

struct Waypoints {
  /// The points are measured from here.
  DVec3 origin{0};
  std::vector<Vec3> points;

  bool operator==(const Waypoints&) const = default;
};

/// The route through the children of a node.
struct LiveRoute {
  Waypoints waypoints;
  WaypointPath route;
  /// Rises each time that the waypoints are read.
  std::uint64_t readings = 0;
};

/// The routes of one game that some FollowPath is on, by the path, `loop` and `smooth`.
class LiveRoutes {
 public:
  using Key = std::tuple<NodeId, bool, bool>;

  std::shared_ptr<LiveRoute> at(const Key& key) {
    if (routes_.size() >= sweepAt_) {
      std::erase_if(routes_, [](const auto& entry) { return entry.second.expired(); });
      sweepAt_ = 2 * (routes_.size() + 1);
    }
    std::shared_ptr<LiveRoute> route = routes_[key].lock();
    if (!route) routes_[key] = route = std::make_shared<LiveRoute>();
    return route;
  }

 private:
  std::map<Key, std::weak_ptr<LiveRoute>> routes_;
  std::size_t sweepAt_ = 0;
};

constexpr int kTravelledVersion = 2;

class FollowPath {
 public:
  static constexpr bool kEditOnly = true;

  NodeId path;
  float speed = 1;
  bool loop = true;
  bool face = true;
  bool smooth = false;
  float offset = 0;
  double travelled = 0;

  void advance(const Context& at, double dt, LiveRoutes& routes, FormatVersionOf versionOf) {
    World& world = at.world;
    readRoute(world, routes);
    if (live_->waypoints.points.empty()) return;
    if (!isSaved_) chooseWhereToCount(world, at.node, versionOf(world, world.scene(at.node)));
    (isSaved_ == true ? travelled : unsavedTravel_) += speed * dt;
    const WaypointPath::Place place = live_->route.at(offset + travelled + unsavedTravel_);
    const std::optional<Affine> toParent = inverse(world.worldMatrix(world.parent(at.node)));
    if (!toParent) return;
    if (live_->waypoints.origin == DVec3(0) && !isFar(toParent->position())) {
      world.setPosition(at.node, toParent->point(place.position));
    } else {
      world.setExactWorldPosition(at.node, live_->waypoints.origin + DVec3(place.position));
    }
    if (!face || place.direction == Vec3(0)) return;
    // Cameras, lights and so all else point along -Z, but glTF puts the front of a model at +Z.
    const bool isModel = world.rootSource(at.node) == Source::Model;
    const Vec3 forward = toParent->direction(speed < 0 ? -place.direction : place.direction);
    world.setRotation(at.node, lookRotation(isModel ? -forward : forward, toParent->direction({0, 1, 0})));
  }

  Value rebuild(const ReadContext& at) const {
    const auto [origin, through] = waypoints(at.world);
    const WaypointPath route(through, loop, smooth);
    const std::optional<Affine> toHost = inverse(at.world.worldMatrixFrom(origin, at.node));
    if (route.points().size() < 2 || !toHost) return {};
    Value points;
    for (const Vec3 point : route.points()) points.push(toHost->point(point));
    return Value::Array{Value::Object{{"name", "route"},
                                      {"lines", Value::Object{{"points", std::move(points)}}},
                                      {"material", Value::Object{{"color", "#ffb02e"}}},
                                      {"castShadows", false}}};
  }

 private:
  /// A route with more waypoints than this is read once a frame for all its followers, not once for each.
  static constexpr std::size_t kFewWaypoints = 16;

  /// An older scene could not be saved once `travelled` had changed, and what it writes there has no effect.
  void chooseWhereToCount(const World& world, NodeId node, int sceneVersion) {
    isSaved_ = sceneVersion >= kTravelledVersion;
    if (*isSaved_ || travelled == 0) return;
    const std::vector<Assignment> places = world.why(node, "components.FollowPath.travelled");
    if (!places.empty() && places[0].version < kTravelledVersion) unsavedTravel_ = -travelled;
  }

  void readRoute(const World& world, LiveRoutes& routes) {
    if (const LiveRoutes::Key key{path, loop, smooth}; !live_ || key != key_) {
      live_ = routes.at(key_ = key);
      seenReading_ = 0;
    }
    // A follower that has used the last reading already is the first of a new frame.
    if (seenReading_ == live_->readings || live_->waypoints.points.size() <= kFewWaypoints) {
      if (Waypoints now = waypoints(world); now != live_->waypoints) {
        live_->route = WaypointPath(now.points, loop, smooth);
        live_->waypoints = std::move(now);
      }
      ++live_->readings;
    }
    seenReading_ = live_->readings;
  }

  Waypoints waypoints(const World& world) const {
    Waypoints found;
    if (!world.alive(path)) return found;
    // A path that is generated has no other children; any other may carry generated decoration.
    const std::vector<NodeId> children = world.children(path);
    for (const NodeId child : children) {
      if (world.origin(child) != Origin::Generated || world.origin(children.front()) == Origin::Generated) {
        const DVec3 point = world.exactWorldPosition(child);
        if (found.points.empty()) found.origin = originNear(point);
        found.points.emplace_back(point - found.origin);
      }
    }
    return found;
  }

  /// Whether the distance is counted in the field, and else in `unsavedTravel_`.
  std::optional<bool> isSaved_;
  double unsavedTravel_ = 0;
  LiveRoutes::Key key_;
  std::shared_ptr<LiveRoute> live_;
  std::uint64_t seenReading_ = 0;
};

FieldInfo travelledField() {
  FieldInfo field = detail::describeMember("travelled", &FollowPath::travelled, {});
  field.version = kTravelledVersion;
  return field;
}

Hooks followPathHooks(FormatVersionOf versionOf) {
  Hooks hooks = hooksOf<FollowPath>();
  hooks.update = [routes = std::make_shared<LiveRoutes>(), versionOf](const Context& at, void* self,
                                                                      double dt) {
    static_cast<FollowPath*>(self)->advance(at, dt, *routes, versionOf);
  };
  hooks.attach = [update = hooks.update](const Context& at, void* self) { update(at, self, 0); };
  hooks.outputKey = [](const void* component) {
    const auto& self = *static_cast<const FollowPath*>(component);
    return fmt::format("{} {} {} {} {}", self.path.slot, self.path.generation, self.path.part, self.loop,
                       self.smooth);
  };
  return hooks;
}

}  // namespace

void addBuiltIns(Game& game, FormatVersionOf versionOf) {
  game.addAspect<Animator>("Animator")
      .field(animatorClipField())
      .field("speed", &Animator::speed)
      .field("loop", &Animator::loop)
      .field("fade", &Animator::fade, {.min = 0})
      .field("start", &Animator::start)
      .field("time", &Animator::time, {.transient = true})
      .field(animatorFromField());
  game.addAspect<FollowPath>("FollowPath")
      .field("path", &FollowPath::path)
      .field("speed", &FollowPath::speed)
      .field("loop", &FollowPath::loop)
      .field("face", &FollowPath::face)
      .field("smooth", &FollowPath::smooth)
      .field("offset", &FollowPath::offset)
      .field(travelledField());
  game.setHooks("FollowPath", followPathHooks(versionOf));
  game.addAspect<Spin>("Spin").field("axis", &Spin::axis).field("speed", &Spin::speed);
  addTextComponent(game.components());
  game.components().addBuiltIn<Label>("Label", 2).field("class", &Label::className);
}

}  // namespace diorama
