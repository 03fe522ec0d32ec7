/// The undo history. Choosing a row goes to the state after that step.
#pragma once

#include <QListWidget>

#include "stage/panel.hpp"

namespace diorama::editor {

/// Undoes or redoes until `position` steps are done. If a step is refused, it stops there and says why.
void goToStep(QWidget* window, Stage& stage, std::size_t position);

class HistoryPanel : public QListWidget, public Panel {
 public:
  HistoryPanel();

 protected:
  void attach() override;
  void showEvent(QShowEvent*) override { refresh(); }

 private:
  void refresh();
};

}  // namespace diorama::editor
