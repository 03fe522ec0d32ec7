#include "building/placing.hpp"

#include <QString>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "stage/computed_fields.hpp"
#include "stage/node_edits.hpp"
#include "view/gizmo_drag.hpp"

namespace diorama::editor {

Result<> editKeepingFormulas(Stage& stage, NodeId node, const Edit& edit) {
  return keepingFormulas(stage, node, edit)
      .and_then([&](const Edit& kept) { return stage.apply(kept); })
      .map([](const Edited&) {});
}

Result<> shiftNode(Stage& stage, NodeId node, Vec3 offset, std::optional<Quat> turn) {
  constexpr float kLeastMetres = 2e-4F;
  constexpr float kLeastSine = 1e-4F;
  const World& world = stage.world();
  const Affine parentToWorld = world.worldMatrix(world.parent(node));
  const auto toParent = inverse(parentToWorld);
  if (!toParent) return fail("bad-edit", world.address(node) + " cannot move, since a parent's scale is 0.");
  const Transform start = world.transform(node);
  if (glm::length(offset) > kLeastMetres) {
    const DVec3 from = world.exactPosition(node);
    const DVec3 next = from + DVec3(toParent->direction(offset));
    const Value position =
        changedVector(world.get(node, "position"), from, next, decimalsFor(next, parentToWorld, false));
    if (position != Value::position(from)) {
      auto moved = editKeepingFormulas(stage, node, Edit::set(world.address(node), "position", position));
      if (!moved) return moved;
    }
  }
  const Vec3 axis = turn ? Vec3(turn->x, turn->y, turn->z) : Vec3(0);
  if (glm::length(axis) < kLeastSine) return {};
  const float angle = 2 * std::atan2(glm::length(axis), turn->w);
  const Quat local =
      glm::angleAxis(determinant(*toParent) < 0 ? -angle : angle, glm::normalize(toParent->direction(axis)));
  return editKeepingFormulas(stage, node, rotationEdit(world, node, glm::normalize(local * start.rotation)));
}

std::vector<NodeId> movableSelection(Stage& stage) {
  std::vector<NodeId> nodes = gizmoTargets(stage);
  if (nodes.size() < stage.topmost().size()) stage.notice("Locked nodes stay where they are.");
  return nodes;
}

OpenStep::OpenStep(Stage& stage, std::string label) : stage_(stage), label_(std::move(label)) {
  stage_.beginGesture(label_);
}

OpenStep::~OpenStep() { finish(false); }

bool OpenStep::add(const std::function<Result<>()>& body) { return stage_.change(label_, body); }

bool OpenStep::replace(const std::function<Result<>()>& body) {
  stage_.workspace().cancel();
  stage_.beginGesture(label_);
  return add(body);
}

void OpenStep::finish(bool keep) {
  if (std::exchange(open_, false)) stage_.endGesture(keep);
}

}  // namespace diorama::editor
