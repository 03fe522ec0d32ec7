#include "inspector/clip_scrubber.hpp"

#include <QComboBox>
#include <QFontMetrics>
#include <QGridLayout>
#include <QLabel>
#include <QSignalBlocker>
#include <QSizePolicy>
#include <QSlider>
#include <QString>
#include <QToolButton>
#include <algorithm>

#include "base/convert.hpp"
#include "base/icons.hpp"

namespace diorama::editor {
namespace {

constexpr int kPreviewMilliseconds = 16;

bool sameClip(const ClipInfo& a, const ClipInfo& b) { return a.name == b.name && a.duration == b.duration; }

}  // namespace

ClipScrubber::ClipScrubber()
    : clip_(new QComboBox),
      run_(iconButton(makeIcon(Icon::Play), "clipRun", "Preview the clip")),
      time_(new QSlider(Qt::Horizontal)),
      seconds_(plainLabel("", "detail")),
      nextFrame_(kPreviewMilliseconds, [this] { advance(); }) {
  setToolTip("A preview only: the file does not change. An Animator component plays a clip in the game.");
  clip_->setObjectName("clip");
  clip_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  clip_->setAccessibleName("Preview clip");
  time_->setObjectName("clipTime");
  time_->setAccessibleName("Time in the clip");
  time_->setSingleStep(kPreviewMilliseconds);
  time_->setPageStep(10 * kPreviewMilliseconds);
  run_->setCheckable(true);
  seconds_->setMinimumWidth(fontMetrics().horizontalAdvance("00.00 s"));
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(6, 0, 0, 0);
  grid->addWidget(plainLabel("Preview clip", "detail"), 0, 0);
  grid->addWidget(clip_, 0, 1, 1, 2);
  grid->addWidget(run_, 1, 0, Qt::AlignRight);
  grid->addWidget(time_, 1, 1);
  grid->addWidget(seconds_, 1, 2);
  connect(clip_, &QComboBox::activated, this, [this] {
    showRange();
    pose();
  });
  connect(time_, &QSlider::valueChanged, this, [this] { pose(); });
  connect(run_, &QToolButton::toggled, this, [this] {
    clock_.start();
    advance();
  });
}

void ClipScrubber::attach() {
  follow(stage().selectionChanged, [this] { followSelection(); });
  follow(stage().modeChanged, [this] { followSelection(); });
  follow(stage().changed, [this](const StageChanges& changes) {
    if (!changes.edited) return;
    followSelection();
    // An edit drops the pose.
    if (clip_->currentIndex() > 0) pose();
  });
  followSelection();
}

void ClipScrubber::followSelection() {
  const NodeId node = stage().selection().size() == 1 && !stage().playing() ? stage().primary() : NodeId{};
  std::vector<ClipInfo> clips = clipsOf(stage().world(), node);
  if (posed_ == &stage() && node == model_ && std::ranges::equal(clips, clips_, sameClip)) return;
  rest();
  posed_ = &stage();
  model_ = node;
  clips_ = std::move(clips);
  setHidden(clips_.empty());
  clip_->clear();
  clip_->addItem("Rest pose");
  for (const ClipInfo& clip : clips_) clip_->addItem(qt(clip.name));
  showRange();
}

void ClipScrubber::rest() {
  if (clip_->currentIndex() <= 0) return;
  clip_->setCurrentIndex(0);
  (void)showClips(posed_->world(), model_, {});
}

void ClipScrubber::showRange() {
  const int index = clip_->currentIndex() - 1;
  const QSignalBlocker quiet(time_);
  time_->setRange(0, index < 0 ? 0 : static_cast<int>(std::min(clips_[index].duration * 1000, 1e9F)));
  time_->setEnabled(index >= 0);
  run_->setEnabled(index >= 0);
  if (index < 0) {
    run_->setChecked(false);
    seconds_->clear();
  }
}

void ClipScrubber::pose() {
  const int index = clip_->currentIndex() - 1;
  const float seconds = static_cast<float>(time_->value()) / 1000;
  if (index >= 0) seconds_->setText(QString::number(seconds, 'f', 2) + " s");
  stage().report(index < 0 ? showClips(stage().world(), model_, {})
                           : showClip(stage().world(), model_, clips_[index].name, seconds));
}

void ClipScrubber::advance() {
  if (!run_->isChecked()) return;
  time_->setValue(static_cast<int>((time_->value() + clock_.restart()) % (time_->maximum() + 1)));
  nextFrame_.start();
}

}  // namespace diorama::editor
