/// The aspects that every game has. docs/guides/scripting.md gives their fields.
#include <cmath>
#include <diorama/animator.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

#include "runtime/game_state.hpp"
#include "runtime/route.hpp"

namespace diorama {
namespace {

struct Spin {
  Vec3 axis{0, 1, 0};
  float speed = 90;

  void update(const Context& at, double dt) const {
    WorldState& world = at.world.state();
    const float half = glm::radians(speed * static_cast<float>(dt)) / 2;
    const float sine = std::sin(half) / glm::length(axis);
    const float cosine = std::cos(half);
    const NodeRef node = world.find(at.node);
    if (!node || !std::isnormal(sine)) return;
    Quat& rotation = world.writeTransform(node, Fields::kRotation).rotation;
    const Quat turned = rotation * Quat(cosine, axis * sine);
    rotation = turned * (1 / std::sqrt(glm::dot(turned, turned)));
  }
};

class FollowPath {
 public:
  static constexpr bool kEditOnly = true;

  NodeId path;
  float speed = 1;
  bool loop = true;
  bool face = true;
  bool smooth = false;
  float offset = 0;

  void attach(const Context& at) { update(at, 0); }

  void update(const Context& at, double dt) {
    World& world = at.world;
    Shape shape{waypoints(world), loop, smooth};
    if (shape.waypoints.empty()) return;
    if (shape != shape_) {
      route_ = Route(shape.waypoints, loop, smooth);
      shape_ = std::move(shape);
    }
    travelled_ += speed * dt;
    const Route::Place place = route_.at(offset + travelled_);
    const std::optional<Affine> toParent = inverse(world.worldMatrix(world.parent(at.node)));
    if (!toParent) return;
    world.setPosition(at.node, toParent->point(place.position));
    if (!face || place.direction == Vec3(0)) return;
    // Cameras, lights and so all else point along -Z, but glTF puts the front of a model at +Z.
    const bool isModel = world.source(at.node) == Source::Model;
    const Vec3 forward = toParent->direction(speed < 0 ? -place.direction : place.direction);
    world.setRotation(at.node, lookRotation(isModel ? -forward : forward, toParent->direction({0, 1, 0})));
  }

  Value rebuild(const ReadContext& at) const {
    const Route route(waypoints(at.world), loop, smooth);
    const std::optional<Affine> toHost = inverse(at.world.worldMatrix(at.node));
    if (route.points().size() < 2 || !toHost) return {};
    Value points;
    for (const Vec3 point : route.points()) points.push(toHost->point(point));
    return Value::Array{Value::Object{{"name", "route"},
                                      {"lines", Value::Object{{"points", std::move(points)}}},
                                      {"material", Value::Object{{"color", "#ffb02e"}}},
                                      {"castShadows", false}}};
  }

 private:
  struct Shape {
    std::vector<Vec3> waypoints;
    bool closed = false;
    bool smooth = false;

    bool operator==(const Shape&) const = default;
  };

  std::vector<Vec3> waypoints(const World& world) const {
    std::vector<Vec3> points;
    if (!world.alive(path)) return points;
    // A path that is generated has no other children; any other may carry generated decoration.
    const std::vector<NodeId> children = world.children(path);
    for (const NodeId child : children) {
      if (world.origin(child) != Origin::Generated || world.origin(children.front()) == Origin::Generated) {
        points.push_back(world.worldMatrix(child).position());
      }
    }
    return points;
  }

  double travelled_ = 0;
  Shape shape_;
  Route route_;
};

}  // namespace

void addBuiltIns(Game& game) {
  game.addAspect<Animator>("Animator")
      .field("clip", &Animator::clip)
      .field("speed", &Animator::speed)
      .field("loop", &Animator::loop)
      .field("fade", &Animator::fade, {.min = 0})
      .field("start", &Animator::start)
      .field("time", &Animator::time, {.transient = true});
  game.addAspect<FollowPath>("FollowPath")
      .field("path", &FollowPath::path)
      .field("speed", &FollowPath::speed)
      .field("loop", &FollowPath::loop)
      .field("face", &FollowPath::face)
      .field("smooth", &FollowPath::smooth)
      .field("offset", &FollowPath::offset);
  game.addAspect<Spin>("Spin").field("axis", &Spin::axis).field("speed", &Spin::speed);
}

}  // namespace diorama
