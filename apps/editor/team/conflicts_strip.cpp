#include "team/conflicts_strip.hpp"

#include <QHeaderView>
#include <QPushButton>
#include <QSignalBlocker>
#include <QTreeWidget>
#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {
namespace {

using ConflictSide = OpenConflicts::Side;

enum ConflictColumn : std::uint8_t { kSubjectColumn, kOursColumn, kTheirsColumn, kStateColumn };

QString describeSide(const Difference& difference, ConflictSide side) {
  const std::optional<Value>& value = side == ConflictSide::Ours ? difference.before : difference.after;
  switch (difference.kind) {
    case Difference::Kind::Added:
    case Difference::Kind::Removed:
      return value ? qt(value->text()) : "no " + qt(difference.address);
    case Difference::Kind::Moved:
      return value && value->isString() ? "under " + qt(value->asString()) : "at the top";
    case Difference::Kind::Reordered:
      return "at index " + qt(value.value_or(Value()).text());
    case Difference::Kind::Renamed:
      return "named " + qt(value.value_or(Value()).asString());
    case Difference::Kind::Changed:
      break;
  }
  return value ? qt(value->text()) : "not set";
}

}  // namespace

ConflictsStrip::ConflictsStrip(MainWindow& window)
    : Strip(window, "conflictsStrip", colorOf(Mark::Conflict)),
      list_(addList("conflicts", "Conflicts", {"Conflict", "Ours", "Theirs", "State"})),
      ours_(addButton("Ours", "showOurs", [this] { showSide(ConflictSide::Ours); })),
      theirs_(addButton("Theirs", "showTheirs", [this] { showSide(ConflictSide::Theirs); })),
      settle_(addButton("Settle", "settle", [this] { settleCurrent(); })),
      allOurs_(addButton("Rest Ours", "restOurs",
                         [this] { stage().conflicts()->settleRest(ConflictSide::Ours); })),
      allTheirs_(addButton("Rest Theirs", "restTheirs",
                           [this] { stage().conflicts()->settleRest(ConflictSide::Theirs); })) {
  ours_->setCheckable(true);
  theirs_->setCheckable(true);
  ours_->setToolTip("Show our side of this conflict");
  theirs_->setToolTip("Show their side of this conflict");
  settle_->setToolTip("Keep what is shown, and go to the next conflict");
  allOurs_->setToolTip("Settle all the open conflicts our way");
  allTheirs_->setToolTip("Settle all the open conflicts their way");
  list_->header()->setStretchLastSection(false);
  list_->header()->setSectionResizeMode(kStateColumn, QHeaderView::ResizeToContents);
  connect(list_, &QTreeWidget::currentItemChanged, this, [this] { selectNodes(); });
  connect(list_, &QTreeWidget::itemClicked, this, [this](const QTreeWidgetItem*, int column) {
    if (column == kOursColumn || column == kTheirsColumn)
      showSide(column == kOursColumn ? ConflictSide::Ours : ConflictSide::Theirs);
    selectNodes();
  });
  connect(list_, &QTreeWidget::itemActivated, this, [this] { editor().viewport().frameSelection(); });
}

void ConflictsStrip::attach() {
  follow(stage().conflictsChanged, [this] { refresh(); });
  follow(stage().becameIdle, [this] { refresh(); });
  follow(stage().selectionChanged, [this] {
    if (!stage().inGesture()) refresh();
  });
  const QSignalBlocker quiet(list_);
  list_->clear();
  marking_ = true;
  refresh();
}

std::size_t ConflictsStrip::current() const {
  return static_cast<std::size_t>(std::max(list_->currentIndex().row(), 0));
}

