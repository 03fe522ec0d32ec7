// The Build menu: the brushes and their panel, the tools that drag, and the commands that arrange.
#include <QAbstractItemView>
#include <QDockWidget>
#include <QItemSelection>
#include <QMenu>
#include <QMenuBar>
#include <QMimeData>
#include <QToolBar>
#include <QUrl>
#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "base/icons.hpp"
#include "building/arranging.hpp"
#include "building/brush_panel.hpp"
#include "building/brush_tool.hpp"
#include "building/drag_tools.hpp"
#include "building/routes.hpp"
#include "building/settling.hpp"
#include "stage/asset_files.hpp"
#include "window/main_window.hpp"
#include "window/tool_sets.hpp"

namespace diorama::editor {
namespace {

struct BuildTool {
  const char* text;
  const char* keys;
  Tool tool;
  Icon icon;
};

constexpr std::array<BuildTool, 7> kBuildTools{{
    {"&Stamp Brush", "B", Tool::Stamp, Icon::Stamp},
    {"&Tile Brush", "Shift+B", Tool::Tiles, Icon::Tiles},
    {"S&catter Brush", "Ctrl+B", Tool::Scatter, Icon::Scatter},
    {"Drag Along S&urfaces", "Shift+V", Tool::Surface, Icon::Surface},
    {"Snap to &Vertex", "V", Tool::Vertex, Icon::Vertex},
    {"Draw &Route", "P", Tool::Route, Icon::Route},
    {"Si&ze Collider", "C", Tool::Collider, Icon::Collider},
}};

bool isBrushTool(Tool tool) { return tool == Tool::Stamp || tool == Tool::Tiles || tool == Tool::Scatter; }

void addToolChoices(MainWindow& window, QMenu* menu) {
  auto* bar = window.findChild<QToolBar*>("tools");
  QAction* next = window.action("Local Axes");
  for (const BuildTool& entry : kBuildTools) {
    const auto choose = [&window, tool = entry.tool] {
      chooseTool(window.viewport(), tool);
      window.viewport().setFocus();
    };
    const auto chosen = [&window, tool = entry.tool] { return window.viewport().settings().tool == tool; };
    QAction* action =
        window.addCommand(menu, {entry.text, entry.keys, choose, {}, chosen, makeIcon(entry.icon)});
    bar->insertAction(next, action);
    bar->widgetForAction(action)->setAccessibleName(action->objectName());
  }
  bar->insertSeparator(next);
}

/// The brush takes the asset that is selected in the Assets panel.
void followChosenAsset(MainWindow& window, const std::shared_ptr<Brush>& brush) {
  auto* list = window.assets().findChild<QAbstractItemView*>("assets");
  const auto take = [list, brush](const QItemSelection& selected) {
    if (selected.isEmpty()) return;
    const std::unique_ptr<QMimeData> data(list->model()->mimeData({selected.indexes().first()}));
    const std::string path = data ? data->urls().value(0).toLocalFile().toStdString() : "";
    if (!assetKind(path) || path == brush->asset) return;
    brush->asset = path;
    brush->formerPaths.clear();
    brush->arguments.clear();
    brush->changed();
  };
  QObject::connect(list->selectionModel(), &QItemSelectionModel::selectionChanged, list, take);
}

void addBrushes(MainWindow& window, QMenu* menu) {
  const auto brush = std::make_shared<Brush>();
  window.addViewTool(makeStampBrush(window, brush));
  window.addViewTool(makeTileBrush(window, brush));
  window.addViewTool(makeScatterBrush(window, brush));
  followChosenAsset(window, brush);

  auto* panel = new BrushPanel(brush);
  QDockWidget* dock = window.addDock("Brush", panel, Qt::RightDockWidgetArea);
  window.listen(window.viewport().settingsChanged, [&window, dock, panel] {
    const Tool tool = window.viewport().settings().tool;
    dock->setVisible(isBrushTool(tool));
    panel->showTool(tool);
  });
  window.listen(brush->changed, [&window] { repaintTools(window); });

  const auto painting = [&window] { return isBrushTool(window.viewport().settings().tool); };
  const auto adjust = [&window, brush](float sign) {
    return [&window, brush, sign] { adjustBrush(*brush, window.viewport().settings(), sign); };
  };
  window.addCommand(menu, {"Turn Brush Left or Shrink It", "[", adjust(-1), painting});
  window.addCommand(menu, {"Turn Brush Right or Grow It", "]", adjust(1), painting});
}

/// These commands start from where things are shown, which in play is not where the file has them.
MainWindow::Condition editingAtLeast(MainWindow& window, std::size_t nodes) {
  return [&window, nodes] { return window.stage().selection().size() >= nodes && !window.stage().playing(); };
}

void addAlignMenus(MainWindow& window, QMenu* menu) {
  constexpr std::array<std::array<const char*, 3>, 3> kAligning{{
      {"Align Least X", "Align Middle X", "Align Greatest X"},
      {"Align Least Y", "Align Middle Y", "Align Greatest Y"},
      {"Align Least Z", "Align Middle Z", "Align Greatest Z"},
  }};
  constexpr std::array kDistributing{"Distribute Along X", "Distribute Along Y", "Distribute Along Z"};
  QMenu* align = menu->addMenu("&Align");
  QMenu* distribute = menu->addMenu("D&istribute");
  for (int axis = 0; axis < 3; ++axis) {
    align->addSeparator();
    for (const BoxSide side : {BoxSide::Least, BoxSide::Middle, BoxSide::Greatest}) {
      window.addCommand(align, {kAligning.at(axis).at(static_cast<std::size_t>(side)), "",
                                [&window, axis, side] { alignSelection(window.stage(), axis, side); },
                                editingAtLeast(window, 2)});
    }
    window.addCommand(distribute, {kDistributing.at(axis), "",
                                   [&window, axis] { distributeSelection(window.stage(), axis); },
                                   editingAtLeast(window, 3)});
  }
}

void addArranging(MainWindow& window, QMenu* menu) {
  const MainWindow::Condition any = editingAtLeast(window, 1);
  QAction* drop =
      window.addCommand(menu, {"&Drop to Floor", "End", [&window] { dropToFloor(window.stage()); }, any});
  QAction* fall = window.addCommand(
      menu, {"Let &Fall", "Shift+End", [&window] { settleSelection(&window, window.stage()); }, any});
  // In the panels, End goes to the last row.
  for (QAction* action : {drop, fall}) {
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    window.viewports().addAction(action);
  }
  addAlignMenus(window, menu);

  const auto repeater = std::make_shared<Repeater>();
  window.listen(selectionDuplicated(),
                [&window, repeater](Stage& stage, const std::vector<NodeCopy>& copies) {
                  if (&stage == &window.stage()) repeater->remember(stage, copies);
                });
  window.listen(window.tabs().turned, [repeater](Stage&) { repeater->forget(); });
  window.addCommand(menu, {"Duplicate A&gain", "Ctrl+Shift+D",
                           [&window, repeater] { repeater->duplicateAgain(window.stage()); }, any});
  window.addCommand(menu, {"F&ollow Route", "", [&window] { followSelectedRoute(window.stage()); },
                           editingAtLeast(window, 2)});
  window.addCommand(menu, {"S&mooth Route", "", [&window] { smoothSelectedRoute(window.stage()); }, any});
  window.listen(window.nodeMenuOpening, [drop](QMenu& nodeMenu) {
    if (!drop->isEnabled()) return;
    nodeMenu.addSeparator();
    nodeMenu.addAction(drop);
  });
}

}  // namespace

void addBuildingTools(MainWindow& window) {
  auto* menu = new QMenu("&Build", window.menuBar());
  window.menuBar()->insertMenu(window.menu("&Play")->menuAction(), menu);
  addToolChoices(window, menu);
  menu->addSeparator();
  addBrushes(window, menu);
  menu->addSeparator();
  addArranging(window, menu);
  window.addViewTool(makeSurfaceTool(window));
  window.addViewTool(makeVertexTool(window));
  window.addViewTool(makeRouteLines(window));
  window.addViewTool(makeRouteTool(window));
  window.addViewTool(makeColliderTool(window));
}

}  // namespace diorama::editor
