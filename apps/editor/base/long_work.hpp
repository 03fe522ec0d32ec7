/// Work that may take seconds: opening, saving and refactoring.
#pragma once

#include <QString>
#include <QTimer>
#include <functional>

class QWidget;

namespace diorama::editor {

/// Runs `work` on another thread and returns when it is done. If that takes more than a moment, a dialog
/// shows `label` and the program keeps answering the window system; `window` is not redrawn meanwhile.
void runLongWork(QWidget* window, const QString& label, const std::function<void()>& work);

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
