// The View menu: the gizmos, the cameras, hiding, and the layout of the window.

#include <QAction>
#include <QDockWidget>
#include <QIcon>
#include <QMenu>
#include <QMenuBar>
#include <tuple>

#include "base/icons.hpp"
#include "view/hiding.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {

QAction* MainWindow::addViewSwitch(QMenu* menu, const char* text, const char* keys,
                                   bool ViewSettings::* member, const QIcon& icon) {
  const auto flip = [this, member] {
    ViewSettings settings = viewport_->settings();
    settings.*member = !(settings.*member);
    viewport_->setSettings(settings);
  };
  return addCommand(menu,
                    {text, keys, flip, {}, [this, member] { return viewport_->settings().*member; }, icon});
}

void MainWindow::addViewMenu() {
  QMenu* menu = menuBar()->addMenu("&View");
  for (const auto& [text, keys, tool, icon] : {std::tuple{"Select", "Q", Tool::Select, Icon::Select},
                                               std::tuple{"Move", "W", Tool::Move, Icon::Move},
                                               std::tuple{"Rotate", "E", Tool::Rotate, Icon::Rotate},
                                               std::tuple{"Scale", "R", Tool::Scale, Icon::Scale}}) {
    const auto choose = [this, tool = tool] {
      ViewSettings settings = viewport_->settings();
      settings.tool = tool;
      viewport_->setSettings(settings);
    };
    addCommand(menu, {text,
                      keys,
                      choose,
                      {},
                      [this, tool = tool] { return viewport_->settings().tool == tool; },
                      makeIcon(icon)});
  }
  addViewSwitch(menu, "Local Axes", "T", &ViewSettings::local, makeIcon(Icon::Mesh));
  addViewSwitch(menu, "Snap", "Y", &ViewSettings::snapping, makeIcon(Icon::Magnet));
  menu->addSeparator();
  addCameraCommands(menu);
  menu->addSeparator();
  addHidingCommands(menu);
  menu->addSeparator();
  addViewSwitch(menu, "Grid", "G", &ViewSettings::grid, makeIcon(Icon::Grid));
  addViewSwitch(menu, "Markers", "M", &ViewSettings::markers);
  addViewSwitch(menu, "Colliders", "Shift+M", &ViewSettings::colliders);
  addViewSwitch(menu, "Shadows", "", &ViewSettings::shadows);
  addViewSwitch(menu, "Camera Preview", "", &ViewSettings::cameraPreview);
  menu->addSeparator();
  QMenu* views = menu->addMenu("&Views");
  for (const auto& [text, keys, number] :
       {std::tuple{"One View", "Ctrl+1", 1}, std::tuple{"Two Views", "Ctrl+2", 2},
        std::tuple{"Three Views", "Ctrl+3", 3}, std::tuple{"Four Views", "Ctrl+4", 4}}) {
    addCommand(views, {.text = text,
                       .keys = keys,
                       .run = [this, number = number] { viewports_->setShown(number); },
                       .checked = [this, number = number] { return viewports_->shown() == number; }});
  }
  QMenu* panels = menu->addMenu("&Panels");
  QAction* afterDocks = panels->addSeparator();
  addCommand(panels, {"Reset Layout", "", [this] { resetLayout(); }});
  // The sets of tools add their panels later.
  connect(panels, &QMenu::aboutToShow, this, [this, panels, afterDocks] {
    for (const QDockWidget* dock : docks_) panels->insertAction(afterDocks, dock->toggleViewAction());
  });
}

void MainWindow::addCameraCommands(QMenu* menu) {
  addCommand(menu, {"&Frame Selection", "F", [this] { viewport().frameSelection(); }});
  addCommand(menu, {"Front", "1", [this] { viewport().lookFrom({0, 0, 1}); }});
  addCommand(menu, {"Side", "3", [this] { viewport().lookFrom({1, 0, 0}); }});
  addCommand(menu, {"Top", "7", [this] { viewport().lookFrom({0, 1, 0}); }});
  addCommand(menu, {"Orthographic or Perspective", "5", [this] { viewport().toggleOrthographic(); }});
  addCommand(menu, {.text = "Scene Camera",
                    .keys = "0",
                    .run = [this] { viewport().toggleSceneCamera(); },
                    .checked = [this] { return viewport().settings().throughCamera; },
                    .icon = makeIcon(Icon::Camera)});
}

void MainWindow::addHidingCommands(QMenu* menu) {
  const Condition any = [this] { return !stage().selection().empty(); };
  const Condition isolated = [this] { return stage().display.hiddenBeforeIsolation.has_value(); };
  addCommand(menu, {"&Hide in the Editor", "H", [this] { hideSelection(stage()); }, any});
  addCommand(menu, {"&Isolate", "Shift+H", [this] { toggleIsolation(stage()); },
                    [any, isolated] { return any() || isolated(); }, isolated});
  addCommand(menu, {"Show &All", "Alt+H", [this] { revealAll(stage()); },
                    [this, isolated] { return !stage().display.hidden.empty() || isolated(); }});
}

}  // namespace diorama::editor
