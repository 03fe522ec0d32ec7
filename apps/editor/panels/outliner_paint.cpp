// How the outliner's rows look.

#include <QAbstractScrollArea>
#include <QBrush>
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
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "panels/outliner.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

/// In the order of Mark.
constexpr std::array kDifferenceNames{"Added", "Removed", "Changed", "In conflict"};

/// A hollow square for a cell that is not loaded, and a full one for a cell that the user keeps loaded.
void paintCellMark(QPainter& painter, QPointF centre, bool isKept) {
  painter.setPen(QPen(isKept ? colors::kAccent : colors::kDim, 1.2));
  painter.setBrush(isKept ? QBrush(colors::kAccent) : Qt::NoBrush);
  painter.drawRect(QRectF(centre - QPointF(3.5, 3.5), QSizeF(7, 7)));
}

QRectF iconBox(QPointF centre, double size) { return {centre - QPointF(size, size) / 2, QSizeF(size, size)}; }

}  // namespace

QString Outliner::markOf(int row) const {
  const World& world = stage().world();
  const OutlineRow& at = (*rows_)[row];
  if (!at.live()) return absentAt(row).value_or(AbsentNode{}).choice.empty() ? "removed" : "other choice";
  const RowFacts& facts = marks_->factsOf(at.node);
  const std::optional<Cell> cell = stage().world().streaming().cell(at.node);
  if (!facts.fault.isEmpty() || (cell && cell->state == CellState::Failed)) return "broken";
  if (cell && cell->state != CellState::Loaded) return "unloaded";
  if (cell && stage().cells().isPinned(at.node)) return "kept";
  const NodeId parent = world.parent(at.node);
  if (world.origin(at.node) == Origin::Part) {
    if (!facts.inheritsOverrides && !world.overridden(at.node).empty()) return "overridden";
  } else if (parent && (world.origin(parent) == Origin::Part ||
                        (parent == rootOf(world) && world.source(parent) == Source::Prefab))) {
    return "added";
  }
  return facts.changedBelow && !rows_->expanded(row) ? "below" : "";
}

std::optional<Mark> Outliner::differenceOf(int row) const {
  const OutlineRow& at = (*rows_)[row];
  const auto& marks = stage().display.marks;
  if (!at.live() || marks.empty()) return std::nullopt;
  const std::optional<Mark> below = rows_->expanded(row) ? std::nullopt : marks_->markBelow(at.node);
  const auto own = marks.find(at.node);
  return own == marks.end() || below == Mark::Conflict ? below : own->second;
}

