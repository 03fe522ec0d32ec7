/// Work that may take seconds: opening, saving and refactoring.
#pragma once

#include <QString>
#include <QTimer>
#include <atomic>
#include <functional>

class QWidget;

namespace diorama::editor {

/// What work that can be stopped shares with its dialog.
struct WorkProgress {
  /// From 0 to 1.
  std::atomic<float> share = 0;
  /// The user has pressed Cancel.
  std::atomic<bool> cancelled = false;
};

/// Runs `work` on another thread and returns when it is done. If that takes more than a moment, a dialog
/// shows `label` and the program keeps answering the window system; `window` is not redrawn meanwhile.
/// With `progress`, the dialog shows how far the work has come, and has a Cancel button.
void runLongWork(QWidget* window, const QString& label, const std::function<void()>& work,
                 WorkProgress* progress = nullptr);

/// While this is true the other thread owns every game.
bool longWorkRunning();

/// A one-shot timer that waits for the end of any long work, so its callback may use a game.
class Delay {
 public:
  Delay(int milliseconds, std::function<void()> callback);

  /// Does nothing if it is already running.
  void start();
  /// Puts the callback off again.
  void restart() { timer_.start(milliseconds_); }
  void stop() { timer_.stop(); }
  /// The same as `start`, from any thread.
  void post();

 private:
  int milliseconds_;
  QTimer timer_;
};

}  // namespace diorama::editor
