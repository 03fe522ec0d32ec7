// Sizing a collider by a handle on each of its six sides.
#include <algorithm>
#include <cmath>
#include <diorama/physics.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/theme.hpp"
#include "building/drag_tools.hpp"
#include "building/placing.hpp"
#include "building/pointer_tool.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"
#include "view/snapping.hpp"
#include "view/surfaces.hpp"

namespace diorama::editor {
namespace {

using ColliderShape = Collider::Shape;

constexpr float kThinnestCollider = 0.01F;
constexpr int kColliderSides = 6;

/// A collider as a simple shape with all its sizes, in its node's space.
struct SizedCollider {
  ColliderShape shape = ColliderShape::Box;
  Vec3 centre{0};
  Vec3 size{1};

  /// Sides 0 and 1 are the least and the greatest X, and so on.
  Vec3 middleOf(int side) const {
    Vec3 point = centre;
    point[side / 2] += size[side / 2] * (side % 2 == 0 ? -0.5F : 0.5F);
    return point;
  }
};

/// The simple shape that a collider has. For one that follows its meshes, it is a box.
ColliderShape simpleShapeOf(const Collider& collider, std::string_view drawn) {
  if (collider.shape == ColliderShape::Hull || collider.shape == ColliderShape::Mesh)
    return ColliderShape::Box;
  if (collider.shape != ColliderShape::Auto) return collider.shape;
  if (collider.size != Vec3(0)) return ColliderShape::Box;
  if (drawn == "cylinder") return ColliderShape::Cylinder;
  if (drawn == "capsule" || collider.height > 0) return ColliderShape::Capsule;
  return drawn == "sphere" || collider.radius > 0 ? ColliderShape::Sphere : ColliderShape::Box;
}

/// Around the meshes that a collider is fitted to, in its node's space.
Bounds fittedBox(const World& world, NodeId node, const Collider& collider, bool ownMeshOnly) {
  Bounds box;
  if (!collider.model.path.empty()) {
    for (const ModelMesh& part : world.modelMeshes(collider.model.path).value_or(std::vector<ModelMesh>{}))
      box.add(part.matrix * part.mesh->bounds);
    return box;
  }
  const Vicinity here = Vicinity::around(world, node);
  const Affine toNode = inverse(here.matrix(node)).value_or(Affine{});
  for (std::vector<NodeId> open{node}; !open.empty();) {
    const NodeId next = open.back();
    open.pop_back();
    if (const auto drawn = world.mesh(next))
      box.add(toNode * here.matrix(next) * toAffine(Transform{.scale = drawn->scale}) * drawn->mesh->bounds);
    if (ownMeshOnly) break;
    for (const NodeId child : world.children(next)) {
      if (world.active(child) && !world.get<Collider>(child) && !world.get<Body>(child) &&
          !world.get<Character>(child))
        open.push_back(child);
    }
  }
  return box;
}

std::optional<SizedCollider> sizedColliderOf(const World& world, NodeId node) {
  const Collider* collider = world.get<Collider>(node);
  if (!collider || lockOver(world, node)) return std::nullopt;
  const std::string_view drawn = world.mesh(node).value_or(NodeMesh{}).shape;
  const ColliderShape shape = simpleShapeOf(*collider, drawn);
  const float across = 2 * collider->radius;
  const Vec3 given = shape == ColliderShape::Box      ? collider->size
                     : shape == ColliderShape::Sphere ? Vec3(across)
                                                      : Vec3(across, collider->height, across);
  const glm::bvec3 isGiven = glm::greaterThan(given, Vec3(0));
  Bounds box = glm::all(isGiven) ? Bounds{} : fittedBox(world, node, *collider, !drawn.empty());
  if (box.empty()) box = {Vec3(-0.5F), Vec3(0.5F)};
  Vec3 fit = box.size();
  if (shape != ColliderShape::Box) fit.x = fit.z = std::max(fit.x, fit.z);
  if (shape == ColliderShape::Sphere) fit = Vec3(std::max(fit.x, fit.y));
  Vec3 size = glm::max(glm::mix(fit, given, isGiven), kThinnestCollider);
  if (shape == ColliderShape::Capsule) size.y = std::max(size.y, size.x);
  return SizedCollider{shape, box.center() + collider->offset, size};
}

/// With one side moved outwards. The far side stays, unless `both` is set or the side is a round one.
SizedCollider grown(SizedCollider collider, int side, float amount, bool both, float step) {
  const int axis = side / 2;
  const bool round =
      collider.shape == ColliderShape::Sphere || (collider.shape != ColliderShape::Box && axis != 1);
  const float least =
      collider.shape == ColliderShape::Capsule && !round ? collider.size.x : kThinnestCollider;
  const float before = collider.size[axis];
  const float after = std::max(snapTo(before + amount * (both || round ? 2.F : 1.F), step), least);
  collider.size[axis] = after;
  if (round) collider.size.x = collider.size.z = after;
  if (collider.shape == ColliderShape::Sphere) collider.size.y = after;
  if (!both && !round) collider.centre[axis] += (after - before) * (side % 2 == 0 ? -0.5F : 0.5F);
  return collider;
}

Result<> writeCollider(Stage& stage, NodeId node, const SizedCollider& collider) {
  const World& world = stage.world();
  const ColliderShape shape = collider.shape;
  const Value halves = tidy(collider.size / 2.F);
  const Value size = tidy(collider.size);
  Value::Object fields{{"shape", shape == ColliderShape::Box       ? "box"
                                 : shape == ColliderShape::Sphere  ? "sphere"
                                 : shape == ColliderShape::Capsule ? "capsule"
                                                                   : "cylinder"}};
  fields.push_back(shape == ColliderShape::Box ? Value::Member("size", size)
                                               : Value::Member("radius", halves.items()[0]));
  if (shape == ColliderShape::Capsule || shape == ColliderShape::Cylinder)
    fields.emplace_back("height", size.items()[1]);
  fields.emplace_back("offset", tidy(collider.centre, 4));
  for (const auto& [name, value] : fields) {
    const std::string field = "components.Collider." + name;
    if (world.get(node, field).text() == value.text()) continue;
    if (auto done = editKeepingFormulas(stage, node, Edit::set(world.address(node), field, value)); !done)
      return done;
  }
  return {};
}

class ColliderTool : public PointerTool {
 public:
  using PointerTool::PointerTool;

