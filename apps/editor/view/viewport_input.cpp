// What the pointer and the keys do in the viewport.
#include <QFocusEvent>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QLabel>
#include <QMouseEvent>
#include <QObject>
#include <QWheelEvent>
#include <QWidget>
#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "stage/locks.hpp"
#include "view/cell_boxes.hpp"
#include "view/compass.hpp"
#include "view/key_names.hpp"
#include "view/viewport.hpp"

namespace diorama::editor {
namespace {

constexpr float kClickPixels = 4;

/// By the key's position, so that the keys lie alike in every layout.
Vec3 flyDirection(const std::string& key) {
  if (key == "KeyW") return {0, 0, -1};
  if (key == "KeyS") return {0, 0, 1};
  if (key == "KeyA") return {-1, 0, 0};
  if (key == "KeyD") return {1, 0, 0};
  if (key == "KeyQ") return {0, -1, 0};
  if (key == "KeyE") return {0, 1, 0};
  return Vec3(0);
}

bool addsToSelection(Qt::KeyboardModifiers modifiers) {
  return modifiers.testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier);
}

/// The instances of prefabs and models that a node is a part of, outermost first.
std::vector<NodeId> instancesAround(const World& world, NodeId node) {
  std::vector<NodeId> levels;
  for (NodeId above = world.parent(node); node.part != 0 && above; above = world.parent(above)) {
    const Source source = world.source(above);
    if (above.part != 0 && above.instance() == node.instance() &&
        (source == Source::Prefab || source == Source::Model))
      levels.push_back(above);
  }
  if (node.part != 0) levels.push_back(node.instance());
  std::ranges::reverse(levels);
  return levels;
}

}  // namespace

Viewport::Gesture Viewport::gestureFor(const QMouseEvent& event) const {
  if (event.button() == Qt::RightButton) return Gesture::Fly;
  if (event.button() == Qt::MiddleButton || event.modifiers().testFlag(Qt::AltModifier)) {
    return event.modifiers().testFlag(Qt::ShiftModifier) ? Gesture::Pan : Gesture::Orbit;
  }
  if (event.button() != Qt::LeftButton) return Gesture::None;
  return hot_ ? Gesture::Gizmo : Gesture::Select;
}

void Viewport::mousePressEvent(QMouseEvent* event) {
  if (gesture_ == Gesture::Gizmo && event->button() == Qt::RightButton) return cancelGesture();
  if (gesture_ != Gesture::None) return;
  pressed_ = pointer_ = toVec(event->position());
  const auto knob = compassKnobAt(pressed_, view(), viewSize());
  if (knob && event->button() == Qt::LeftButton) return lookFrom(*knob);
  hover(pressed_);
  gesture_ = gestureFor(*event);
  button_ = event->button();
  dragged_ = false;
}

void Viewport::mouseDoubleClickEvent(QMouseEvent* event) {
  const NodeId node = nodeUnder(toVec(event->position()));
  if (event->button() != Qt::LeftButton || event->modifiers() != Qt::NoModifier || !node) {
    return mousePressEvent(event);
  }
  // One step further in than a click.
  const World& world = stage().world();
  const std::vector<NodeId> levels = instancesAround(world, node);
  const auto next = std::ranges::find_if(
      levels, [&](NodeId level) { return level.part != 0 && !world.contains(level, stage().primary()); });
  stage().select({next != levels.end() ? *next : node});
}

void Viewport::mouseMoveEvent(QMouseEvent* event) {
  const Vec2 pixel = toVec(event->position());
  if (gesture_ == Gesture::None) return hover(pixel);
  dragged_ = dragged_ || glm::distance(pixel, pressed_) > kClickPixels;
  if (!dragged_) return;
  const Vec2 moved = pixel - std::exchange(pointer_, pixel);
  if (gesture_ == Gesture::Orbit) steer().orbit(moved);
  if (gesture_ == Gesture::Pan) steer().pan(moved, viewSize().y);
  if (gesture_ == Gesture::Fly) steer().look(moved);
  if (gesture_ == Gesture::Gizmo) {
    const auto shown = gizmo();
    if (!shown || !hot_) return cancelGesture();
    if (!drag_) drag_ = std::make_unique<GizmoDrag>(stage(), *shown, *hot_, pressed_);
    drag_->moveTo(pixel, snapFor(event->modifiers()));
  }
  overlay_->update();
}

void Viewport::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() != button_) return;
  const Gesture ended = gesture_;
  if (drag_) drag_->finish();
  cancelGesture();
  if (ended == Gesture::Select && dragged_) boxSelect(event->modifiers());
  if (ended == Gesture::None || dragged_) return;
  if (button_ == Qt::LeftButton && ended != Gesture::Gizmo) clickSelect(pressed_, event->modifiers());
  if (button_ == Qt::RightButton) {
    const NodeId node = selectionFor(nodeUnder(pressed_), false);
    if (node && !stage().isSelected(node)) stage().select({node});
    menuWanted(event->position().toPoint());
  }
}

