#include "base/long_work.hpp"

#include <QDialog>
#include <QLabel>
#include <QMetaObject>
#include <QObject>
#include <QProgressBar>
#include <QPushButton>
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
  ProgressDialog(QWidget* window, const QString& text, WorkProgress* progress)
      : QDialog(window), progress_(progress), bar_(new QProgressBar) {
    setObjectName("progress");
    setWindowTitle("Diorama");
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    bar_->setRange(0, 0);
    bar_->setMinimumWidth(320);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(label);
    layout->addWidget(bar_);
    if (progress == nullptr) return;
    cancel_ = new QPushButton("Cancel");
    layout->addWidget(cancel_, 0, Qt::AlignRight);
    connect(cancel_, &QPushButton::clicked, this, [this] { reject(); });
  }

  /// The bar only swings until the work can tell, and again for whatever follows its end.
  void showProgress() {
    const int percent = progress_ != nullptr ? static_cast<int>(progress_->share * 100) : 0;
    bar_->setRange(0, percent > 0 && percent < 100 ? 100 : 0);
    bar_->setValue(percent);
  }

  /// It stays until the work has ended.
  void reject() override {
    if (progress_ == nullptr) return;
    progress_->cancelled = true;
    cancel_->setEnabled(false);
  }

 private:
  WorkProgress* progress_;
  QProgressBar* bar_;
  QPushButton* cancel_ = nullptr;
};

}  // namespace

bool longWorkRunning() { return longWorkFlag; }

void runLongWork(QWidget* window, const QString& label, const std::function<void()>& work,
                 WorkProgress* progress) {
  std::future<void> done = std::async(std::launch::async, work);
  if (done.wait_for(kUnnoticedWait) != std::future_status::ready) {
    const QScopedValueRollback running(longWorkFlag, true);
    if (window) window->setUpdatesEnabled(false);
    ProgressDialog dialog(window, label, progress);
    dialog.setUpdatesEnabled(true);
    QTimer poll;
    QObject::connect(&poll, &QTimer::timeout, &dialog, [&] {
      dialog.showProgress();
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
