#include "panels/history_panel.hpp"

#include <QSignalBlocker>
#include <string>
#include <vector>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "base/theme.hpp"
#include "stage/play_values.hpp"

namespace diorama::editor {

void goToStep(QWidget* window, Stage& stage, std::size_t position) {
  stage.returnToEdited();
  Workspace& workspace = stage.workspace();
  const bool forward = position > workspace.historyPosition();
  // Fields that were edited during play show the files' values from here on, so that the step can be seen.
  for (const auto& [node, field] : stage.takePlayValues()) dropPlayValue(stage, node, field);
  const Result<> moved = workspace.goTo(position);
  stage.sync();
  if (moved) return;
  const std::vector<std::string> steps = workspace.history();
  const std::size_t refused = workspace.historyPosition() - (forward ? 0 : 1);
  const QString step = refused < steps.size() ? "“" + qt(steps[refused]) + "”" : QString("That");
  showError(window, step + (forward ? " cannot be redone." : " cannot be undone."), moved.error());
}

HistoryPanel::HistoryPanel() {
  setObjectName("history");
  setAccessibleName("History");
  setUniformItemSizes(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(this, &QListWidget::currentRowChanged, this, [this](int row) {
    if (row < 0) return;
    goToStep(window(), stage(), static_cast<std::size_t>(row));
    refresh();
  });
}

void HistoryPanel::attach() {
  follow(stage().changed, [this](const StageChanges& changes) {
    if (changes.edited && !stage().inGesture()) refresh();
  });
  refresh();
}

void HistoryPanel::refresh() {
  if (!isVisible() || !stageReady()) return;
  const QSignalBlocker quiet(this);
  std::vector<std::string> steps = stage().workspace().history();
  steps.insert(steps.begin(), "Open " + fileName(stage().path()).toStdString());
  const int size = static_cast<int>(steps.size());
  const int position = static_cast<int>(stage().workspace().historyPosition());
  while (count() > size) delete takeItem(count() - 1);
  for (int row = 0; row < size; ++row) {
    if (row == count()) addItem("");
    item(row)->setText(qt(steps[row]));
    item(row)->setForeground(row > position ? colors::kFaint : colors::kText);
  }
  setCurrentRow(position);
}

}  // namespace diorama::editor