void ConflictsStrip::refresh() {
  const OpenConflicts* conflicts = stage().conflicts();
  setVisible(conflicts != nullptr);
  if (!conflicts) {
    if (std::exchange(marking_, false)) replaceMarks(true, {});
    return;
  }
  marking_ = true;

  const QSignalBlocker quiet(list_);
  if (const int count = static_cast<int>(conflicts->size()); list_->topLevelItemCount() != count) {
    list_->clear();
    for (int row = 0; row < count; ++row) list_->addTopLevelItem(new QTreeWidgetItem);
    list_->setCurrentItem(list_->topLevelItem(0));
  }
  std::unordered_map<NodeId, Mark> marks;
  for (std::size_t conflict = 0; conflict < conflicts->size(); ++conflict) {
    fillRow(conflict);
    if (conflicts->isSettled(conflict)) continue;
    // The one that is being looked at keeps its own colours, which may be what the sides disagree about.
    for (const NodeId node : conflicts->nodes(conflict)) {
      if (conflict != current() || !stage().isSelected(node)) marks.emplace(node, Mark::Conflict);
    }
  }
  replaceMarks(true, marks);

  const std::size_t open = conflicts->unsettled();
  setHeading(open == 0   ? "All settled. Save to finish."
             : open == 1 ? "1 conflict to settle"
                         : QString("%1 conflicts to settle").arg(open));
  const bool fromDisk = conflicts->source() == OpenConflicts::Source::Disk;
  list_->setHeaderLabels(
      {"Conflict", fromDisk ? "Ours (your edits)" : "Ours", fromDisk ? "Theirs (on disk)" : "Theirs"});
  ours_->setChecked(conflicts->shown(current()) == ConflictSide::Ours);
  theirs_->setChecked(conflicts->shown(current()) == ConflictSide::Theirs);
  settle_->setEnabled(!conflicts->isSettled(current()));
  allOurs_->setEnabled(open > 0);
  allTheirs_->setEnabled(open > 0);
}

void ConflictsStrip::fillRow(std::size_t conflict) {
  const OpenConflicts& conflicts = *stage().conflicts();
  QTreeWidgetItem& row = *list_->topLevelItem(static_cast<int>(conflict));
  row.setText(kSubjectColumn, conflicts.subject(conflict));
  row.setToolTip(kSubjectColumn, plainTip(row.text(kSubjectColumn)));
  for (const ConflictSide side : {ConflictSide::Ours, ConflictSide::Theirs}) {
    const int column = side == ConflictSide::Ours ? kOursColumn : kTheirsColumn;
    QStringList values;
    for (const Difference& difference : conflicts.differences(conflict))
      values << describeSide(difference, side).left(200);
    if (values.isEmpty()) values << (side == ConflictSide::Ours ? "our text" : "their text");
    const bool shown = conflicts.shown(conflict) == side;
    row.setText(column, (shown ? "● " : "○ ") + values.join("; "));
    row.setToolTip(column, plainTip(values.join('\n')));
    row.setForeground(column, shown ? colors::kText : colors::kDim);
  }
  const bool settled = conflicts.isSettled(conflict);
  row.setText(kStateColumn, settled ? "settled" : conflicts.shown(conflict) ? "open" : "edited");
  row.setForeground(kStateColumn, settled ? colors::kGreen : colorOf(Mark::Conflict));
}

void ConflictsStrip::selectNodes() {
  if (stage().conflicts()) stage().select(stage().conflicts()->nodes(current()));
  refresh();
}

void ConflictsStrip::showSide(ConflictSide side) {
  stage().conflicts()->show(current(), side);
  selectNodes();
}

void ConflictsStrip::settleCurrent() {
  OpenConflicts& conflicts = *stage().conflicts();
  // The focus would go from this button, once it is disabled, to one that settles them all.
  list_->setFocus();
  conflicts.settle(current());
  for (std::size_t step = 1; step < conflicts.size(); ++step) {
    const std::size_t next = (current() + step) % conflicts.size();
    if (!conflicts.isSettled(next)) return list_->setCurrentItem(list_->topLevelItem(static_cast<int>(next)));
  }
}

}  // namespace diorama::editor
