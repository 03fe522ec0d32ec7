#include "view/gizmo_drag.hpp"

#include <QChar>
#include <QPainter>
#include <QStringList>
#include <array>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <string>

#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

bool sameMotion(const Motion& a, const Motion& b) {
  return glm::distance(a.offset, b.offset) < 1e-5F && a.degrees == b.degrees && a.scale == b.scale;
}

/// Only the numbers that changed are rounded, so the others keep their spelling.
Value changedVector(const Value& written, Vec3 start, Vec3 next) {
  Value vector = tidy(next);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(next[axis] - start[axis]) > 1e-5F) continue;
    const Value& old = written[static_cast<std::size_t>(axis)];
    vector.editItems()[axis] = old.asFloat(kInfinity) == start[axis] ? old : Value(start[axis]);
  }
  return vector;
}

}  // namespace

std::vector<NodeId> gizmoTargets(const Stage& stage) {
  std::vector<NodeId> nodes = stage.topmost();
  std::erase_if(nodes, [&](NodeId node) { return stage.world().locked(node); });
  return nodes;
}

std::optional<Gizmo> gizmoFor(const Stage& stage, Tool tool, bool local, const View& view, Vec2 size) {
  const std::vector<NodeId> nodes = gizmoTargets(stage);
  if (nodes.empty() || tool == Tool::Select) return std::nullopt;
  Bounds origins;
  for (const NodeId node : nodes) origins.add(stage.world().worldMatrix(node).position());
  const Quat own = decompose(stage.world().worldMatrix(nodes.back())).rotation;
  return Gizmo(tool, origins.center(), local || tool == Tool::Scale ? own : Quat(1, 0, 0, 0), view, size);
}

GizmoDrag::GizmoDrag(Stage& stage, Gizmo gizmo, Handle handle, Vec2 from)
    : stage_(stage), gizmo_(std::move(gizmo)), handle_(handle), from_(from) {
  const World& world = stage.world();
  const std::vector<NodeId> nodes = gizmoTargets(stage);
  for (const NodeId node : nodes) {
    const NodeId parent = world.parent(node);
    if (const auto toParent = inverse(parent ? world.worldMatrix(parent) : Affine{})) {
      targets_.push_back({node, world.transform(node), world.worldMatrix(node).position(), *toParent});
    }
  }
  constexpr std::array kVerbs{"", "Move", "Rotate", "Scale"};
  stage.beginGesture(labelFor(world, kVerbs.at(static_cast<std::size_t>(gizmo_.tool())), nodes));
}

GizmoDrag::~GizmoDrag() {
  if (!finished_) stage_.endGesture(false);
}

void GizmoDrag::finish() {
  finished_ = true;
  stage_.endGesture(!sameMotion(motion_, {}));
}

void GizmoDrag::moveTo(Vec2 pixel, const Snap& snap) {
  const auto motion = gizmo_.drag(handle_, from_, pixel, snap, motion_);
  if (!motion || sameMotion(*motion, motion_)) return;
  motion_ = *motion;
  std::vector<Edit> edits;
  for (const Target& target : targets_) addEdits(target, edits);
  stage_.edit("Drag", edits);
}

void GizmoDrag::addEdits(const Target& target, std::vector<Edit>& edits) const {
  const World& world = stage_.world();
  const std::string address = world.address(target.node);
  const Transform& start = target.start;
  const float angle = glm::radians(motion_.degrees);

  // Several nodes turn and grow about the gizmo, as one thing would.
  Vec3 arm = target.worldStart - gizmo_.origin();
  const Vec3 before = arm;
  if (gizmo_.tool() == Tool::Rotate) arm = glm::angleAxis(angle, motion_.axis) * arm;
  if (handle_.kind == Handle::Kind::Centre) arm *= motion_.scale;
  const Vec3 position = start.position + target.worldToParent.direction(arm - before + motion_.offset);
  if (glm::distance(position, world.transform(target.node).position) > 1e-5F) {
    edits.push_back(Edit::set(address, "position",
                              changedVector(world.get(target.node, "position"), start.position, position)));
  }
  if (gizmo_.tool() == Tool::Rotate) {
    const Vec3 axis = glm::normalize(target.worldToParent.direction(motion_.axis));
    const Quat turn = glm::angleAxis(determinant(target.worldToParent) < 0 ? -angle : angle, axis);
    edits.push_back(rotationEdit(world, target.node, glm::normalize(turn * start.rotation)));
  }
  if (gizmo_.tool() == Tool::Scale) {
    const Value scale =
        changedVector(world.get(target.node, "scale"), start.scale, start.scale * motion_.scale);
    const Value::Array& axes = scale.items();
    edits.push_back(Edit::set(address, "scale", axes[0] == axes[1] && axes[1] == axes[2] ? axes[0] : scale));
  }
}

QString GizmoDrag::readout() const {
  if (gizmo_.tool() == Tool::Rotate) return QString::number(motion_.degrees, 'f', 1) + "°";
  if (gizmo_.tool() == Tool::Scale) return "× " + QString::number(motion_.scale[handle_.axis], 'f', 2);
  QStringList parts;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(motion_.offset[axis]) < 0.005F) continue;
    parts << QString("%1 %2").arg(QChar("XYZ"[axis])).arg(motion_.offset[axis], 0, 'f', 2);
  }
  return parts.isEmpty() ? "0 m" : parts.join("   ") + " m";
}

}  // namespace diorama::editor
