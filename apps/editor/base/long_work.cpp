#include "base/long_work.hpp"

#include <QDialog>
#include <QLabel>
#include <QMetaObject>
#include <QObject>
#include <QProgressBar>
#include <QScopedValueRollback>
#include <QVBoxLayout>
#include <QWidget>
#include <chrono>
#include <future>

namespace diorama::editor {
namespace {

constexpr std::chrono::milliseconds kUnnoticedWait{250};
constexpr int kPollMilliseconds = 20;

bool longWorkFlag = false;

class ProgressDialog : public QDialog {
 public:
  ProgressDialog(QWidget* window, const QString& text) : QDialog(window) {
    setObjectName("progress");
    setWindowTitle("Diorama");
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    auto* bar = new QProgressBar;
    bar->setRange(0, 0);
    bar->setMinimumWidth(320);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(label);
    layout->addWidget(bar);
  }

  /// The work cannot be stopped half-way.
  void reject() override {}
};

}  // namespace

bool longWorkRunning() { return longWorkFlag; }

void runLongWork(QWidget* window, const QString& label, const std::function<void()>& work) {
  std::future<void> done = std::async(std::launch::async, work);
  if (done.wait_for(kUnnoticedWait) != std::future_status::ready) {
    const QScopedValueRollback running(longWorkFlag, true);
    if (window) window->setUpdatesEnabled(false);
    ProgressDialog dialog(window, label);
    dialog.setUpdatesEnabled(true);
    QTimer poll;
    QObject::connect(&poll, &QTimer::timeout, &dialog, [&] {
      if (done.wait_for(std::chrono::seconds(0)) == std::future_status::ready) dialog.accept();
    });
    poll.start(kPollMilliseconds);
    dialog.exec();
    done.wait();
    if (window) window->setUpdatesEnabled(true);
  }
  done.get();
}

Delay::Delay(int milliseconds, std::function<void()> callback) : milliseconds_(milliseconds) {
  timer_.setSingleShot(true);
  timer_.setTimerType(Qt::PreciseTimer);
  QObject::connect(&timer_, &QTimer::timeout, &timer_, [this, callback = std::move(callback)] {
    if (longWorkRunning()) {
      timer_.start(kPollMilliseconds);
    } else {
      callback();
    }
  });
}

void Delay::start() {
  if (!timer_.isActive()) restart();
}

void Delay::post() {
  QMetaObject::invokeMethod(&timer_, [this] { start(); });
}

}  // namespace diorama::editor