void Outliner::paintDifference(QPainter& painter, int row) const {
  const std::optional<Mark> mark = differenceOf(row);
  if (!mark) return;
  QColor color = colorOf(*mark);
  const QRect box = rowRect(row);
  painter.fillRect(QRect(0, box.top() + 2, 3, box.height() - 4), color);
  // A row that only stands for those below it has the stripe alone.
  color.setAlpha(45);
  if (stage().display.marks.contains((*rows_)[row].node)) painter.fillRect(box.adjusted(3, 2, -2, -2), color);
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
  if (const auto drop = dragging_ || receiving_ ? dropAt(pointer_) : std::nullopt) {
    painter.setPen(QPen(colors::kAccent, 1.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(QRectF(drop->mark).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
  }
}

void Outliner::paintRow(QPainter& painter, int row) const {
  const World& world = stage().world();
  const OutlineRow& at = (*rows_)[row];
  const std::optional<AbsentNode> absent = absentAt(row);
  if (!at.live() && !absent) return;
  const bool selected = at.live() && stage().isSelected(at.node);
  if (selected || row == hovered_) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(selected ? colors::kSelected : colors::kRaised);
    painter.drawRoundedRect(rowRect(row).adjusted(2, 0, -2, 0), 4, 4);
  }
  paintDifference(painter, row);
  if (rows_->expandable(row)) {
    paintIcon(painter, rows_->expanded(row) ? Icon::Down : Icon::Right,
              iconBox(QRectF(zoneRect(row, Zone::Arrow)).center(), 13), colors::kDim);
  }

  const QString mark = markOf(row);
  const bool shown = at.live() && world.visible(at.node) && !stage().display.hides(world, at.node);
  const bool broken = mark == "broken";
  const bool removed = mark == "removed";
  const Source source = absent ? Source::None : world.source(at.node);
  QRect box = zoneRect(row, Zone::Name);
  paintIcon(painter,
            removed  ? Icon::Cross
            : broken ? Icon::Error
                     : sourceIcon(source),
            iconBox(QPointF(box.left() + 8, QRectF(box).center().y()), 14),
            removed || broken ? colors::kRed
            : shown           ? sourceColor(source)
                              : colors::kFaint);
  // The name takes the room of the switches while none shows.
  const bool bare = row != hovered_ && shown && !lockOver(world, at.node);
  if (bare) box.setRight(zoneRect(row, Zone::Eye).right() - 2);
  box.adjust(21, 0, mark.isEmpty() || broken ? 0 : -14, 0);

  QFont face = font();
  face.setStrikeOut(removed);
  face.setItalic(world.origin(at.node) == Origin::Spawned);
  const std::string label = absent               ? absent->name + (removed ? "" : " (" + absent->choice + ")")
                            : rows_->searching() ? world.address(at.node)
                                                 : world.name(at.node);
  const QString text = fontMetrics().elidedText(qt(label), Qt::ElideMiddle, box.width());
  const bool isPart = world.origin(at.node) == Origin::Part;
  painter.setFont(face);
  painter.setPen(broken                         ? colors::kRed
                 : !shown || mark == "unloaded" ? colors::kDim
                 : isPart                       ? colors::kAccent.lighter(135)
                                                : colors::kText);
  painter.drawText(box, Qt::AlignVCenter, text);
  painter.setFont(font());

  const QPointF after(box.left() + fontMetrics().horizontalAdvance(text) + 9, QRectF(box).center().y());
  if (mark == "added") paintIcon(painter, Icon::Plus, iconBox(after, 13), colors::kGreen);
  if (mark == "unloaded" || mark == "kept") paintCellMark(painter, after, mark == "kept");
  if (mark == "overridden") {
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors::kAmber);
    painter.drawEllipse(after, 3, 3);
  }
  if (mark == "below") {
    painter.setPen(QPen(colors::kAmber, 1.3));
    painter.setBrush(Qt::NoBrush);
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
  if (!at.live()) return draw(Zone::Eye, markOf(row) == "removed" ? Icon::Undo : Icon::EyeShut, true);
  const bool visible = stage().world().get(at.node, "visible").asBool(true);
  const bool locked = stage().world().locked(at.node);
  if (stage().display.hidden.contains(at.node)) {
    paintIcon(painter, Icon::EyeShut, iconBox(QRectF(zoneRect(row, Zone::Eye)).center(), 14),
              colors::kAccent);
  } else {
    draw(Zone::Eye, visible ? Icon::Eye : Icon::EyeShut, !visible);
  }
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
  if (const std::optional<AbsentNode> absent = absentAt(row); absent && !absent->choice.empty())
    return qt("Only in the choice " + absent->choice + " of " + absent->set + ". The eye shows that choice.");
  if (!at.live()) return "Removed by an override. The arrow brings it back.";
  if (zoneRect(row, Zone::Eye).contains(pointer_)) {
    return stage().display.hidden.contains(at.node)
               ? "Hidden in the editor only. Click to show it."
               : "Show or hide in the file; with Alt, in the editor only";
  }
  if (zoneRect(row, Zone::Lock).contains(pointer_))
    return "Lock or unlock: the viewport passes over a locked node and all below it";
  QStringList lines{qt(world.address(at.node))};
  if (world.origin(at.node) == Origin::Part) lines << "A part of " + fileName(world.location(at.node).file);
  if (markOf(row) == "added") lines << "Added by this file";
  if (markOf(row) == "unloaded") lines << "A cell that is not loaded. Go near it, or press Shift+L.";
  if (markOf(row) == "kept") lines << "A cell that is kept loaded. Shift+L lets it go.";
  const RowFacts& facts = marks_->factsOf(at.node);
  if (!facts.fault.isEmpty()) lines << "Does not load: " + facts.fault;
  if (facts.changedBelow) lines << "This file has overrides below it";
  if (const std::optional<Mark> mark = differenceOf(row)) {
    lines << kDifferenceNames.at(static_cast<std::size_t>(*mark)) +
                 QString(stage().display.marks.contains(at.node) ? "" : " below");
  }
  for (const std::string& field : world.overridden(at.node))
    lines << (facts.inheritsOverrides ? "Another file overrides " : "Overrides ") + qt(field);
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
