// Dragging nodes by their own meshes: along surfaces, and from vertex to vertex.
#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <memory>
#include <optional>
#include <unordered_set>
#include <vector>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "building/drag_tools.hpp"
#include "building/placing.hpp"
#include "building/pointer_tool.hpp"
#include "building/stroke.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"
#include "view/orbit.hpp"
#include "view/surfaces.hpp"

namespace diorama::editor {
namespace {

/// How far beside the pointer a mesh is looked for, since a corner is on its outline.
constexpr float kVertexSearchPixels = 8;

class GrabTool : public PointerTool {
 public:
  using PointerTool::PointerTool;

 protected:
  /// Takes hold of the selection if the picked node is in it, and else of that node's instance. Returns the
  /// node that is held, or null.
  NodeId grab(NodeId picked) {
    const World& world = stage().world();
    NodeId held = picked;
    while (held && !stage().isSelected(held)) held = world.parent(held);
    if (!held) stage().select({placedThing(stage(), picked)});
    nodes_ = movableSelection(stage());
    moving_ = {nodes_.begin(), nodes_.end()};
    held = movingAbove(picked);
    if (held) step_.emplace(stage(), labelFor(world, "Move", nodes_));
    return held;
  }

  void release(bool keep) override {
    if (step_) step_->finish(keep);
    step_.reset();
  }

  Ignored locked() const {
    return [this](NodeId node) { return static_cast<bool>(lockOver(stage().world(), node)); };
  }
  Ignored moving() const {
    return [this](NodeId node) { return static_cast<bool>(movingAbove(node)); };
  }

  std::vector<NodeId> nodes_;
  std::optional<OpenStep> step_;

 private:
  NodeId movingAbove(NodeId node) const {
    while (node && !moving_.contains(node)) node = stage().world().parent(node);
    return node;
  }

  std::unordered_set<NodeId> moving_;
};

class SurfaceTool : public GrabTool {
 public:
  using GrabTool::GrabTool;

 private:
  QString help() const override {
    return "Drag a thing along the surfaces. Add Shift on the way to lean it.";
  }

  /// The point below a node's origin that is as low as its lowest point.
  Vec3 footOf(NodeId node) const { return here().position(node) - kWorldUp * heightOfOrigin(here(), node); }

  bool press(const Pointer& pointer) override {
    const auto hit = here().pick(pointer.ray(), shownSurfaces(stage(), locked()));
    held_ = hit && !pointer.shift() ? grab(hit->node) : NodeId{};
    if (!held_) return false;
    toFoot_ =
        toVec(pixelIn(pointer.viewport, footOf(held_)).value_or(toPoint(pointer.pixel))) - pointer.pixel;
    return true;
  }

  void drag(const Pointer& pointer) override {
    const auto hit = surfaceAlong(stage(), pointer.rayAt(pointer.pixel + toFoot_), moving());
    if (!hit) return;
    const Hit target = surfaceOnGrid(stage(), *hit, pointer.snapStep(), moving());
    step_->replace([&]() -> Result<> {
      const Vec3 offset = target.point - footOf(held_);
      for (const NodeId node : nodes_) {
        const Vec3 top = footOf(node) + offset + kWorldUp * boundsOrOrigin(here(), node).size().y;
        const Hit ground = node == held_ ? target : surfaceBelow(stage(), top + kWorldUp * 0.01F, moving());
        if (auto rested = restOn(node, ground, pointer.shift()); !rested) return rested;
      }
      return {};
    });
  }

  Result<> restOn(NodeId node, const Hit& ground, bool lean) {
    if (!lean) return shiftNode(stage(), node, ground.point - footOf(node));
    const Transform now = here().transform(node);
    const Vec3 up = now.rotation * kWorldUp;
    std::optional<float> depth;
    forEachVertex(here(), node, [&](Vec3 vertex) {
      depth = std::max(depth.value_or(-kInfinity), glm::dot(now.position - vertex, up));
    });
    return shiftNode(stage(), node, ground.point + ground.normal * depth.value_or(0) - now.position,
                     turnBetween(up, ground.normal));
  }

  NodeId held_;
  /// In pixels, from the pointer to the held node's foot.
  Vec2 toFoot_{0};
};

class VertexTool : public GrabTool {
 public:
  using GrabTool::GrabTool;

 private:
  struct Corner {
    NodeId node;
    Vec3 point;
  };

  QString help() const override { return "Drag a vertex of one thing onto a vertex of another."; }

  /// Of the meshes at and around the pointer, the vertex that shows nearest to it.
  std::optional<Corner> cornerNear(const Pointer& pointer, const Ignored& ignored) const {
    const PickOptions options = shownSurfaces(stage(), ignored);
    std::optional<Corner> best;
    float bestPixels = kInfinity;
    for (int x = -1; x <= 1; ++x) {
      for (int y = -1; y <= 1; ++y) {
        const auto hit =
            here().pick(pointer.rayAt(pointer.pixel + Vec2(x, y) * kVertexSearchPixels), options);
        if (!hit) continue;
        // The nearest in space is on the side that is seen.
        Vec3 nearest(kInfinity);
        forEachGeometry(here(), hit->node, [&](const Geometry& geometry, const Affine& matrix) {
          for (const Vec3& position : geometry.positions) {
            const Vec3 vertex = matrix.point(position);
            if (glm::distance(vertex, hit->point) < glm::distance(nearest, hit->point)) nearest = vertex;
          }
        });
        const auto pixel = pixelIn(pointer.viewport, nearest);
        const float pixels = pixel ? glm::distance(toVec(*pixel), pointer.pixel) : kInfinity;
        if (pixels >= bestPixels) continue;
        bestPixels = pixels;
        best = {hit->node, nearest};
      }
    }
    return best;
  }

  void hover(const Pointer& pointer) override { corner_ = cornerNear(pointer, locked()); }

  bool press(const Pointer& pointer) override {
    if (!corner_ || pointer.shift() || !grab(corner_->node)) return false;
    from_ = corner_->point;
    return true;
  }

  void drag(const Pointer& pointer) override {
    constexpr float kFarPixels = 40;
    corner_ = cornerNear(pointer, moving());
    if (corner_ &&
        glm::distance(toVec(*pixelIn(pointer.viewport, corner_->point)), pointer.pixel) > kFarPixels)
      corner_.reset();
    // With no vertex near, the selection follows the pointer at its own height.
    const std::optional<Vec3> to = corner_ ? corner_->point : hitPlane(pointer.ray(), from_, kWorldUp);
    if (!to) return;
    step_->replace([&]() -> Result<> {
      for (const NodeId node : nodes_) {
        if (auto moved = shiftNode(stage(), node, *to - from_); !moved) return moved;
      }
      return {};
    });
  }

  void draw(const Viewport& viewport, QPainter& painter) override {
    if (corner_ && hovering())
      paintGrip(painter, viewport, corner_->point, step_ ? colors::kGreen : colors::kAmber);
  }

  std::optional<Corner> corner_;
  Vec3 from_{0};
};

}  // namespace

std::shared_ptr<ViewTool> makeSurfaceTool(MainWindow& window) {
  return std::make_shared<SurfaceTool>(window, Tool::Surface);
}

std::shared_ptr<ViewTool> makeVertexTool(MainWindow& window) {
  return std::make_shared<VertexTool>(window, Tool::Vertex);
}

}  // namespace diorama::editor
