#include "view/gizmo.hpp"

#include <QColor>
#include <QPainter>
#include <QPen>
#include <QRectF>
#include <QSizeF>
#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <ranges>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "view/orbit.hpp"
#include "view/snapping.hpp"

namespace diorama::editor {
namespace {

constexpr float kArrowPixels = 88;
constexpr float kReachPixels = 8;
constexpr float kRingRadius = 0.85F;
/// The cosine under which a plane counts as seen edge on.
constexpr float kEdgeOn = 0.2F;

float distanceToLine(const QPolygonF& line, Vec2 pixel) {
  float nearest = kInfinity;
  for (qsizetype i = 1; i < line.size(); ++i) {
    const Vec2 start = toVec(line[i - 1]);
    const Vec2 along = toVec(line[i]) - start;
    const float share = glm::dot(pixel - start, along) / std::max(glm::dot(along, along), 1e-6F);
    nearest = std::min(nearest, glm::distance(pixel, start + along * std::clamp(share, 0.F, 1.F)));
  }
  return nearest;
}

Vec3 anyAcross(Vec3 normal) {
  return glm::normalize(glm::cross(normal, std::abs(normal.y) < 0.9F ? Vec3(0, 1, 0) : Vec3(1, 0, 0)));
}

QColor handleColor(Handle handle, bool hot) {
  if (hot) return {0xff, 0xe0, 0x5c};
  return handle.kind == Handle::Kind::Centre ? colors::kText : colors::kAxes.at(handle.axis);
}

QColor faded(QColor color, int alpha) {
  color.setAlpha(alpha);
  return color;
}

}  // namespace

Gizmo::Gizmo(Tool tool, Vec3 origin, Quat orientation, const View& view, Vec2 size)
    : tool_(tool),
      origin_(origin),
      axes_{orientation * Vec3(1, 0, 0), orientation * Vec3(0, 1, 0), orientation * Vec3(0, 0, 1)},
      alongWorld_(std::abs(orientation.w) > 0.999999F),
      view_(view),
      size_(size),
      toEye_(view.rotation * Vec3(0, 0, 1)),
      length_(kArrowPixels * metresPerPixel(view, origin, size.y)) {
  if (tool == Tool::Select || !(length_ > 0) || !view.project(origin, size)) return;
  if (view.camera.ortho == 0) toEye_ = glm::normalize(view.position - origin);
  if (tool == Tool::Rotate) {
    addRings();
    return;
  }
  shapes_.push_back({{Handle::Kind::Centre}, arc(toEye_, anyAcross(toEye_), 0.075F, 360), true});
  if (tool == Tool::Move) addPlanes();
  addArrows();
}

QPointF Gizmo::project(Vec3 point) const {
  return toPoint(view_.project(point, size_).value_or(size_ / 2.F));
}

Vec3 Gizmo::normalOf(Handle handle) const {
  return handle.kind == Handle::Kind::Centre ? toEye_ : axes_.at(handle.axis);
}

QPolygonF Gizmo::arc(Vec3 normal, Vec3 start, float radius, float degrees) const {
  const int steps = std::max(1, static_cast<int>(std::abs(degrees) / 5));
  QPolygonF points;
  for (int i = 0; i <= steps; ++i) {
    const float angle = glm::radians(degrees) * static_cast<float>(i) / static_cast<float>(steps);
    points << project(origin_ + glm::angleAxis(angle, normal) * start * radius * length_);
  }
  return points;
}

void Gizmo::addArrows() {
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(glm::dot(axes_[axis], toEye_)) > 0.985F) continue;
    const Vec3 arrow = axes_[axis] * length_;
    shapes_.push_back({{Handle::Kind::Axis, axis},
                       QPolygonF({project(origin_ + arrow * 0.16F), project(origin_ + arrow)})});
  }
}

