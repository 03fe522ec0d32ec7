/// The undo history. Choosing a row goes to the state after that step.
#pragma once

#include <QListWidget>

#include "stage/panel.hpp"

namespace diorama::editor {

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
