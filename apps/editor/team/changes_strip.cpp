#include "team/changes_strip.hpp"

#include <QHeaderView>
#include <QPushButton>
#include <QSignalBlocker>
#include <QTreeWidget>
#include <cstdint>

#include "base/convert.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {
namespace {

constexpr int kMostChangeRows = 1000;
constexpr int kChangeAddressRole = Qt::UserRole;
constexpr int kChangeFileRole = Qt::UserRole + 1;

enum ChangeColumn : std::uint8_t { kChangeKindColumn, kChangeTextColumn };

}  // namespace

ChangesStrip::ChangesStrip(MainWindow& window)
    : Strip(window, "changesStrip", colorOf(Mark::Changed)),
      list_(addList("changes", "Changes since the last commit", {"Change", "What"})),
      refresh_(addButton("Refresh", "refreshChanges", [this] { compare(true); })) {
  addButton("Close", "closeChanges", [this] {
    toggle();
    editor().updateActions();
  });
  list_->setHeaderHidden(true);
  list_->header()->setSectionResizeMode(kChangeKindColumn, QHeaderView::ResizeToContents);
  connect(list_, &QTreeWidget::currentItemChanged, this,
          [this](const QTreeWidgetItem* row) { selectNodes(row); });
  connect(list_, &QTreeWidget::itemClicked, this, [this](const QTreeWidgetItem* row) { selectNodes(row); });
  connect(list_, &QTreeWidget::itemActivated, this, [this] { editor().viewport().frameSelection(); });
}

void ChangesStrip::attach() {
  // The stage also falls idle when the window gets the focus back, as it does after a commit.
  follow(stage().becameIdle, [this] { compare(false); });
  showComparison();
}

void ChangesStrip::toggle() {
  if (comparisons_.erase(&stage()) > 0) return showComparison();
  stage().setPlaying(false);
  comparisons_[&stage()];
  compare(true);
}

void ChangesStrip::compare(bool asked) {
  if (!comparing() || stage().playing()) return;
  Comparison& comparison = comparisons_.at(&stage());
  if (comparison.isSlow() && !asked) {
    if (comparison.isBehind(stage()))
      setHeading("The scene has been edited since it was compared.");
    else if (comparison.hasOtherCells(stage()))
      setHeading("Other cells have loaded since the scene was compared.");
    return;
  }
  const Result<bool> compared = comparison.update(window(), editor().tabs().launch(), stage());
  if (!compared) {
    comparisons_.erase(&stage());
    editor().updateActions();
    stage().notice("There is nothing to compare with: " + qt(compared.error().first().message));
  }
  compared == false && !asked ? showMarks() : showComparison();
}

void ChangesStrip::showMarks() {
  std::unordered_map<NodeId, Mark> marks;
  if (comparing()) {
    const NodeChanges& nodes = comparisons_.at(&stage()).nodes();
    for (const NodeId node : nodes.added) marks.emplace(node, Mark::Added);
    for (const NodeId node : nodes.changed) marks.emplace(node, Mark::Changed);
  }
  replaceMarks(false, marks);
}

void ChangesStrip::showComparison() {
  setVisible(comparing());
  showMarks();
  // The outlines may differ even where the marks do not.
  stage().display.changed();
  const QSignalBlocker quiet(list_);
  list_->clear();
  if (!comparing()) return;

  const Comparison& comparison = comparisons_.at(&stage());
  std::size_t count = 0;
  for (const auto& [file, differences] : comparison.files()) {
    count += differences.size();
    for (const Difference& difference : differences) {
      if (list_->topLevelItemCount() < kMostChangeRows) addRow(file, difference);
    }
  }
  if (count > kMostChangeRows)
    list_->addTopLevelItem(new QTreeWidgetItem({"", "… and more, which `git diff` lists."}));
  setHeading((count == 0   ? QString("No changes")
              : count == 1 ? QString("1 change")
                           : QString("%1 changes").arg(count)) +
             " since “" + qt(comparison.commit().subject) + "” (" + qt(comparison.commit().hash).left(7) +
             ")" + (comparison.lacksOutlines() ? "; too many to outline them all" : "") +
             (comparison.cellsLeftOut() == 0
                  ? QString()
                  : QString(". Cells that are not loaded are left out: %1").arg(comparison.cellsLeftOut())));
  refresh_->setVisible(comparison.isSlow());
}

void ChangesStrip::addRow(const std::string& file, const Difference& difference) {
  const QString line = qt(difference.text());
  const bool isOwn = file == stage().path();
  const QString what =
      (isOwn ? "" : qt(stage().relative(file)) + ": ") + line.section(' ', 1).trimmed().left(400);
  auto* row = new QTreeWidgetItem(list_, {line.section(' ', 0, 0), what});
  row->setForeground(kChangeKindColumn,
                     colorOf(difference.kind == Difference::Kind::Added     ? Mark::Added
                             : difference.kind == Difference::Kind::Removed ? Mark::Removed
                                                                            : Mark::Changed));
  row->setToolTip(kChangeTextColumn, plainTip(what));
  if (difference.kind != Difference::Kind::Removed)
    row->setData(0, kChangeAddressRole, qt(difference.address));
  if (!isOwn) row->setData(0, kChangeFileRole, qt(file));
}

void ChangesStrip::selectNodes(const QTreeWidgetItem* row) {
  if (!row || !comparing()) return;
  const World& world = stage().world();
  const std::string address = row->data(0, kChangeAddressRole).toString().toStdString();
  const std::string prefab = row->data(0, kChangeFileRole).toString().toStdString();
  if (prefab.empty())
    return stage().select({address == "/" ? NodeId{} : nodeOrItsCell(stage().world(), address)});
  // A change to a prefab shows in each of its instances.
  std::vector<NodeId> parts;
  const NodeChanges& nodes = comparisons_.at(&stage()).nodes();
  for (const auto* list : {&nodes.added, &nodes.changed}) {
    for (const NodeId node : *list) {
      if (!address.empty() && world.name(node) == address && world.location(node).file == prefab)
        parts.push_back(node);
    }
  }
  stage().select(parts);
}

void ChangesStrip::addOutlines(std::vector<MarkerLine>& lines) const {
  if (!comparing()) return;
  const std::vector<MarkerLine>& outlines = comparisons_.at(&stage()).nodes().outlines;
  lines.insert(lines.end(), outlines.begin(), outlines.end());
}

}  // namespace diorama::editor
