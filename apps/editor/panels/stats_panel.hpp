/// What the last frame cost, and the switches that change it.
#pragma once

#include <QWidget>
#include <vector>

#include "view/viewport.hpp"

class QLabel;

namespace diorama::editor {

class StatsPanel : public QWidget, public Panel {
 public:
  explicit StatsPanel(Viewport& viewport);

 protected:
  void attach() override {}
  void showEvent(QShowEvent*) override { refresh(); }

 private:
  void refresh();

  FrameReport last_;
  std::vector<QLabel*> figures_;
  Delay refreshSoon_;
  Subscription drawn_;
};

}  // namespace diorama::editor
