#include "view/compass.hpp"

#include <QChar>
#include <QColor>
#include <QFont>
#include <QPainter>
#include <QPen>
#include <QPointF>
#include <QRectF>
#include <QSizeF>
#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <vector>

#include "base/convert.hpp"
#include "base/theme.hpp"

namespace diorama::editor {
namespace {

constexpr float kKnobRadius = 8;
constexpr float kCompassArm = 27;

struct Knob {
  Vec3 direction;
  int axis;
  Vec2 pixel;
  float nearness;
};

Vec2 compassCentre(Vec2 size) { return {size.x - 50, 50}; }

/// The farthest first.
std::vector<Knob> knobsOf(const View& view, Vec2 size) {
  std::vector<Knob> knobs;
  for (int i = 0; i < 6; ++i) {
    Vec3 direction(0);
    direction[i % 3] = i < 3 ? 1 : -1;
    const Vec3 seen = glm::conjugate(view.rotation) * direction;
    knobs.push_back({direction, i % 3, compassCentre(size) + Vec2(seen.x, -seen.y) * kCompassArm, seen.z});
  }
  std::ranges::sort(knobs, {}, &Knob::nearness);
  return knobs;
}

}  // namespace

void paintCompass(QPainter& painter, const View& view, Vec2 size) {
  painter.save();
  QFont font = painter.font();
  font.setPixelSize(10);
  font.setBold(true);
  painter.setFont(font);
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(16, 18, 22, 110));
  painter.drawEllipse(toPoint(compassCentre(size)), 40, 40);
  for (const Knob& knob : knobsOf(view, size)) {
    const bool positive = knob.direction[knob.axis] > 0;
    const QColor color = colors::kAxes.at(knob.axis);
    const QPointF centre = toPoint(knob.pixel);
    painter.setPen(QPen(color, positive ? 2 : 1));
    if (positive) painter.drawLine(toPoint(compassCentre(size)), centre);
    painter.setBrush(positive ? color : color.darker(300));
    const double radius = positive ? kKnobRadius - 1 : kKnobRadius - 3;
    painter.drawEllipse(centre, radius, radius);
    if (!positive) continue;
    painter.setPen(colors::kWindow);
    painter.drawText(QRectF(centre - QPointF(8, 8), QSizeF(16, 16)), Qt::AlignCenter,
                     QChar("XYZ"[knob.axis]));
  }
  painter.restore();
}

std::optional<Vec3> compassKnobAt(Vec2 pixel, const View& view, Vec2 size) {
  std::optional<Vec3> found;
  for (const Knob& knob : knobsOf(view, size)) {
    if (glm::distance(pixel, knob.pixel) <= kKnobRadius) found = knob.direction;
  }
  return found;
}

}  // namespace diorama::editor
