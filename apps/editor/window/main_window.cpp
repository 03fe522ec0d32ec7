#include "window/main_window.hpp"

#include <QCloseEvent>
#include <QDockWidget>
#include <QFontMetrics>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QScreen>
#include <QSettings>
#include <QSize>
#include <QSizePolicy>
#include <QStatusBar>
#include <QTabWidget>
#include <QToolButton>
#include <QVBoxLayout>
#include <QWidget>
#include <QtAlgorithms>
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "panels/history_panel.hpp"
#include "panels/problems_panel.hpp"
#include "panels/stats_panel.hpp"
#include "window/refactorings.hpp"

namespace diorama::editor {
namespace {

/// The panels in `docks_`.
enum DockIndex : std::uint8_t {
  kOutlinerDock,
  kInspectorDock,
  kAssetsDock,
  kProblemsDock,
  kHistoryDock,
  kStatsDock
};

constexpr std::array<std::pair<const char*, bool ViewSettings::*>, 7> kStoredSwitches{{
    {"view/local", &ViewSettings::local},
    {"view/snapping", &ViewSettings::snapping},
    {"view/grid", &ViewSettings::grid},
    {"view/markers", &ViewSettings::markers},
    {"view/colliders", &ViewSettings::colliders},
    {"view/shadows", &ViewSettings::shadows},
    {"view/cameraPreview", &ViewSettings::cameraPreview},
}};

}  // namespace

MainWindow::MainWindow(const Launch& launch)
    : tabs_(new Tabs(launch)),
      viewports_(new Viewports),
      viewport_(&viewports_->first()),
      outliner_(new Outliner),
      inspector_(new Inspector),
      assets_(new AssetsPanel) {
  setWindowIcon(makeIcon(Icon::Mesh, colors::kAccent));
  auto* centre = new QWidget;
  centre->setObjectName("centre");
  auto* layout = new QVBoxLayout(centre);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(0);
  layout->addWidget(tabs_);
  layout->addWidget(viewports_, 1);
  setCentralWidget(centre);
  panels_.push_back(viewports_);

  addDocks();
  addStatusBar();
  addMenus();
  restoreSettings();
  // Qt gives no name to the buttons that show what does not fit a bar.
  for (const char* name : {"qt_toolbar_ext_button", "qt_menubar_ext_button"}) {
    for (QToolButton* more : findChildren<QToolButton*>(name)) more->setAccessibleName("More commands");
  }
  // Nor to the icon and the cross inside a search box.
  for (const QLineEdit* box : findChildren<QLineEdit*>()) {
    for (QToolButton* button : box->findChildren<QToolButton*>()) {
      if (!button->accessibleName().isEmpty()) continue;
      const bool clears = !box->actions().contains(button->defaultAction());
      button->setAccessibleName(clears ? "Clear the search" : box->accessibleName());
    }
  }

  listen(tabs_->turned, [this](Stage& stage) { turnTo(stage); });
  listen(tabs_->titleChanged, [this] { setWindowTitle(tabs_->title() + " — Diorama"); });
  listen(tabs_->savedAs, [this](const Stage& former) { viewports_->keepCamerasOf(former); });
  listen(tabs_->closeWanted, [this] { commitTyping(); });
  listen(tabs_->closing, [this](const Stage& stage) {
    for (Panel* panel : panels_) panel->forget(stage);
  });
  listen(viewports_->changed, [this] { updateActions(); });
  listen(viewports_->menuWanted,
         [this](QPoint pixel) { showNodeMenu(viewport().mapToGlobal(pixel), toVec(pixel)); });
  listen(outliner_->menuWanted, [this](QPoint onScreen) { showNodeMenu(onScreen, {}); });
  listen(outliner_->frameWanted, [this] { viewport().frameSelection(); });
  listen(outliner_->renamed,
         [this](NodeId node, const std::string& name) { renameNode(this, stage(), node, name); });
  listen(inspector_->openWanted, [this](const std::string& path) { tabs_->openOrExplain(path); });
  listen(inspector_->applyWanted,
         [this](NodeId node, const std::string& field) { applyOverrides(this, stage(), node, field); });
  viewport_->setFocus();
}

MainWindow::~MainWindow() {
  // The panels refer to the stages, which the tabs own.
  if (QWidget* focus = focusWidget()) focus->clearFocus();
  subscriptions_.clear();
  stageSubscriptions_.clear();
  qDeleteAll(docks_);
  delete viewports_;
}

QDockWidget* MainWindow::addDock(const QString& title, QWidget* widget, Qt::DockWidgetArea area) {
  auto* dock = docks_.emplace_back(new QDockWidget(title, this));
  dock->setObjectName(title);
  dock->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
  // The bottom panels share a place and are named by their tabs, so their bar is only a grip.
  auto* bar = new QWidget;
  auto* layout = new QHBoxLayout(bar);
  bar->setAutoFillBackground(true);
  layout->setContentsMargins(0, 3, 0, 3);
  if (area != Qt::BottomDockWidgetArea) layout->addWidget(plainLabel(title, "title"));
  dock->setTitleBarWidget(bar);
  widget->setAutoFillBackground(true);
  dock->setWidget(widget);
  addDockWidget(area, dock);
  panels_.push_back(dynamic_cast<Panel*>(widget));
  return dock;
}

void MainWindow::addDocks() {
  setDockOptions(AllowNestedDocks | AllowTabbedDocks);
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  auto* problems = new ProblemsPanel;
  addDock("Outliner", outliner_, Qt::LeftDockWidgetArea);
  addDock("Inspector", inspector_, Qt::RightDockWidgetArea);
  addDock("Assets", assets_, Qt::BottomDockWidgetArea);
  addDock("Problems", problems, Qt::BottomDockWidgetArea);
  addDock("History", new HistoryPanel, Qt::BottomDockWidgetArea);
  addDock("Statistics", new StatsPanel(*viewport_), Qt::BottomDockWidgetArea);

  listen(assets_->placeWanted, [this](const std::string& path) { viewport().placeAsset(path); });
  listen(assets_->openWanted, [this](const std::string& path) { tabs_->openOrExplain(path); });
  listen(assets_->moveWanted, [this](const std::string& path) {
    // That tab would go on under the old name, and its next save would put the file back there.
    if (tabs_->isOpen(path))
      return stage().notice(fileName(path) + " is open. Close its tab, and then move it.");
    moveAsset(this, stage(), path);
  });
  listen(problems->listed, [this](const Diagnostics& listed) { showProblemCount(listed); });
}

void MainWindow::resetLayout() {
  addDockWidget(Qt::LeftDockWidgetArea, docks_[kOutlinerDock]);
  addDockWidget(Qt::RightDockWidgetArea, docks_[kInspectorDock]);
  addDockWidget(Qt::BottomDockWidgetArea, docks_[kAssetsDock]);
  for (const DockIndex index : {kProblemsDock, kHistoryDock, kStatsDock}) {
    tabifyDockWidget(docks_[index - 1], docks_[index]);
  }
  for (std::size_t index = 0; index < docks_.size(); ++index) {
    QDockWidget* dock = docks_[index];
    // A set of tools shows its own panels when they are wanted. They go below the standard ones.
    index <= kStatsDock ? dock->show() : addDockWidget(dockWidgetArea(dock), dock);
  }
  docks_[kAssetsDock]->raise();
  const int letter = fontMetrics().averageCharWidth();
  resizeDocks({docks_[kOutlinerDock], docks_[kInspectorDock]}, {36 * letter, 50 * letter}, Qt::Horizontal);
  resizeDocks({docks_[kAssetsDock]}, {std::max(150, height() / 5)}, Qt::Vertical);
}

void MainWindow::addStatusBar() {
  statusBar()->setSizeGripEnabled(false);
  QLabel* hint = plainLabel(
      "Orbit: middle or Alt+drag    Pan: add Shift    Fly: right button and WASD    Frame: F    "
      "Select a part: double-click    Snap: hold Ctrl    Commands: Ctrl+K");
  hint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  hint->setIndent(6);
  statusBar()->addWidget(hint, 1);
  problemCount_ = iconButton({}, "problemCount", "Show the problems");
  problemCount_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  statusBar()->addPermanentWidget(problemCount_);
  connect(problemCount_, &QToolButton::clicked, this, &MainWindow::showProblems);
}

void MainWindow::showProblems() {
  docks_[kProblemsDock]->show();
  docks_[kProblemsDock]->raise();
}

void MainWindow::showProblemCount(const Diagnostics& problems) {
  const std::size_t count = problems.size();
  problemCount_->setText(count == 0   ? "No problems"
                         : count == 1 ? "1 problem"
                                      : QString("%1 problems").arg(count));
  problemCount_->setIcon(hasErrors(problems) ? makeIcon(Icon::Error, colors::kRed)
                         : count > 0         ? makeIcon(Icon::Warning, colors::kAmber)
                                             : QIcon());
  docks_[kProblemsDock]->setWindowTitle(count == 0 ? "Problems" : QString("Problems (%1)").arg(count));
}

void MainWindow::restoreSettings() {
  const QSettings stored;
  if (!restoreGeometry(stored.value("window/geometry").toByteArray())) {
    resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
  }
  resetLayout();
  restoreState(stored.value("window/layout").toByteArray());
  ViewSettings settings;
  for (const auto& [key, member] : kStoredSwitches)
    settings.*member = stored.value(key, settings.*member).toBool();
  settings.steps.metres = stored.value("view/metres", settings.steps.metres).toFloat();
  settings.steps.degrees = stored.value("view/degrees", settings.steps.degrees).toFloat();
  viewport_->setSettings(settings);
  viewports_->setShown(stored.value("view/count", 1).toInt());
}

void MainWindow::storeSettings() const {
  QSettings stored;
  stored.setValue("window/geometry", saveGeometry());
  stored.setValue("window/layout", saveState());
  const ViewSettings& settings = viewport_->settings();
  for (const auto& [key, member] : kStoredSwitches) stored.setValue(key, settings.*member);
  stored.setValue("view/metres", static_cast<double>(settings.steps.metres));
  stored.setValue("view/degrees", static_cast<double>(settings.steps.degrees));
  stored.setValue("view/count", viewports_->shown());
  viewports_->rememberCameras();
}

void MainWindow::turnTo(Stage& stage) {
  inspector_->commitTyping();
  for (Panel* panel : panels_) panel->setStage(stage);
  stageSubscriptions_.clear();
  stageSubscriptions_.push_back(stage.selectionChanged.listen([this] { updateActions(); }));
  stageSubscriptions_.push_back(stage.display.changed.listen([this] { updateActions(); }));
  stageSubscriptions_.push_back(stage.problemsWanted.listen([this] { showProblems(); }));
  stageSubscriptions_.push_back(stage.modeChanged.listen([this] { updateActions(); }));
  stageSubscriptions_.push_back(stage.changed.listen([this](const StageChanges& changes) {
    if (changes.edited) updateActions();
  }));
  updateActions();
}

void MainWindow::commitTyping() {
  inspector_->commitTyping();
  outliner_->commitTyping();
}

void MainWindow::closeEvent(QCloseEvent* event) {
  commitTyping();
  event->setAccepted(!longWorkRunning() && !stage().inGesture() && tabs_->mayCloseAll());
  if (event->isAccepted()) storeSettings();
}

}  // namespace diorama::editor
