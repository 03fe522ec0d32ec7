/// Shows a model at any moment of one of its clips. The pose is never saved.
#pragma once

#include <QElapsedTimer>
#include <QWidget>
#include <diorama/animation.hpp>
#include <vector>

#include "stage/panel.hpp"

class QComboBox;
class QLabel;
class QSlider;
class QToolButton;

namespace diorama::editor {

class ClipScrubber : public QWidget, public Panel {
 public:
  ClipScrubber();

 protected:
  void attach() override;

 private:
  void followSelection();
  void showRange();
  void pose();
  void rest();
  void advance();

  QComboBox* clip_;
  QToolButton* run_;
  /// In milliseconds.
  QSlider* time_;
  QLabel* seconds_;
  /// The stage of `model_`, which lags behind `stage()` until the model is back at rest.
  Stage* posed_ = nullptr;
  NodeId model_;
  std::vector<ClipInfo> clips_;
  QElapsedTimer clock_;
  Delay nextFrame_;
};

}  // namespace diorama::editor
