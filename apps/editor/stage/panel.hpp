/// What every part of the window that shows the current stage has in common.
#pragma once

#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

class Panel {
 public:
  virtual ~Panel() = default;

  /// Turns to a stage, which must outlive the next call. A panel is given one before it is shown.
  void setStage(Stage& stage) {
    subscriptions_.clear();
    stage_ = &stage;
    attach();
  }
  /// The stage is about to close, and is not the current one.
  virtual void forget(const Stage&) {}

 protected:
  Stage& stage() const { return *stage_; }
  /// False before the first stage, and while another thread works on it.
  bool stageReady() const { return stage_ != nullptr && !longWorkRunning(); }
  /// Shows the new stage, and listens to it through `follow`.
  virtual void attach() = 0;

  template <class... Arguments, class Listener>
  void follow(Signal<Arguments...>& signal, Listener listener) {
    subscriptions_.push_back(signal.listen(std::move(listener)));
  }

 private:
  Stage* stage_ = nullptr;
  std::vector<Subscription> subscriptions_;
};

}  // namespace diorama::editor
