// The commands of the window, with their shortcuts, and the menus that hold them. View has a file of its own.

#include <QAction>
#include <QFileDialog>
#include <QFileInfo>
#include <QIcon>
#include <QKeySequence>
#include <QLineEdit>
#include <QMainWindow>
#include <QMenu>
#include <QMenuBar>
#include <QStatusBar>
#include <QString>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "base/icons.hpp"
#include "panels/history_panel.hpp"
#include "stage/node_edits.hpp"
#include "window/command_search.hpp"
#include "window/main_window.hpp"
#include "window/refactorings.hpp"
#include "window/tool_sets.hpp"

namespace diorama::editor {
namespace {

QString commandName(const char* text) { return QString(text).remove('&').remove("…"); }

void selectAllInSight(Stage& stage) {
  selectAll(stage);
  std::vector<NodeId> nodes = stage.selection();
  if (std::erase_if(nodes, [&](NodeId node) { return stage.display.hides(stage.world(), node); }) > 0)
    stage.select(nodes);
}

}  // namespace

QAction* MainWindow::addCommand(QMenu* menu, Command command) {
  auto* action = new QAction(command.icon, command.text, this);
  action->setObjectName(commandName(command.text));
  action->setShortcuts(QKeySequence::listFromString(command.keys));
  action->setCheckable(static_cast<bool>(command.checked));
  if (command.checked) action->setIconVisibleInMenu(false);
  const QString keys = action->shortcut().toString(QKeySequence::NativeText);
  action->setToolTip(action->objectName() + (keys.isEmpty() ? "" : " (" + keys + ")"));
  connect(action, &QAction::triggered, this, [this, run = command.run] {
    commitTyping();
    if (!stage().inGesture()) run();
    updateActions();
  });
  menu->addAction(action);
  commands_.emplace_back(action, std::move(command));
  return action;
}

QAction* MainWindow::action(const char* text) const {
  return findChild<QAction*>(text, Qt::FindDirectChildrenOnly);
}

QMenu* MainWindow::menu(const QString& title) const {
  for (const QAction* entry : menuBar()->actions()) {
    if (entry->text() == title) return entry->menu();
  }
  return nullptr;
}

void MainWindow::updateActions() {
  for (const auto& [action, command] : commands_) {
    if (command.enabled) action->setEnabled(command.enabled());
    if (command.checked) action->setChecked(command.checked());
  }
}

void MainWindow::addMenus() {
  addFileMenu();
  addEditMenu();
  addAddMenu();
  addNodeMenu();
  addViewMenu();
  addPlayMenu();
  addToolBar();
  addBuildingTools(*this);
  addPrefabTools(*this);
  addTeamTools(*this);
  addCellCommands(*this);
}

void MainWindow::addFileMenu() {
  QMenu* menu = menuBar()->addMenu("&File");
  const auto open = [this] {
    const QString path = QFileDialog::getOpenFileName(this, "Open", QFileInfo(qt(stage().path())).path(),
                                                      "Scenes (*.json *.pack *.glb *.gltf);;All files (*)");
    if (!path.isEmpty()) tabs_->openOrExplain(path.toStdString());
  };
  addCommand(menu, {"&New", "Ctrl+N", [this] { stage().report(tabs_->create()); }});
  addCommand(menu, {.text = "&Open…", .keys = "Ctrl+O", .run = open, .icon = makeIcon(Icon::Folder)});
  QMenu* recent = menu->addMenu("Open &Recent");
  recent->setObjectName("recent");
  connect(menu, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& path : Tabs::recentFiles()) {
      if (!QFileInfo::exists(path)) continue;
      recent->addAction(plainCaption(path), this, [this, path] { tabs_->openOrExplain(path.toStdString()); });
    }
    recent->setEnabled(!recent->isEmpty());
  });
  menu->addSeparator();
  const auto save = [this] {
    if (tabs_->save(tabs_->currentIndex())) statusBar()->showMessage("  Saved " + qt(stage().path()), 3000);
  };
  addCommand(menu, {.text = "&Save", .keys = "Ctrl+S", .run = save, .icon = makeIcon(Icon::Save)});
  addCommand(menu, {"Save &As…", "Ctrl+Shift+S", [this] { tabs_->saveAs(tabs_->currentIndex()); }});
  menu->addSeparator();
  addCommand(menu, {"Next &Tab", "Ctrl+Tab",
                    [this] { tabs_->setCurrentIndex((tabs_->currentIndex() + 1) % tabs_->count()); }});
  addCommand(menu, {"&Close Tab", "Ctrl+W", [this] { tabs_->closeTab(tabs_->currentIndex()); }});
  addCommand(menu, {"&Quit", "Ctrl+Q", [this] { close(); }});
}

void MainWindow::removeSelection(bool cut) {
  // Someone who works in the outliner takes its rows for the whole selection.
  const NodeId hidden = outliner_->hasFocus() ? outliner_->hiddenSelected() : NodeId{};
  if (hidden && ask(this, qt(stage().world().address(hidden)) + " is selected, but the search hides it.",
                    "Every selected node would go, listed or not.",
                    {cut ? "Cut Anyway" : "Delete Anyway", "Cancel"}, 1) != 0) {
    return;
  }
  deleteSelection(stage(), cut);
}