void Gizmo::addPlanes() {
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(glm::dot(axes_[axis], toEye_)) < kEdgeOn) continue;
    const Vec3 u = axes_[(axis + 1) % 3] * length_;
    const Vec3 v = axes_[(axis + 2) % 3] * length_;
    const auto at = [&](float a, float b) { return project(origin_ + u * a + v * b); };
    constexpr float kIn = 0.24F;
    constexpr float kOut = 0.54F;
    shapes_.push_back({{Handle::Kind::Plane, axis},
                       QPolygonF({at(kIn, kIn), at(kOut, kIn), at(kOut, kOut), at(kIn, kOut), at(kIn, kIn)}),
                       true});
  }
}

void Gizmo::addRings() {
  for (int axis = 0; axis < 3; ++axis) {
    // Only the half that faces the eye, unless the ring is seen full on.
    const Vec3 normal = axes_[axis];
    const Vec3 side = glm::cross(toEye_, normal);
    const bool whole = glm::length(side) < 0.25F;
    shapes_.push_back(
        {{Handle::Kind::Axis, axis},
         arc(normal, whole ? anyAcross(normal) : glm::normalize(side), kRingRadius, whole ? 360 : 180)});
  }
  shapes_.push_back({{Handle::Kind::Centre}, arc(toEye_, anyAcross(toEye_), 1.02F, 360)});
}

std::optional<Handle> Gizmo::handleAt(Vec2 pixel) const {
  std::optional<Handle> found;
  float nearest = kReachPixels;
  for (const Shape& shape : shapes_) {
    if (shape.solid && shape.points.containsPoint(toPoint(pixel), Qt::OddEvenFill)) return shape.handle;
    if (const float distance = distanceToLine(shape.points, pixel); distance < nearest) {
      nearest = distance;
      found = shape.handle;
    }
  }
  return found;
}

std::optional<Vec2> Gizmo::grip(Handle handle) const {
  for (const Shape& shape : shapes_) {
    if (shape.handle != handle) continue;
    return toVec(shape.solid ? shape.points.boundingRect().center() : shape.points[shape.points.size() / 2]);
  }
  return std::nullopt;
}

std::optional<Motion> Gizmo::drag(Handle handle, Vec2 from, Vec2 to, const Snap& snap, Vec3 anchor,
                                  const Motion& last) const {
  if (tool_ == Tool::Move) return move(handle, from, to, snap.metres, anchor);
  if (tool_ == Tool::Rotate) return rotate(handle, from, to, snap.degrees, last.degrees);
  return scale(handle, from, to, snap.factor);
}

std::optional<Vec3> Gizmo::onHandle(Handle handle, Vec2 pixel) const {
  const Ray ray = view_.ray(pixel, size_);
  const Vec3 axis = normalOf(handle);
  if (handle.kind != Handle::Kind::Axis) return hitPlane(ray, origin_, axis);
  // Of the planes that hold the axis, the one that faces the eye.
  const auto point = hitPlane(ray, origin_, glm::normalize(toEye_ - axis * glm::dot(toEye_, axis)));
  return point ? std::optional(origin_ + axis * glm::dot(*point - origin_, axis)) : std::nullopt;
}

std::optional<Motion> Gizmo::move(Handle handle, Vec2 from, Vec2 to, float step, Vec3 anchor) const {
  const auto start = onHandle(handle, from);
  const auto end = onHandle(handle, to);
  if (!start || !end) return std::nullopt;
  Motion motion;
  for (int axis = 0; axis < 3; ++axis) {
    if (handle.kind == (axis == handle.axis ? Handle::Kind::Plane : Handle::Kind::Axis)) continue;
    // Along the world's axes the anchor lands on the grid; along a node's own it moves by whole steps.
    const float base = alongWorld_ ? anchor[axis] : 0;
    motion.offset += axes_[axis] * (snapTo(base + glm::dot(*end - *start, axes_[axis]), step) - base);
  }
  return motion;
}

