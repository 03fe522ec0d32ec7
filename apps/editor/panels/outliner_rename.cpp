// The box in which a row is renamed.

#include <QEvent>
#include <QFocusEvent>
#include <QKeyEvent>
#include <QLineEdit>
#include <string>
#include <utility>

#include "base/convert.hpp"
#include "panels/outliner.hpp"

namespace diorama::editor {

void Outliner::beginRename() {
  if (rows_->find(stage().primary()) < 0) search_->clear();
  showPrimary();
  const int row = rows_->find(stage().primary());
  if (row < 0) return;
  renaming_ = stage().primary();
  nameBox_->setGeometry(zoneRect(row, Zone::Name).adjusted(16, 0, 0, 0).united(zoneRect(row, Zone::Eye)));
  nameBox_->setText(qt(stage().world().name(renaming_)));
  nameBox_->selectAll();
  nameBox_->show();
  nameBox_->setFocus();
}

void Outliner::endRename(bool keep) {
  const NodeId node = std::exchange(renaming_, {});
  if (!node) return;
  if (nameBox_->hasFocus()) setFocus();
  nameBox_->hide();
  const std::string name = nameBox_->text().trimmed().toStdString();
  if (keep && stage().world().alive(node) && name != stage().world().name(node)) renamed(node, name);
}

bool Outliner::eventFilter(QObject* watched, QEvent* event) {
  if (watched != nameBox_) return QAbstractScrollArea::eventFilter(watched, event);
  if (event->type() == QEvent::FocusOut &&
      static_cast<QFocusEvent*>(event)->reason() != Qt::PopupFocusReason) {
    endRename(true);
  }
  const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
  if (key != Qt::Key_Escape && key != Qt::Key_Return && key != Qt::Key_Enter) return false;
  endRename(key != Qt::Key_Escape);
  return true;
}

}  // namespace diorama::editor
