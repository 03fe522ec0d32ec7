#include "view/gizmo_drag.hpp"

#include <QChar>
#include <QPainter>
#include <QStringList>
#include <array>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <string>

#include "stage/computed_fields.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"
#include "view/snapping.hpp"

namespace diorama::editor {
namespace {

bool sameMotion(const Motion& a, const Motion& b) {
  return glm::distance(a.offset, b.offset) < 1e-5F && a.degrees == b.degrees && a.scale == b.scale;
}

}  // namespace

std::vector<NodeId> gizmoTargets(const Stage& stage) {
  std::vector<NodeId> nodes = stage.topmost();
  std::erase_if(nodes, [&](NodeId node) { return static_cast<bool>(lockOver(stage.world(), node)); });
  return nodes;
}

std::optional<Gizmo> gizmoFor(const Stage& stage, Tool tool, bool local, const View& view, Vec2 size) {
  const std::vector<NodeId> nodes = gizmoTargets(stage);
  if (nodes.empty() || tool == Tool::Select || tool > Tool::Scale) return std::nullopt;
  const Vicinity here = Vicinity::around(stage.world(), nodes.back());
  Bounds origins;
  for (const NodeId node : nodes) origins.add(here.position(node));
  const Quat own = decompose(stage.world().worldMatrix(nodes.back())).rotation;
  return Gizmo(tool, origins.center(), local || tool == Tool::Scale ? own : Quat(1, 0, 0, 0),
               view.from(here.origin), size);
}

GizmoDrag::GizmoDrag(Stage& stage, Gizmo gizmo, Handle handle, Vec2 from)
    : stage_(stage),
      here_(Vicinity::around(stage.world(), gizmoTargets(stage).back())),
      gizmo_(std::move(gizmo)),
      handle_(handle),
      from_(from) {
  const World& world = stage.world();
  const std::vector<NodeId> nodes = gizmoTargets(stage);
  for (const NodeId node : nodes) {
    const NodeId parent = world.parent(node);
    if (const auto toParent = inverse(parent ? world.worldMatrix(parent) : Affine{})) {
      const LocalPlace shown = LocalPlace::of(world, node);
      worldStarts_.push_back(here_.position(node));
      dropPlayTransform(stage, node);
      targets_.push_back({node, LocalPlace::of(world, node), shown, *toParent});
      showPlayTransform(stage, node, shown);
    }
  }
  constexpr std::array kVerbs{"", "Move", "Rotate", "Scale"};
  stage.beginGesture(labelFor(world, kVerbs.at(static_cast<std::size_t>(gizmo_.tool())), nodes));
}

GizmoDrag::~GizmoDrag() {
  if (finished_) return;
  for (const Target& target : targets_) dropPlayTransform(stage_, target.node);
  stage_.endGesture(false);
  for (const Target& target : targets_) showPlayTransform(stage_, target.node, target.shownStart);
  stage_.sync();
}

void GizmoDrag::finish() {
  finished_ = !sameMotion(motion_, {});
  if (finished_) stage_.endGesture(true);
}

void GizmoDrag::moveTo(Vec2 pixel, const Snap& snap) {
  const auto motion = gizmo_.drag(handle_, from_, pixel, snap,
                                  gridAnchor(fromGrid(worldStarts_, snap), snap.metres), motion_);
  if (!motion || sameMotion(*motion, motion_)) return;
  motion_ = *motion;
  const std::vector<Vec3> positions = sweptPositions(snap);
  stage_.change("Drag", [&]() -> Result<> {
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const Target& target = targets_[i];
      const Vec3 offset = positions[i] - worldStarts_[i] + motion_.offset;
      // The file gets the motion alone, and what play did is then laid over the result again.
      dropPlayTransform(stage_, target.node);
      Result<> written = write(target, offset, snap.metres > 0);
      showPlayTransform(stage_, target.node, moved(target, target.shownStart, written ? offset : Vec3(0)));
      if (!written) return written;
    }
    return {};
  });
}

std::vector<Vec3> GizmoDrag::sweptPositions(const Snap& snap) const {
  // Several nodes turn and grow about the gizmo, as one thing would.
  const Quat turn = glm::angleAxis(glm::radians(motion_.degrees), motion_.axis);
  const Vec3 growth = handle_.kind == Handle::Kind::Centre ? motion_.scale : Vec3(1);
  std::vector<Vec3> positions = worldStarts_;
  for (Vec3& position : positions) {
    const Vec3 arm = position - gizmo_.origin();
    position += turn * arm * growth - arm;
  }
  const Vec3 shift = shiftOntoGrid(fromGrid(worldStarts_, snap), fromGrid(positions, snap), snap.metres);
  for (Vec3& position : positions) position += shift;
  return positions;
}

std::vector<Vec3> GizmoDrag::fromGrid(std::vector<Vec3> points, const Snap& snap) const {
  const Vec3 offset = here_.gridOffset(snap.metres);
  for (Vec3& point : points) point += offset;
  return points;
}

LocalPlace GizmoDrag::moved(const Target& target, const LocalPlace& start, Vec3 offset) const {
  const float angle = glm::radians(motion_.degrees);
  const Vec3 axis = glm::normalize(target.worldToParent.direction(motion_.axis));
  const Quat turn = glm::angleAxis(determinant(target.worldToParent) < 0 ? -angle : angle, axis);
  return {start.position + DVec3(target.worldToParent.direction(offset)),
          glm::normalize(turn * start.rotation), start.scale * motion_.scale};
}

Result<> GizmoDrag::write(const Target& target, Vec3 offset, bool snapped) const {
  const World& world = stage_.world();
  const NodeId node = target.node;
  const std::string address = world.address(node);
  const LocalPlace next = moved(target, target.start, offset);
  std::vector<Edit> edits;
  if (glm::distance(next.position, world.exactPosition(node)) > 1e-5) {
    const int decimals = decimalsFor(next.position, world.worldMatrix(world.parent(node)), snapped);
    edits.push_back(Edit::set(
        address, "position",
        changedVector(world.get(node, "position"), target.start.position, next.position, decimals)));
  }
  if (gizmo_.tool() == Tool::Rotate) edits.push_back(rotationEdit(world, node, next.rotation));
  if (gizmo_.tool() == Tool::Scale) {
    const Value scale = changedVector(world.get(node, "scale"), target.start.scale, next.scale);
    const Value::Array& axes = scale.items();
    edits.push_back(Edit::set(address, "scale", axes[0] == axes[1] && axes[1] == axes[2] ? axes[0] : scale));
  }
  for (const Edit& edit : edits) {
    const auto edited = keepingFormulas(stage_, node, edit).and_then([&](const Edit& kept) {
      return stage_.scene().edit(kept);
    });
    if (!edited) return fail(edited.error());
  }
  return {};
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