Motion Gizmo::rotate(Handle handle, Vec2 from, Vec2 to, float step, float last) const {
  const Vec3 normal = normalOf(handle);
  const auto start = hitPlane(view_.ray(from, size_), origin_, normal);
  const auto end = hitPlane(view_.ray(to, size_), origin_, normal);
  float degrees = last;
  if (std::abs(glm::dot(normal, toEye_)) < kEdgeOn) {
    // Edge on, the ring rolls under the pointer.
    const Vec2 along = toVec(project(origin_ + glm::cross(normal, toEye_) * length_) - project(origin_));
    degrees = glm::degrees(glm::dot(to - from, along) / (glm::dot(along, along) * kRingRadius));
  } else if (start && end) {
    const Vec3 a = *start - origin_;
    const Vec3 b = *end - origin_;
    degrees = glm::degrees(std::atan2(glm::dot(glm::cross(a, b), normal), glm::dot(a, b)));
    degrees += 360 * std::round((last - degrees) / 360);
  }
  return {.axis = normal, .degrees = snapTo(degrees, step)};
}

Motion Gizmo::scale(Handle handle, Vec2 from, Vec2 to, float step) const {
  const bool uniform = handle.kind == Handle::Kind::Centre;
  const Vec2 along = uniform ? Vec2(kArrowPixels, -kArrowPixels) * 0.7F
                             : toVec(project(origin_ + normalOf(handle) * length_) - project(origin_));
  const float factor =
      std::max(snapTo(1 + glm::dot(to - from, along) / glm::dot(along, along), step), std::max(step, 0.01F));
  Motion motion{.scale = Vec3(uniform ? factor : 1)};
  motion.scale[handle.axis] = factor;
  return motion;
}

void Gizmo::paint(QPainter& painter, std::optional<Handle> hot, bool held) const {
  const QColor shade(0, 0, 0, 90);
  for (const Shape& shape : std::views::reverse(shapes_)) {
    const bool isHot = shape.handle == hot;
    if (held && !isHot) continue;
    const QColor color = handleColor(shape.handle, isHot);
    const bool isAxis = shape.handle.kind == Handle::Kind::Axis;
    const double width = isAxis ? 2.6 : 1.4;
    if (shape.solid) {
      painter.setPen(Qt::NoPen);
      painter.setBrush(faded(color, isHot ? 190 : 110));
      painter.drawPolygon(shape.points);
    }
    painter.setPen(QPen(shade, width + 2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(shape.points);
    painter.setPen(QPen(color, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(shape.points);
    if (!isAxis || tool_ == Tool::Rotate) continue;
    painter.setPen(QPen(shade, 1));
    painter.setBrush(color);
    paintTip(painter, shape);
  }
}

void Gizmo::paintTip(QPainter& painter, const Shape& shape) const {
  const QPointF tip = shape.points.last();
  if (tool_ == Tool::Scale) return painter.drawRoundedRect(QRectF(tip - QPointF(6, 6), QSizeF(12, 12)), 2, 2);
  const QPointF ahead = toPoint(glm::normalize(toVec(tip - shape.points.first())));
  const QPointF side(-ahead.y() * 6, ahead.x() * 6);
  painter.drawPolygon(QPolygonF({tip + ahead * 7, tip - ahead * 10 + side, tip - ahead * 10 - side}));
}

void Gizmo::paintSweep(QPainter& painter, Handle handle, Vec2 from, const Motion& motion) const {
  const auto start = hitPlane(view_.ray(from, size_), origin_, motion.axis);
  if (tool_ != Tool::Rotate || !start || *start == origin_) return;
  const Vec3 spoke = glm::normalize(*start - origin_);
  const float radius = handle.kind == Handle::Kind::Centre ? 1.02F : kRingRadius;
  const QColor color = handleColor(handle, true);
  painter.setPen(QPen(faded(color, 160), 1.2));
  painter.drawPolyline(arc(motion.axis, spoke, radius, 360));
  painter.setBrush(faded(color, 70));
  painter.drawPolygon(arc(motion.axis, spoke, radius, std::fmod(motion.degrees, 360.F)) << project(origin_));
}

}  // namespace diorama::editor