void Viewport::cancelGesture() {
  gesture_ = Gesture::None;
  drag_.reset();
  flyKeys_.clear();
  overlay_->update();
}

void Viewport::hover(Vec2 pixel) {
  const auto shown = gizmo();
  const auto handle = shown ? shown->handleAt(pixel) : std::nullopt;
  if (std::exchange(hot_, handle) != handle) overlay_->update();
}

void Viewport::wheelEvent(QWheelEvent* event) {
  const float notches = static_cast<float>(event->angleDelta().y()) / 120;
  if (gesture_ == Gesture::Fly) flySpeed_ = std::clamp(flySpeed_ * std::pow(1.25F, notches), 0.02F, 50.F);
  if (gesture_ != Gesture::None) return;
  Orbit& camera = steer();
  const Vicinity here = stage().vicinity();
  const Ray ray = nearbyView().ray(toVec(event->position()), viewSize());
  const auto hit = here.pick(ray, inSight());
  const Vec3 pivot = camera.pivot() - here.origin;
  const Vec3 ahead = hitPlane(ray, pivot, view().rotation * Vec3(0, 0, 1)).value_or(pivot);
  camera.zoom(std::pow(0.85F, notches), here.inWorld(hit ? hit->point : ahead));
}

void Viewport::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) {
    cancelGesture();
    return stage().awaitPick(nullptr);
  }
  if (gesture_ != Gesture::Fly || flyDirection(keyPosition(*event)) == Vec3(0)) return event->ignore();
  if (flyKeys_.empty()) flyClock_.start();
  flyKeys_.insert(keyPosition(*event));
  dragged_ = true;
  nextFlyStep_.start();
}

void Viewport::keyReleaseEvent(QKeyEvent* event) {
  if (!event->isAutoRepeat()) flyKeys_.erase(keyPosition(*event));
}

void Viewport::focusOutEvent(QFocusEvent*) { cancelGesture(); }

void Viewport::flyStep() {
  if (flyKeys_.empty()) return;
  Vec3 direction(0);
  for (const std::string& key : flyKeys_) direction += flyDirection(key);
  const float seconds = std::min(static_cast<float>(flyClock_.restart()) / 1000, 0.25F);
  const float haste = QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier) ? 3 : 1;
  steer().fly(direction * seconds * flySpeed_ * haste * std::max(orbit().distance() * 0.6F, 1.F));
  nextFlyStep_.start();
}

PickOptions Viewport::inSight() const {
  if (stage().display.hidden.empty()) return {};
  return {.filter = [this](NodeId node) { return !stage().display.hides(stage().world(), node); }};
}

PickOptions Viewport::selectable() const {
  const auto mayBeTaken = [this](NodeId node) {
    const World& world = stage().world();
    return !stage().display.hides(world, node) && (stage().picking() || !lockOver(world, node));
  };
  return {.filter = mayBeTaken, .markers = showsHelpers() && settings_.markers && !settings_.throughCamera};
}

NodeId Viewport::nodeUnder(Vec2 pixel) const {
  const auto hit = stage().vicinity().pick(nearbyView().ray(pixel, viewSize()), selectable());
  const NodeId cell = cellUnder(stage(), view(), viewSize(), pixel,
                                hit ? std::optional(hit->distance) : std::nullopt, selectable());
  return stage().hostOf(cell || !hit ? cell : hit->node);
}

NodeId Viewport::selectionFor(NodeId hit, bool exact) const {
  if (exact) return hit;
  const World& world = stage().world();
  const NodeId primary = stage().primary();
  if (primary.part == 0 || primary.instance() != hit.instance()) return hit.instance();
  for (const NodeId level : instancesAround(world, hit)) {
    if (level.part != 0 && (level == primary || !world.contains(level, primary))) return level;
  }
  return hit;
}

void Viewport::clickSelect(Vec2 pixel, Qt::KeyboardModifiers modifiers) {
  const NodeId node = selectionFor(nodeUnder(pixel), modifiers.testFlag(Qt::AltModifier));
  if (stage().deliverPick(node)) return;
  if (addsToSelection(modifiers)) {
    stage().toggle(node);
  } else {
    stage().select({node});
  }
}

void Viewport::boxSelect(Qt::KeyboardModifiers modifiers) {
  std::vector<NodeId> nodes = addsToSelection(modifiers) ? stage().selection() : std::vector<NodeId>();
  NodeId last;
  for (const NodeId hit : stage().world().pickBox(view(), pressed_, pointer_, viewSize(), selectable())) {
    if (hit.instance() == std::exchange(last, hit.instance())) continue;
    nodes.push_back(stage().hostOf(hit.instance()).instance());
  }
  for (const NodeId cell : cellsBetween(stage(), view(), viewSize(), pressed_, pointer_, selectable()))
    nodes.push_back(cell.instance());
  stage().select(nodes);
}

Snap Viewport::snapFor(Qt::KeyboardModifiers modifiers) const {
  return settings_.snapping != modifiers.testFlag(Qt::ControlModifier) ? settings_.steps : Snap{};
}

}  // namespace diorama::editor