 private:
  QString help() const override {
    return selected() ? "Drag a dot to size the collider. Shift moves both sides."
                      : "Select an unlocked node that has a Collider.";
  }

  std::optional<SizedCollider> selected() const {
    return sizedColliderOf(stage().world(), stage().primary());
  }
  Affine matrix() const { return here().matrix(stage().primary()); }

  /// Where the pointer is along the held side's axis, in the node's units; nothing if that is seen end on.
  std::optional<float> along(const Pointer& pointer) const {
    const Vec3 axis = matrix().axis(*side_ / 2) * (*side_ % 2 == 0 ? -1.F : 1.F);
    const Ray ray = pointer.ray();
    const Vec3 sight = glm::normalize(ray.direction);
    const Vec3 across = axis - sight * glm::dot(axis, sight);
    if (glm::length(across) <= 0.05F * glm::length(axis)) return std::nullopt;
    return glm::dot(ray.origin - matrix().point(start_.centre), across) / glm::dot(across, across);
  }

  void hover(const Pointer& pointer) override {
    side_.reset();
    const auto collider = selected();
    float nearest = kInfinity;
    for (int side = 0; collider && side < kColliderSides; ++side) {
      const Vec3 grip = matrix().point(collider->middleOf(side));
      const float distance = glm::distance(grip, pointer.ray().origin);
      if (distance >= nearest || !isWithinReach(pointer, grip)) continue;
      nearest = distance;
      side_ = side;
    }
  }

  bool press(const Pointer& pointer) override {
    if (!side_) return false;
    start_ = *selected();
    const std::optional<float> from = along(pointer);
    if (!from) return false;
    from_ = *from;
    step_.emplace(stage(), "Size the collider of " + stage().world().address(stage().primary()));
    return true;
  }

  void drag(const Pointer& pointer) override {
    const std::optional<float> to = along(pointer);
    if (!to) return;
    const float step = pointer.snapStep() / glm::length(matrix().axis(*side_ / 2));
    const SizedCollider next = grown(start_, *side_, *to - from_, pointer.shift(), step);
    step_->replace([&] {
      return next.size == start_.size ? Result<>() : writeCollider(stage(), stage().primary(), next);
    });
  }

  void release(bool keep) override {
    step_->finish(keep);
    step_.reset();
  }

  void draw(const Viewport& viewport, QPainter& painter) override {
    const auto collider = selected();
    for (int side = 0; collider && side < kColliderSides; ++side) {
      paintGrip(painter, viewport, matrix().point(collider->middleOf(side)),
                side == side_ ? colors::kText : colors::kAxes.at(side / 2));
    }
  }

  /// The side that is under the pointer, or is being dragged.
  std::optional<int> side_;
  SizedCollider start_;
  float from_ = 0;
  std::optional<OpenStep> step_;
};

}  // namespace

std::shared_ptr<ViewTool> makeColliderTool(MainWindow& window) {
  return std::make_shared<ColliderTool>(window, Tool::Collider);
}

}  // namespace diorama::editor
