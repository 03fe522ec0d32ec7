// The brush that strews instances at random. The ground is cut into squares that each hold one spot, and a
// stroke tries each spot once, so the density does not depend on how fast the pointer moves.
#include <QPainter>
#include <QPen>
#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <map>
#include <memory>
#include <numbers>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/theme.hpp"
#include "building/brush_tool.hpp"
#include "view/orbit.hpp"
#include "view/surfaces.hpp"

namespace diorama::editor {
namespace {

constexpr float kMostUnderBrush = 20'000;
constexpr int kBrushRingSides = 48;

using GroundSquare = std::pair<long long, long long>;

Vec2 onGround(Vec3 point) { return {point.x, point.z}; }

GroundSquare squareAt(Vec2 point, float side) {
  return {std::llround(std::floor(point.x / side)), std::llround(std::floor(point.y / side))};
}

/// Points on the ground that others must keep their distance from.
class Clearances {
 public:
  explicit Clearances(float distance = 0) : distance_(distance) {}

  void add(Vec2 point) {
    if (distance_ > 0) points_.emplace(squareAt(point, distance_), point);
  }

  bool isClear(Vec2 point) const {
    if (distance_ <= 0) return true;
    const auto [x, z] = squareAt(point, distance_);
    for (long long column = x - 1; column <= x + 1; ++column) {
      const auto end = points_.upper_bound({column, z + 1});
      for (auto near = points_.lower_bound({column, z - 1}); near != end; ++near) {
        if (glm::distance(near->second, point) < distance_) return false;
      }
    }
    return true;
  }

 private:
  float distance_;
  std::multimap<GroundSquare, Vec2> points_;
};

class ScatterBrush : public BrushTool {
 public:
  using BrushTool::BrushTool;

 private:
  QString help() const override { return "Drag to scatter. Shift+drag erases. [ and ] size the brush."; }

  /// Things are not strewn on top of others of their kind.
  Ignored ownKind() const {
    return [this](NodeId node) { return stroke_ && stroke_->isOfAsset(placedThing(stage(), node)); };
  }

  void hover(const Pointer& pointer) override {
    measure();
    erasing_ = pointer.shift();
    centre_ = surfaceAlong(stage(), pointer.ray());
  }

  bool press(const Pointer& pointer) override {
    const float count = std::numbers::pi_v<float> * brush().radius * brush().radius * brush().density;
    if (count > kMostUnderBrush && !pointer.shift()) {
      stage().notice("The brush would hold more than 20,000 things. Lower its radius or its density.");
      return true;
    }
    if (!beginStroke(pointer, "Scatter")) return true;
    spots_.clear();
    counted_.clear();
    firstSurface_.reset();
    clearances_ = Clearances(brush().spacing);
    drag(pointer);
    return true;
  }

  void drag(const Pointer& pointer) override {
    if (!stroke_) return;
    const Viewport& viewport = pointer.viewport;
    const float pixelMetres =
        centre_ ? metresPerPixel(viewport.nearbyView(), centre_->point, viewport.viewSize().y) : 1;
    const std::vector<Vec2> pixels =
        pixelsUpTo(pointer.pixel, std::max(2.F, brush().radius / pixelMetres / 3));
    stroke_->step([&]() -> Result<> {
      for (const Vec2 pixel : pixels) {
        centre_ = surfaceAlong(stage(), pointer.rayAt(pixel), ownKind());
        if (!centre_) continue;
        if (auto done = erasing_ ? erase() : strew(); !done) return done;
      }
      return {};
    });
  }

  /// The instances of the asset whose origins may be within this distance of the brush's middle.
  std::vector<NodeId> ownKindNear(float distance) const {
    const Vec3 extent = shape() ? glm::max(-shape()->bounds.min, shape()->bounds.max) : Vec3(0);
    const Vec3 reach = extent * std::max(brush().greatestScale, 1.F) + distance;
    const float level = std::max(reach.x, reach.z);
    const Vec3 half(level, reach.y, level);
    std::vector<NodeId> things = thingsIn(stage(), {centre_->point - half, centre_->point + half});
    std::erase_if(things, [this](NodeId thing) { return !stroke_->isOfAsset(thing); });
    return things;
  }

  Vec2 placeOf(NodeId thing) const { return onGround(here().position(thing)); }

  Result<> erase() {
    for (const NodeId thing : ownKindNear(brush().radius)) {
      if (glm::distance(placeOf(thing), onGround(centre_->point)) > brush().radius) continue;
      if (auto removed = stroke_->remove(thing); !removed) return removed;
    }
    return {};
  }

