// Drawing a route by clicks, and editing the selected one.
#include <QPainter>
#include <QPen>
#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "building/drag_tools.hpp"
#include "building/placing.hpp"
#include "building/pointer_tool.hpp"
#include "building/routes.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"
#include "view/surfaces.hpp"

namespace diorama::editor {
namespace {

class RouteTool : public PointerTool {
 public:
  using PointerTool::PointerTool;

 private:
  QString help() const override {
    return route() ? "Click to add a point, or drag one. Shift+click removes it. Enter ends the route."
                   : "Click to begin a route, or select one to edit it.";
  }

  const World& world() const { return stage().world(); }
  NodeId route() const { return routeOf(world(), stage().primary()); }
  Vec3 placeOf(NodeId point) const { return here().position(point); }

  /// The route's followers are no ground for it.
  Ignored followers() const {
    return [this](NodeId node) { return world().get(node.instance(), "components.FollowPath").isObject(); };
  }

  float heightOverGround(NodeId point) const {
    return placeOf(point).y - surfaceBelow(stage(), placeOf(point) + kWorldUp * 0.01F, followers()).point.y;
  }

  /// The place under the pointer that is `height_` above the ground.
  std::optional<Vec3> placeUnder(const Pointer& pointer) const {
    Ray ray = pointer.ray();
    ray.origin.y -= height_;
    const auto hit = surfaceAlong(stage(), ray, followers());
    if (!hit) return std::nullopt;
    return surfaceOnGrid(stage(), *hit, pointer.snapStep(), followers()).point + kWorldUp * height_;
  }

  /// The number of the point that ends the stretch under the pointer.
  std::optional<std::size_t> stretchAt(const Pointer& pointer, const std::vector<NodeId>& points) const {
    constexpr float kReach = 6;
    for (std::size_t end = 1; end < points.size(); ++end) {
      const auto from = pixelIn(pointer.viewport, placeOf(points[end - 1]));
      const auto to = pixelIn(pointer.viewport, placeOf(points[end]));
      if (!from || !to || *from == *to) continue;
      const Vec2 along = toVec(*to - *from);
      const float share = glm::dot(pointer.pixel - toVec(*from), along) / glm::dot(along, along);
      if (share > 0 && share < 1 && glm::distance(toVec(*from) + along * share, pointer.pixel) < kReach)
        return end;
    }
    return std::nullopt;
  }

  void hover(const Pointer& pointer) override {
    const std::vector<NodeId> points = waypointsOf(world(), route());
    const auto near =
        std::ranges::find_if(points, [&](NodeId point) { return isWithinReach(pointer, placeOf(point)); });
    held_ = near != points.end() ? *near : NodeId{};
  }

  bool press(const Pointer& pointer) override {
    route_ = route();
    if (const NodeId lock = lockOver(world(), held_ ? held_ : route_ ? route_ : rootOf(world()))) {
      stage().notice(qt(world().address(lock)) + " is locked.");
    } else if (pointer.shift()) {
      if (held_) removePoint();
    } else if (held_) {
      height_ = heightOverGround(held_);
      step_.emplace(stage(), "Move " + world().address(held_));
    } else {
      addPoint(pointer);
    }
    return true;
  }

  void removePoint() {
    const std::string address = world().address(held_);
    if (stage().primary() == held_) stage().select({route_});
    stage().edit("Delete " + address, {Edit::remove(address)});
  }

  void addPoint(const Pointer& pointer) {
    const std::vector<NodeId> points = waypointsOf(world(), route_);
    const std::optional<std::size_t> before = stretchAt(pointer, points);
    if (const Result<> fits = before ? checkPointFitsBefore(stage(), points[*before]) : Result<>{}; !fits)
      return stage().notice(qt(fits.error().first().message));
    height_ = points.empty() ? 0 : heightOverGround(before ? points[*before] : points.back());
    const std::optional<Vec3> place = placeUnder(pointer);
    if (!place) return;
    std::optional<std::size_t> index;
    if (before) {
      index = static_cast<std::size_t>(
          std::count_if(points.begin(), points.begin() + static_cast<std::ptrdiff_t>(*before),
                        [&](NodeId point) { return world().origin(point) == Origin::File; }));
    }
    step_.emplace(stage(), route_ ? "Add a point to " + world().address(route_) : "Add a route");
    const bool added = step_->add([&]() -> Result<> {
      if (!route_) {
        const auto group = stage().apply(Edit::add(freeRouteKey(stage(), "route", 1), Value::Object{}));
        if (!group) return fail(group.error());
        route_ = group->node();
        stage().select({route_});
      }
      const Value point = Value::Object{{"position", tidy(here().inNode(route_, *place))}};
      return stage()
          .apply(Edit::add(freeRouteKey(stage(), world().name(route_) + "_", points.size() + 1), point,
                           world().address(route_), index))
          .map([this](const Edited& made) { held_ = made.node(); });
    });
    if (!added) step_.reset();
  }

  void drag(const Pointer& pointer) override {
    const std::optional<Vec3> place = step_ ? placeUnder(pointer) : std::nullopt;
    if (place) step_->add([&] { return shiftNode(stage(), held_, *place - placeOf(held_)); });
  }

  void release(bool keep) override {
    if (step_) step_->finish(keep);
    step_.reset();
  }

  bool key(int key) override {
    if (step_ || (key != Qt::Key_Return && key != Qt::Key_Enter)) return false;
    stage().select({});
    return true;
  }

  void draw(const Viewport& viewport, QPainter& painter) override {
    const std::vector<NodeId> points = waypointsOf(world(), route());
    painter.setPen(QPen(colors::kAmber, 2));
    for (std::size_t i = 1; i < points.size(); ++i)
      paintLine(painter, viewport, placeOf(points[i - 1]), placeOf(points[i]));
    painter.setPen(QPen(colors::kAmber, 1, Qt::DashLine));
    if (points.size() > 2) paintLine(painter, viewport, placeOf(points.back()), placeOf(points.front()));
    for (const NodeId point : points) {
      paintGrip(painter, viewport, placeOf(point),
                point == held_            ? colors::kText
                : point == points.front() ? colors::kGreen
                                          : colors::kAmber);
    }
  }

  NodeId route_;
  /// The point that is under the pointer, or is being dragged.
  NodeId held_;
  /// A point keeps its height over the ground, and a new one takes its neighbour's.
  float height_ = 0;
  std::optional<OpenStep> step_;
};

}  // namespace

std::shared_ptr<ViewTool> makeRouteTool(MainWindow& window) {
  return std::make_shared<RouteTool>(window, Tool::Route);
}

}  // namespace diorama::editor
