#include "view/viewports.hpp"

#include <QScopedValueRollback>
#include <algorithm>
#include <utility>

namespace diorama::editor {
namespace {

/// The views go clockwise from the top left.
constexpr std::array<int, Viewports::kMost> kColumnOfView{0, 1, 1, 0};

void shareOutEvenly(QSplitter& splitter) {
  constexpr int kMoreThanAnyScreen = 1 << 14;
  splitter.setSizes(QList<int>(splitter.count(), kMoreThanAnyScreen));
}

}  // namespace

Viewports::Viewports() {
  setObjectName("viewports");
  for (QSplitter*& column : columns_) addWidget(column = new QSplitter(Qt::Vertical));
  for (QSplitter* splitter : {static_cast<QSplitter*>(this), columns_[0], columns_[1]}) {
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(3);
  }
  columns_[1]->hide();
  addView();
  current_ = views_.front();
}

void Viewports::addView() {
  const auto number = static_cast<int>(views_.size());
  auto* view = new Viewport(number, number > 0 ? &first() : nullptr);
  views_.push_back(view);
  if (number > 0) shareSettings(first());
  for (const std::shared_ptr<ViewTool>& tool : tools_) view->addTool(tool);
  if (stageReady()) view->setStage(stage());
  listening_.push_back(view->focused.listen([this, view] { makeCurrent(*view); }));
  listening_.push_back(view->menuWanted.listen([this](QPoint pixel) { menuWanted(pixel); }));
  listening_.push_back(view->settingsChanged.listen([this, view] {
    if (sharing_) return;
    shareSettings(*view);
    changed();
  }));
  columns_.at(kColumnOfView.at(number))->addWidget(view);
}

void Viewports::setShown(int number) {
  shown_ = std::clamp(number, 1, kMost);
  while (std::cmp_less(views_.size(), shown_)) addView();
  if (std::ranges::find(views_, current_) - views_.begin() >= shown_) {
    first().setFocus();
    current_ = &first();
  }
  for (int index = 0; Viewport * view : views_) {
    view->setVisible(index++ < shown_);
    if (view->isHidden()) view->releaseRenderers();
  }
  columns_[1]->setVisible(shown_ > 1);
  for (QSplitter* splitter : {static_cast<QSplitter*>(this), columns_[0], columns_[1]})
    shareOutEvenly(*splitter);
  makeCurrent(*current_);
}

void Viewports::makeCurrent(Viewport& view) {
  current_ = &view;
  for (Viewport* each : views_) {
    each->setStanding(shown_ == 1     ? Viewport::Standing::Alone
                      : each == &view ? Viewport::Standing::Current
                                      : Viewport::Standing::Other);
  }
  if (stageReady()) changed();
}

void Viewports::shareSettings(const Viewport& source) {
  const QScopedValueRollback sharing(sharing_, true);
  for (Viewport* view : views_) {
    if (view == &source) continue;
    ViewSettings settings = source.settings();
    settings.throughCamera = view->settings().throughCamera;
    view->setSettings(settings);
  }
}

void Viewports::addTool(const std::shared_ptr<ViewTool>& tool) {
  tools_.push_back(tool);
  for (Viewport* view : views_) view->addTool(tool);
}

void Viewports::attach() {
  for (Viewport* view : views_) view->setStage(stage());
}

void Viewports::rememberCameras() const {
  for (const Viewport* view : views_) view->rememberCameras();
}

void Viewports::keepCamerasOf(const Stage& other) {
  for (Viewport* view : views_) view->keepCameraOf(other);
}

void Viewports::forget(const Stage& closed) {
  for (Viewport* view : views_) view->forget(closed);
}

}  // namespace diorama::editor
