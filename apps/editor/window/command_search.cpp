#include "window/command_search.hpp"

#include <QCoreApplication>
#include <QEvent>
#include <QFocusEvent>
#include <QHeaderView>
#include <QKeyEvent>
#include <QKeySequence>
#include <QLineEdit>
#include <QMainWindow>
#include <QMenu>
#include <QMenuBar>
#include <QRegularExpression>
#include <QStringList>
#include <QTreeWidget>
#include <QVBoxLayout>
#include <algorithm>
#include <tuple>
#include <utility>

#include "base/theme.hpp"

namespace diorama::editor {
namespace {

constexpr int kSearchRowsShown = 12;

/// A menu's text as the user reads it.
QString withoutMnemonic(QString text) { return text.replace(QRegularExpression("&(.)"), "\\1"); }

/// Lower is better: the name is the query, starts with it, or has all its words; or it needs the menu's name.
int matchRank(const QString& name, const QStringList& words) {
  const QString query = words.join(' ');
  if (name.compare(query, Qt::CaseInsensitive) == 0) return 0;
  if (name.startsWith(query, Qt::CaseInsensitive)) return 1;
  const auto inName = [&](const QString& word) { return name.contains(word, Qt::CaseInsensitive); };
  return std::ranges::all_of(words, inName) ? 2 : 3;
}

}  // namespace

CommandSearch::CommandSearch(QMainWindow& window)
    : QFrame(&window), window_(window), words_(new QLineEdit), rows_(new QTreeWidget) {
  setObjectName("commandSearch");
  setAttribute(Qt::WA_NoMousePropagation);
  words_->setObjectName("commandWords");
  words_->setPlaceholderText("Search the commands");
  words_->setAccessibleName("Search the commands");
  rows_->setObjectName("commandRows");
  rows_->setAccessibleName("Commands found");
  rows_->setColumnCount(3);
  rows_->setHeaderHidden(true);
  rows_->setRootIsDecorated(false);
  rows_->setUniformRowHeights(true);
  rows_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  // A click anywhere in the box leaves the keys with the text.
  setFocusPolicy(Qt::ClickFocus);
  setFocusProxy(words_);
  rows_->setFocusProxy(words_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(8, 8, 8, 8);
  layout->addWidget(words_);
  layout->addWidget(rows_);
  words_->installEventFilter(this);
  connect(words_, &QLineEdit::textChanged, this, [this] { list(); });
  connect(rows_, &QTreeWidget::itemClicked, this, [this] { runCurrent(); });
  hide();
}

void CommandSearch::open() {
  if (isVisible()) return dismiss();
  entries_.clear();
  for (const QAction* title : window_.menuBar()->actions()) {
    if (title->menu() != nullptr) collect(*title->menu(), withoutMnemonic(title->text()), true);
  }
  formerFocus_ = window_.focusWidget();
  words_->clear();
  list();
  show();
  raise();
  words_->setFocus();
}

void CommandSearch::collect(QMenu& menu, const QString& place, bool enabled) {
  // Some menus fill themselves, or enable their entries, only as they open.
  menu.aboutToShow();
  for (QAction* action : menu.actions()) {
    if (action->isSeparator() || !action->isVisible()) continue;
    const QString name = withoutMnemonic(action->text());
    if (action->menu() != nullptr) {
      collect(*action->menu(), place + " ▸ " + name, enabled && action->isEnabled());
    } else {
      entries_.push_back({action, name, place, enabled && action->isEnabled()});
    }
  }
}

void CommandSearch::list() {
  const QStringList words = words_->text().split(' ', Qt::SkipEmptyParts);
  std::vector<std::tuple<bool, int, int>> found;
  for (int index = 0; const Entry& entry : entries_) {
    const QString text = entry.place + ' ' + entry.name;
    const auto inText = [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); };
    if (entry.action && std::ranges::all_of(words, inText))
      found.emplace_back(!entry.enabled, matchRank(entry.name, words), index);
    ++index;
  }
  // A command that is typed out in full comes first even if it is disabled, or Enter would run another.
  std::ranges::sort(found, {}, [](const auto& match) { return std::pair(std::get<1>(match) > 0, match); });
  rows_->clear();
  for (const auto& [disabled, rank, index] : found) {
    const Entry& entry = entries_[index];
    auto* row =
        new QTreeWidgetItem(rows_, {entry.name + (entry.action->isChecked() ? "  ✓" : ""), entry.place,
                                    entry.action->shortcut().toString(QKeySequence::NativeText)});
    row->setData(0, Qt::UserRole, index);
    row->setForeground(0, disabled ? colors::kFaint : colors::kText);
    for (const int column : {1, 2}) row->setForeground(column, disabled ? colors::kFaint : colors::kDim);
    row->setTextAlignment(2, Qt::AlignRight | Qt::AlignVCenter);
  }
  if (found.empty()) {
    (new QTreeWidgetItem(rows_, {"No command has these words."}))->setFlags(Qt::NoItemFlags);
  } else {
    rows_->setCurrentItem(rows_->topLevelItem(0));
  }
  fit();
}

void CommandSearch::fit() {
  const int wide = std::min(fontMetrics().averageCharWidth() * 84, window_.width() - 24);
  rows_->setFixedHeight(rows_->sizeHintForRow(0) * std::min(rows_->topLevelItemCount(), kSearchRowsShown) +
                        2);
  rows_->header()->setDefaultSectionSize(wide / 8);
  rows_->setColumnWidth(0, wide * 44 / 100);
  rows_->setColumnWidth(1, wide * 28 / 100);
  layout()->activate();
  setGeometry((window_.width() - wide) / 2, window_.centralWidget()->y() + 40, wide, sizeHint().height());
}

void CommandSearch::dismiss() {
  if (formerFocus_) formerFocus_->setFocus();
  hide();
}

void CommandSearch::runCurrent() {
  const QTreeWidgetItem* row = rows_->currentItem();
  if (row == nullptr || !row->data(0, Qt::UserRole).isValid()) return;
  const Entry entry = entries_.at(row->data(0, Qt::UserRole).toInt());
  if (!entry.enabled || !entry.action) return;
  // First, since a command may depend on which panel has the focus.
  dismiss();
  entry.action->trigger();
}

bool CommandSearch::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::FocusOut &&
      dynamic_cast<QFocusEvent&>(*event).reason() != Qt::PopupFocusReason)
    hide();
  if (event->type() != QEvent::KeyPress) return false;
  switch (dynamic_cast<QKeyEvent&>(*event).key()) {
    case Qt::Key_Escape:
      dismiss();
      return true;
    case Qt::Key_Return:
    case Qt::Key_Enter:
      runCurrent();
      return true;
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_PageUp:
    case Qt::Key_PageDown:
      QCoreApplication::sendEvent(rows_, event);
      return true;
    default:
      return false;
  }
}

}  // namespace diorama::editor