  /// The spots under the brush that this stroke has yet to try.
  std::vector<Vec2> takeSpots() {
    const float side = 1 / std::sqrt(brush().density);
    const Vec2 middle = onGround(centre_->point);
    const GroundSquare first = squareAt(middle - brush().radius, side);
    const GroundSquare last = squareAt(middle + brush().radius, side);
    std::vector<Vec2> taken;
    for (long long x = first.first; x <= last.first; ++x) {
      for (long long z = first.second; z <= last.second; ++z) {
        const auto [entry, isNew] = spots_.try_emplace({x, z});
        std::optional<Vec2>& spot = entry->second;
        const auto share = [this] { return randomBetween(stroke_->random(), 0, 1); };
        if (isNew) spot = (Vec2(x, z) + Vec2(share(), share())) * side;
        if (!spot || glm::distance(*spot, middle) > brush().radius) continue;
        taken.push_back(*spot);
        spot.reset();
      }
    }
    return taken;
  }

  /// The same for two surfaces that count as one: an asset's path, or a node's address.
  std::string surfaceName(NodeId picked) const {
    const NodeId thing = placedThing(stage(), picked);
    const std::string asset = assetSpelling(stage().world().definition(thing));
    return thing && asset.empty() ? stage().world().address(thing) : asset;
  }

  std::optional<Hit> groundAt(Vec2 spot) const {
    const Vec3 above(spot.x, centre_->point.y + brush().radius, spot.y);
    const Hit ground = surfaceBelow(stage(), above, ownKind());
    // Nothing goes past the edge of what the brush is on.
    if ((!ground.node && centre_->node) || std::abs(ground.point.y - centre_->point.y) > 2 * brush().radius)
      return std::nullopt;
    if (brush().oneSurface && surfaceName(ground.node) != firstSurface_) return std::nullopt;
    return ground;
  }

  Result<> strew() {
    if (!firstSurface_) firstSurface_ = surfaceName(centre_->node);
    const std::vector<Vec2> spots = takeSpots();
    if (!spots.empty() && brush().spacing > 0) {
      for (const NodeId thing : ownKindNear(brush().radius + brush().spacing)) {
        if (counted_.insert(thing).second) clearances_.add(placeOf(thing));
      }
    }
    // All the rays go first, since each one after an edit would bring the world's BVH up to date.
    std::vector<Hit> grounds;
    for (const Vec2 spot : spots) {
      const auto ground = clearances_.isClear(spot) ? groundAt(spot) : std::nullopt;
      if (!ground) continue;
      clearances_.add(spot);
      grounds.push_back(*ground);
    }
    for (const Hit& ground : grounds) {
      std::mt19937& random = stroke_->random();
      const float degrees = std::round(randomBetween(random, -0.5F, 0.5F) * brush().randomTurn);
      const float scale =
          std::round(randomBetween(random, brush().leastScale, brush().greatestScale) * 100) / 100;
      const Quat lean = turnBetween(kWorldUp, brush().align ? ground.normal : kWorldUp);
      const auto added = stroke_->add(ground.point, lean * fromEuler({0, degrees, 0}), scale);
      if (!added) return fail(added.error());
      counted_.insert(*added);
    }
    return {};
  }

  void draw(const Viewport& viewport, QPainter& painter) override {
    if (!centre_ || !hovering()) return;
    const auto onRing = [&](int corner) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(corner) / kBrushRingSides;
      return centre_->point + Vec3(std::cos(angle), 0, std::sin(angle)) * brush().radius;
    };
    painter.setPen(QPen(erasing_ ? colors::kRed : colors::kAccent, 2));
    for (int corner = 0; corner < kBrushRingSides; ++corner)
      paintLine(painter, viewport, onRing(corner), onRing(corner + 1));
  }

  std::optional<Hit> centre_;
  /// The spot in each square that the stroke has come near; nothing once it has been tried.
  std::map<GroundSquare, std::optional<Vec2>> spots_;
  Clearances clearances_;
  /// The instances that are in `clearances_`.
  std::unordered_set<NodeId> counted_;
  std::optional<std::string> firstSurface_;
};

}  // namespace

std::shared_ptr<ViewTool> makeScatterBrush(MainWindow& window, std::shared_ptr<Brush> brush) {
  return std::make_shared<ScatterBrush>(window, Tool::Scatter, std::move(brush));
}

}  // namespace diorama::editor