void MainWindow::addEditMenu() {
  QMenu* menu = menuBar()->addMenu("&Edit");
  const Condition any = [this] { return !stage().selection().empty(); };
  addCommand(menu, {"&Undo",
                    "Ctrl+Z",
                    [this] { goToStep(this, stage(), stage().workspace().historyPosition() - 1); },
                    [this] { return stage().workspace().canUndo(); },
                    {},
                    makeIcon(Icon::Undo)});
  addCommand(menu, {"&Redo",
                    "Ctrl+Shift+Z; Ctrl+Y",
                    [this] { goToStep(this, stage(), stage().workspace().historyPosition() + 1); },
                    [this] { return stage().workspace().canRedo(); },
                    {},
                    makeIcon(Icon::Redo)});
  menu->addSeparator();
  addCommand(menu, {"Cu&t", "Ctrl+X", [this] { removeSelection(true); }, any});
  addCommand(menu, {"&Copy", "Ctrl+C", [this] { copySelection(stage()); }, any});
  addCommand(menu, {"&Paste", "Ctrl+V", [this] { pasteClipboard(stage()); }});
  addCommand(menu, {"&Duplicate", "Ctrl+D", [this] { duplicateSelection(stage()); }, any});
  addCommand(menu, {"De&lete", "Del", [this] { removeSelection(false); }, any});
  menu->addSeparator();
  addCommand(menu, {"Select &All", "Ctrl+A", [this] {
                      outliner_->rows().searching() ? outliner_->selectMatches() : selectAllInSight(stage());
                    }});
  addCommand(menu, {"Select &None", "Ctrl+Shift+A", [this] { stage().select({}); }, any});
  addCommand(menu, {"&Find", "Ctrl+F", [this] {
                      outliner_->parentWidget()->show();
                      outliner_->findChild<QLineEdit*>("outlinerSearch")->setFocus();
                    }});
  addCommand(menu, {"Search Co&mmands…", "Ctrl+K", [search = new CommandSearch(*this)] { search->open(); }});
}

void MainWindow::addNodeMenu() {
  QMenu* menu = menuBar()->addMenu("&Node");
  const Condition any = [this] { return !stage().selection().empty(); };
  const auto one = [this](const std::function<bool(const World&, NodeId)>& test) -> Condition {
    return
        [this, test] { return stage().selection().size() == 1 && test(stage().world(), stage().primary()); };
  };
  const auto rename = [this] {
    outliner_->parentWidget()->show();
    outliner_->parentWidget()->raise();
    outliner_->beginRename();
  };
  addCommand(menu, {"&Rename", "F2", rename, any});
  addCommand(menu, {"&Group", "Ctrl+G", [this] { groupSelection(stage()); }, any});
  addCommand(menu, {"Visible or &Invisible", "Ctrl+H",
                    [this] { flipSwitch(stage(), stage().selection(), "visible"); }, any});
  addCommand(menu,
             {"&Lock or Unlock", "L", [this] { flipSwitch(stage(), stage().selection(), "locked"); }, any});
  addCommand(menu,
             {"Align with &View", "Ctrl+Shift+F", [this] { viewport().alignSelectionWithView(); }, any});
  menu->addSeparator();
  addRootMenu(*menu);
  addCommand(
      menu, {"&Open Prefab", "Ctrl+E", [this] { tabs_->openOrExplain(prefabOf(stage(), stage().primary())); },
             one([this](const World&, NodeId node) { return !prefabOf(stage(), node).empty(); })});
  addCommand(menu, {"&Apply to Prefab", "", [this] { applyOverrides(this, stage(), stage().primary(), ""); },
                    one([](const World& world, NodeId node) {
                      return world.source(node) == Source::Prefab || !world.overridden(node).empty();
                    })});
  addCommand(menu, {"&Extract as Prefab…", "", [this] { extractPrefab(this, stage(), stage().primary()); },
                    one([](const World& world, NodeId node) { return world.origin(node) == Origin::File; })});
  addCommand(menu, {"&Unpack Prefab", "", [this] { unpackPrefab(this, stage(), stage().primary()); },
                    one([](const World& world, NodeId node) {
                      return world.source(node) == Source::Prefab && world.origin(node) == Origin::File;
                    })});
}

void MainWindow::addPlayMenu() {
  QMenu* menu = menuBar()->addMenu("&Play");
  const Condition playing = [this] { return stage().playing(); };
  const Condition paused = [this] { return stage().playing() && stage().game().paused(); };
  const auto play = [this, paused] {
    paused() ? stage().setPaused(false) : stage().setPlaying(!stage().playing());
  };
  addCommand(menu, {"&Play", "F5", play, {}, playing, makeIcon(Icon::Play, colors::kGreen)});
  addCommand(menu, {"Pa&use", "F6", [this, paused] { stage().setPaused(!paused()); }, playing, paused,
                    makeIcon(Icon::Pause)});
  addCommand(menu, {"S&tep", "F7", [this] { stage().stepOnce(); }, {}, {}, makeIcon(Icon::Step)});
  addCommand(menu, {"&Stop", "F8", [this] { stage().setPlaying(false); }, playing, {}, makeIcon(Icon::Stop)});
  menu->addSeparator();
  addCommand(menu, {"&Free Camera", "F9", [this] { viewport_->toggleFreeCamera(); }, playing,
                    [this] { return viewport_->hasFreeCamera(); }});
}

}  // namespace diorama::editor
