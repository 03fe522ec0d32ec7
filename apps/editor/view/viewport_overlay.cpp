// What a viewport paints over its picture: the gizmo, the axis indicator, and badges that tell of its state.
#include <QColor>
#include <QFontMetrics>
#include <QPainter>
#include <QPen>
#include <QPointF>
#include <QRectF>
#include <QSizeF>
#include <QString>
#include <QStringList>
#include <QWidget>
#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "view/camera_preview.hpp"
#include "view/compass.hpp"
#include "view/hiding.hpp"
#include "view/viewport.hpp"

namespace diorama::editor {
namespace {

constexpr QSizeF kBadgePadding{18, 8};

void paintBadge(QPainter& painter, QPointF corner, const QString& text, const QColor& color) {
  const QRectF box(corner, QSizeF(painter.fontMetrics().size(0, text)) + kBadgePadding);
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(16, 18, 22, 200));
  painter.drawRoundedRect(box, 5, 5);
  painter.setPen(color);
  painter.drawText(box, Qt::AlignCenter, text);
}

void paintBorder(QPainter& painter, const QRectF& box, const QColor& color, double width) {
  painter.setPen(QPen(color, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(box);
}

QString orthographicName(const View& view) {
  constexpr std::array kSides{"Side", "Top", "Front", "Other side", "Bottom", "Back"};
  const Vec3 backward = view.rotation * Vec3(0, 0, 1);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(backward[axis]) > 0.99999F) return kSides.at(backward[axis] > 0 ? axis : axis + 3);
  }
  return "Orthographic";
}

}  // namespace

QStringList Viewport::badges() const {
  if (!showsHelpers()) return {};
  QStringList lines;
  if (number_ == 0 && stage().playing() && stage().game().paused()) lines << "Paused";
  if (hasFreeCamera()) lines << "Free camera. F9 goes back to the game.";
  if (settings_.throughCamera) {
    lines << (cameraInUse() ? "Through " + qt(stage().world().name(cameraInUse())) : "Scene camera");
  } else if (view().camera.ortho > 0) {
    lines << orthographicName(view());
  }
  if (standing_ != Standing::Other) {
    lines << hidingReminder(stage());
    if (std::ranges::count(stage().cells().absent(), CellState::Loading, &Cell::state) > 0)
      lines << "Loading cells…";
    if (stage().picking()) lines << "Click a node, here or in the outliner. Esc cancels.";
  }
  lines.removeAll(QString());
  return lines;
}

void Viewport::paintOverlay() {
  QPainter painter(overlay_);
  painter.setRenderHint(QPainter::Antialiasing);
  if (number_ == 0 && stage().playing()) {
    paintBorder(painter, rect(), stage().game().paused() ? colors::kAmber : colors::kGreen, 4);
  } else if (standing_ == Standing::Current) {
    paintBorder(painter, rect(), colors::kAccent, 2);
  }
  if (!showsHelpers()) return;
  if (standing_ == Standing::Alone) bringVicinity();
  if (drag_) drag_->paint(painter);
  if (const auto shown = gizmo()) shown->paint(painter, drag_ ? drag_->handle() : hot_, drag_ != nullptr);
  if (drag_) paintBadge(painter, toPoint(pointer_) + QPointF(18, 16), drag_->readout(), colors::kText);
  if (gesture_ == Gesture::Select && dragged_) {
    painter.setPen(colors::kAccent);
    painter.setBrush(QColor(90, 162, 255, 45));
    painter.drawRect(QRectF(toPoint(pressed_), toPoint(pointer_)).normalized());
  }
  for (const std::shared_ptr<ViewTool>& tool : tools_) tool->paint(*this, painter);
  paintCompass(painter, view(), viewSize());

  const double line = painter.fontMetrics().height() + kBadgePadding.height() + 4;
  for (QPointF corner(10, 10); const QString& text : badges()) {
    paintBadge(painter, corner, text, colors::kAmber);
    corner.ry() += line;
  }
  if (preview_ != nullptr && preview_->camera()) {
    const QRectF box = preview_->geometry();
    const QString name = qt(stage().world().name(preview_->camera()));
    paintBorder(painter, box, colors::kWindow, 2);
    paintBadge(painter, box.topLeft() - QPointF(1, line),
               painter.fontMetrics().elidedText(name, Qt::ElideRight, preview_->width() - 18), colors::kText);
  }
  if (meshesShown() == 0 && number_ == 0 && !stage().cells().any()) {
    painter.setPen(colors::kDim);
    painter.drawText(rect().adjusted(0, 0, 0, -16), Qt::AlignHCenter | Qt::AlignBottom,
                     "Drag a model here from Assets, or use Add.");
  }
}

}  // namespace diorama::editor
