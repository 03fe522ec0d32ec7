// How the outliner's rows look.

#include <QAbstractScrollArea>
#include <QEvent>
#include <QFont>
#include <QFontMetrics>
#include <QHelpEvent>
#include <QLineEdit>
#include <QObject>
#include <QPaintEvent>
#include <QPainter>
#include <QPen>
#include <QPointF>
#include <QRect>
#include <QRectF>
#include <QScrollBar>
#include <QSizeF>
#include <QString>
#include <QStringList>
#include <QToolTip>
#include <optional>
#include <string>
#include <vector>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "panels/outliner.hpp"
#include "stage/locks.hpp"

namespace diorama::editor {
namespace {

QRectF iconBox(QPointF centre, double size) { return {centre - QPointF(size, size) / 2, QSizeF(size, size)}; }

}  // namespace

QString Outliner::markOf(int row) const {
  const World& world = stage().world();
  const OutlineRow& at = (*rows_)[row];
  if (!at.live()) return "removed";
  if (world.origin(at.node) == Origin::Part) return world.overridden(at.node).empty() ? "" : "overridden";
  const NodeId parent = world.parent(at.node);
  return parent && world.origin(parent) == Origin::Part ? "added" : "";
}

void Outliner::paintEvent(QPaintEvent*) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), colors::kPanel);
  painter.setRenderHint(QPainter::Antialiasing);
  if (!stageReady()) return;
  for (int row = verticalScrollBar()->value(); row < rows_->size(); ++row) {
    if (rowRect(row).top() > viewport()->height()) break;
    paintRow(painter, row);
  }
  if (rows_->size() == 0) {
    painter.setPen(colors::kDim);
    painter.drawText(rowRect(0), Qt::AlignCenter, rows_->searching() ? "No node matches" : "No nodes");
  }
  if (const auto drop = dragging_ ? dropAt(pointer_) : std::nullopt) {
    painter.setPen(QPen(colors::kAccent, 1.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(QRectF(drop->mark).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
  }
}

void Outliner::paintRow(QPainter& painter, int row) const {
  const World& world = stage().world();
  const OutlineRow& at = (*rows_)[row];
  const std::vector<RemovedPart> removed =
      at.live() ? std::vector<RemovedPart>() : stage().scene().removedParts(at.node);
  if (at.removed >= static_cast<int>(removed.size())) return;
  const bool selected = at.live() && stage().isSelected(at.node);
  if (selected || row == hovered_) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(selected ? colors::kSelected : colors::kRaised);
    painter.drawRoundedRect(rowRect(row).adjusted(2, 0, -2, 0), 4, 4);
  }
  if (rows_->expandable(row)) {
    paintIcon(painter, rows_->expanded(row) ? Icon::Down : Icon::Right,
              iconBox(QRectF(zoneRect(row, Zone::Arrow)).center(), 13), colors::kDim);
  }

  const QString mark = markOf(row);
  const bool shown = at.live() && world.visible(at.node);
  const Source source = world.source(at.node);
  QRect box = zoneRect(row, Zone::Name);
  paintIcon(painter, at.live() ? sourceIcon(source) : Icon::Cross,
            iconBox(QPointF(box.left() + 8, QRectF(box).center().y()), 14),
            !at.live() ? colors::kRed
            : shown    ? sourceColor(source)
                       : colors::kFaint);
  box.adjust(21, 0, mark.isEmpty() ? 0 : -14, 0);

  QFont face = font();
  face.setStrikeOut(!at.live());
  face.setItalic(world.origin(at.node) == Origin::Spawned);
  const std::string label = !at.live()           ? removed[at.removed].name
                            : rows_->searching() ? world.address(at.node)
                                                 : world.name(at.node);
  const QString text = fontMetrics().elidedText(qt(label), Qt::ElideMiddle, box.width());
  const bool isPart = world.origin(at.node) == Origin::Part;
  painter.setFont(face);
  painter.setPen(!shown ? colors::kDim : isPart ? colors::kAccent.lighter(135) : colors::kText);
  painter.drawText(box, Qt::AlignVCenter, text);
  painter.setFont(font());

  const QPointF after(box.left() + fontMetrics().horizontalAdvance(text) + 9, QRectF(box).center().y());
  if (mark == "added") paintIcon(painter, Icon::Plus, iconBox(after, 13), colors::kGreen);
  if (mark == "overridden") {
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors::kAmber);
    painter.drawEllipse(after, 3, 3);
  }
  paintSwitches(painter, row);
}

void Outliner::paintSwitches(QPainter& painter, int row) const {
  const OutlineRow& at = (*rows_)[row];
  const auto draw = [&](Zone zone, Icon icon, bool unusual) {
    if (!unusual && row != hovered_) return;
    paintIcon(painter, icon, iconBox(QRectF(zoneRect(row, zone)).center(), 14),
              unusual ? colors::kText : colors::kDim);
  };
  if (!at.live()) return draw(Zone::Eye, Icon::Undo, true);
  const bool visible = stage().world().get(at.node, "visible").asBool(true);
  const bool locked = stage().world().locked(at.node);
  draw(Zone::Eye, visible ? Icon::Eye : Icon::EyeShut, !visible);
  if (!locked && lockOver(stage().world(), at.node)) {
    // A faint lock says that an ancestor's covers this node.
    return paintIcon(painter, Icon::Lock, iconBox(QRectF(zoneRect(row, Zone::Lock)).center(), 14),
                     colors::kFaint);
  }
  draw(Zone::Lock, locked ? Icon::Lock : Icon::Unlock, locked);
}

QString Outliner::tipOf(int row) const {
  const World& world = stage().world();
  const OutlineRow& at = (*rows_)[row];
  if (!at.live()) return "Removed by an override. The arrow brings it back.";
  if (zoneRect(row, Zone::Eye).contains(pointer_)) return "Show or hide";
  if (zoneRect(row, Zone::Lock).contains(pointer_))
    return "Lock or unlock: the viewport passes over a locked node and all below it";
  QStringList lines{qt(world.address(at.node))};
  if (world.origin(at.node) == Origin::Part) lines << "A part of " + fileName(world.location(at.node).file);
  if (markOf(row) == "added") lines << "Added to the instance by this scene";
  for (const std::string& field : world.overridden(at.node)) lines << "Overrides " + qt(field);
  return lines.join('\n');
}

bool Outliner::viewportEvent(QEvent* event) {
  if (event->type() == QEvent::Leave) {
    hovered_ = -1;
    viewport()->update();
  }
  if (event->type() != QEvent::ToolTip || !stageReady()) return QAbstractScrollArea::viewportEvent(event);
  const int row = rowAt(pointer_);
  QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), row < 0 ? "" : plainTip(tipOf(row)), this);
  return true;
}

}  // namespace diorama::editor
