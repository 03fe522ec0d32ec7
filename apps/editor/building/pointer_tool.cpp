#include "building/pointer_tool.hpp"

#include <QColor>
#include <QFontMetrics>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QOpenGLWidget>
#include <QPainter>
#include <QPen>
#include <QRect>
#include <utility>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "view/compass.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {
namespace {

constexpr float kToolClickPixels = 4;
constexpr float kGripReachPixels = 10;

void paintToolHelp(QPainter& painter, const Viewport& viewport, const QString& text) {
  // The corners hold the view's name and the compass.
  const QRect room = viewport.rect().adjusted(120, 14, -120, 0);
  constexpr int kFlags = Qt::AlignHCenter | Qt::AlignTop | Qt::TextWordWrap;
  if (room.width() < 120) return;
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(16, 18, 22, 200));
  painter.drawRoundedRect(painter.fontMetrics().boundingRect(room, kFlags, text).adjusted(-9, -4, 9, 4), 5,
                          5);
  painter.setPen(colors::kText);
  painter.drawText(room, kFlags, text);
}

}  // namespace

float Pointer::snapStep() const {
  const ViewSettings& settings = viewport.settings();
  return settings.snapping != modifiers.testFlag(Qt::ControlModifier) ? settings.steps.metres : 0;
}

std::optional<QPointF> pixelIn(const Viewport& viewport, Vec3 point) {
  const auto pixel = viewport.nearbyView().project(point, viewport.viewSize());
  return pixel ? std::optional(toPoint(*pixel)) : std::nullopt;
}

bool isWithinReach(const Pointer& pointer, Vec3 point) {
  const auto pixel = pixelIn(pointer.viewport, point);
  return pixel && glm::distance(toVec(*pixel), pointer.pixel) <= kGripReachPixels;
}

void paintLine(QPainter& painter, const Viewport& viewport, Vec3 from, Vec3 to) {
  const auto start = pixelIn(viewport, from);
  const auto end = pixelIn(viewport, to);
  if (start && end) painter.drawLine(*start, *end);
}

void paintGrip(QPainter& painter, const Viewport& viewport, Vec3 point, const QColor& color) {
  painter.setPen(QPen(colors::kWindow, 1.5));
  painter.setBrush(color);
  if (const auto pixel = pixelIn(viewport, point)) painter.drawEllipse(*pixel, 5.5, 5.5);
}

void repaintTools(const MainWindow& window) {
  // The overlays are the widgets that lie over the pictures and let the pointer through.
  for (QWidget* layer : window.viewports().findChildren<QWidget*>()) {
    if (layer->testAttribute(Qt::WA_TransparentForMouseEvents) && !qobject_cast<QOpenGLWidget*>(layer))
      layer->update();
  }
}

void chooseTool(Viewport& viewport, Tool tool) {
  ViewSettings settings = viewport.settings();
  settings.tool = tool;
  viewport.setSettings(settings);
}

Stage& PointerTool::stage() const { return window_.stage(); }

bool PointerTool::handle(Viewport& viewport, QEvent& event) {
  if (!pressed_ && (viewport.settings().tool != tool_ || stage().playing() || stage().picking())) {
    hovering_ = false;
    return false;
  }
  switch (event.type()) {
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
    case QEvent::MouseButtonRelease:
    case QEvent::MouseMove:
      repaintTools(window_);
      return handleMouse(viewport, static_cast<QMouseEvent&>(event));
    case QEvent::KeyPress:
      repaintTools(window_);
      return handleKey(viewport, static_cast<QKeyEvent&>(event).key());
    case QEvent::ShortcutOverride:
      // In the middle of a drag, no menu may act.
      if (pressed_) event.accept();
      return pressed_.has_value();
    case QEvent::Leave:
      hovering_ = false;
      repaintTools(window_);
      return false;
    case QEvent::FocusOut:
      end(true);
      return false;
    default:
      return false;
  }
}

bool PointerTool::handleMouse(Viewport& viewport, const QMouseEvent& event) {
  const Pointer pointer{viewport, toVec(event.position()), event.modifiers()};
  const bool left = event.button() == Qt::LeftButton;
  hovering_ = true;
  if (event.type() == QEvent::MouseMove) {
    if (!pressed_) {
      hover(pointer);
      return false;
    }
    dragged_ = dragged_ || glm::distance(pointer.pixel, *pressed_) > kToolClickPixels;
    if (dragged_) drag(pointer);
    return true;
  }
  if (pressed_) {
    if (event.type() == QEvent::MouseButtonRelease && left) end(true);
    if (event.type() == QEvent::MouseButtonPress && event.button() == Qt::RightButton) end(false);
    return true;
  }
  if (event.type() == QEvent::MouseButtonRelease || !left || event.modifiers().testFlag(Qt::AltModifier) ||
      compassKnobAt(pointer.pixel, viewport.view(), viewport.viewSize()) || stage().inGesture()) {
    return false;
  }
  hover(pointer);
  if (!press(pointer)) return false;
  pressed_ = pointer.pixel;
  dragged_ = false;
  return true;
}

bool PointerTool::handleKey(Viewport& viewport, int pressed) {
  if (pressed != Qt::Key_Escape) return key(pressed);
  pressed_ ? end(false) : chooseTool(viewport, Tool::Move);
  return true;
}

void PointerTool::end(bool keep) {
  if (std::exchange(pressed_, std::nullopt)) release(keep);
}

void PointerTool::paint(const Viewport& viewport, QPainter& painter) {
  if (viewport.settings().tool != tool_ || stage().picking()) return;
  painter.save();
  if (!stage().playing()) draw(viewport, painter);
  if (&viewport == &window_.viewport())
    paintToolHelp(painter, viewport, stage().playing() ? "Stop the game to use this tool." : help());
  painter.restore();
}

}  // namespace diorama::editor
