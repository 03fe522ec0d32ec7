// Where dragged rows land, and files that are dragged onto the outliner.

#include <QDragEnterEvent>
#include <QDragLeaveEvent>
#include <QDragMoveEvent>
#include <QDropEvent>
#include <QMimeData>
#include <QRect>
#include <QStringList>
#include <optional>

#include "panels/outliner.hpp"
#include "prefabs/outside_files.hpp"

namespace diorama::editor {

std::optional<Outliner::Drop> Outliner::dropAt(QPoint point) const {
  if ((rows_->searching() && !receiving_) || point.x() < 0 || point.x() > viewport()->width())
    return std::nullopt;
  const World& world = stage().world();
  const int row = rowAt(point);
  if (row < 0) return Drop{{}, {}, QRect(4, rowRect(rows_->size()).top() - 1, viewport()->width() - 8, 2)};
  const OutlineRow& at = (*rows_)[row];
  if (!at.live()) return std::nullopt;

  const QRect box = rowRect(row);
  const int left = zoneRect(row, Zone::Name).left();
  const int edge = rows_->searching() ? 0 : box.height() / 4;
  Drop drop{at.node, {}, box.adjusted(2, 0, -2, 0)};
  if (point.y() < box.top() + edge) {
    drop = {world.parent(at.node), at.node, QRect(left, box.top() - 1, box.width() - left - 4, 2)};
  } else if (point.y() > box.bottom() - edge && !(rows_->expanded(row) && rows_->expandable(row))) {
    int next = row + 1;
    while (next < rows_->size() &&
           ((*rows_)[next].depth > at.depth || (!receiving_ && stage().isSelected((*rows_)[next].node))))
      ++next;
    const bool sibling = next < rows_->size() && (*rows_)[next].depth == at.depth && (*rows_)[next].live();
    drop = {world.parent(at.node), sibling ? (*rows_)[next].node : NodeId{},
            QRect(left, box.bottom(), box.width() - left - 4, 2)};
  }
  for (NodeId above = at.node; above && !receiving_; above = world.parent(above)) {
    if (stage().isSelected(above)) return std::nullopt;
  }
  return drop;
}

void Outliner::dragEnterEvent(QDragEnterEvent* event) {
  if (!localFiles(*event->mimeData()).isEmpty() && !stage().inGesture()) dragMoveEvent(event);
}

void Outliner::dragMoveEvent(QDragMoveEvent* event) {
  pointer_ = event->position().toPoint();
  receiving_ = true;
  event->setDropAction(Qt::CopyAction);
  event->accept();
  viewport()->update();
}

void Outliner::dragLeaveEvent(QDragLeaveEvent*) {
  receiving_ = false;
  viewport()->update();
}

void Outliner::dropEvent(QDropEvent* event) {
  const std::optional<Drop> drop = dropAt(event->position().toPoint());
  dragLeaveEvent(nullptr);
  if (!drop) return;
  event->setDropAction(Qt::CopyAction);
  event->accept();
  filesDropped(localFiles(*event->mimeData()), drop->parent, drop->before);
}

}  // namespace diorama::editor
