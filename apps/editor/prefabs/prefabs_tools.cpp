// The commands for prefabs and for the project's files, and the menus that hold them.

#include <QAction>
#include <QDockWidget>
#include <QFileDialog>
#include <QFileInfo>
#include <QMenu>
#include <QString>
#include <string>
#include <vector>

#include "base/convert.hpp"
#include "prefabs/asset_commands.hpp"
#include "prefabs/file_drops.hpp"
#include "prefabs/parameters_panel.hpp"
#include "stage/choice_editing.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"
#include "window/main_window.hpp"
#include "window/refactorings.hpp"
#include "window/tool_sets.hpp"

namespace diorama::editor {
namespace {

/// Makes each selected node an instance of a prefab or a model. All else that is written on it stays.
void replaceSelectionWith(Stage& stage, const std::string& path) {
  const World& world = stage.world();
  const std::vector<NodeId> nodes = stage.topmost();
  if (nodes.empty() || !agreesDespiteLock(world, lockOverAny(world, nodes), "Replace")) return;
  const std::string source = assetKind(path) == AssetKind::Model ? "model" : "prefab";
  std::vector<Edit> edits;
  for (const NodeId node : nodes) {
    const std::string old(sourceName(world.source(node)));
    if (world.origin(node) != Origin::Part && !old.empty() && old != source)
      edits.push_back(Edit::unset(world.address(node), old));
    edits.push_back(Edit::set(world.address(node), source, stage.relative(path)));
  }
  if (stage.edit(labelFor(world, "Replace", nodes) + " with " + assetKey(path), edits))
    tellOfEveryChoice(stage, "Replacing");
}

/// The panel takes its room only once it is asked for.
void showParametersPanel(MainWindow& window) {
  auto* dock = window.findChild<QDockWidget*>("Parameters");
  if (dock == nullptr) {
    auto* panel = new ParametersPanel;
    dock = window.addDock("Parameters", panel, Qt::LeftDockWidgetArea);
    panel->setStage(window.stage());
    dock->show();
    window.resizeDocks({dock}, {window.height() / 2}, Qt::Vertical);
  } else {
    dock->setVisible(!dock->isVisible());
  }
  dock->raise();
}

void addPrefabCommands(MainWindow& window) {
  QMenu* menu = window.menu("&Node");
  const auto replace = [&window] {
    const QString path = QFileDialog::getOpenFileName(&window, "Replace With", window.assets().folder(),
                                                      "Prefabs and models (*.scene.json *.glb *.gltf)");
    if (!path.isEmpty()) replaceSelectionWith(window.stage(), path.toStdString());
  };
  const auto oneInstance = [&window] {
    const Stage& stage = window.stage();
    const NodeId node = stage.primary();
    return stage.selection().size() == 1 && stage.world().source(node) == Source::Prefab &&
           stage.world().origin(node) == Origin::File && node != rootOf(stage.world());
  };
  menu->addSeparator();
  const std::vector<QAction*> onNodes{
      window.addCommand(
          menu,
          {"Create Variant…", "",
           [&window] { makeVariantOf(&window, window.stage(), window.stage().primary()); }, oneInstance}),
      window.addCommand(
          menu, {"Replace With…", "", replace, [&window] { return !window.stage().selection().empty(); }})};
  window.addCommand(menu, {"Parameters and Variants", "", [&window] { showParametersPanel(window); }});
  window.listen(window.nodeMenuOpening, [onNodes](QMenu& popup) {
    for (QAction* action : onNodes) {
      if (action->isEnabled()) popup.addAction(action);
    }
  });
  window.listen(window.inspector().parametersWanted, [&window] { showParametersPanel(window); });
  window.listen(window.inspector().exposeWanted, [&window](NodeId node, const std::string& field) {
    exposeAsParameter(&window, window.stage(), node, field);
  });
}

void addFileCommands(MainWindow& window) {
  const auto chooseSource = [&window] {
    const QString source =
        QFileDialog::getOpenFileName(&window, "Import", QFileInfo(qt(window.stage().project())).path(),
                                     "Godot, USD and models (project.godot *.tscn *.scn *.escn *.usd *.usda "
                                     "*.usdc *.usdz *.fbx *.obj *.dae *.stl "
                                     "*.ply);;All files (*)");
    if (!source.isEmpty()) importInto(window, source, window.assets().folder());
  };
  QMenu* menu = window.menu("&File");
  const auto add = [&](QAction* action) { menu->insertAction(window.action("Save"), action); };
  add(window.addCommand(menu, {"New &Layer…", "", [&window] { newVariant(window, window.stage().path()); }}));
  add(window.addCommand(menu, {"&Import…", "", chooseSource}));
  menu->insertSeparator(window.action("Save"));
}

void fillAssetMenu(MainWindow& window, QMenu& menu, const std::string& path) {
  if (QFileInfo(qt(path)).isDir()) {
    menu.addAction("New Folder…", &window, [&window, path] { newFolder(window, qt(path)); });
    menu.addAction("New Scene…", &window, [&window, path] { newScene(window, qt(path)); });
    menu.addAction("New Script…", &window, [&window, path] { newScript(window, qt(path)); });
    return;
  }
  if (assetKind(path) != AssetKind::Script) {
    menu.addAction("Replace the Selection", &window,
                   [&window, path] { replaceSelectionWith(window.stage(), path); })
        ->setEnabled(!window.stage().selection().empty());
    menu.addAction("Create Variant…", &window, [&window, path] { newVariant(window, path); });
  }
  menu.addAction("Duplicate", &window, [&window, path] { duplicateAsset(window, path); });
}

}  // namespace

void addPrefabTools(MainWindow& window) {
  addPrefabCommands(window);
  addFileCommands(window);
  acceptFileDrops(window);
  AssetsPanel& assets = window.assets();
  window.listen(assets.menuOpening,
                [&window](QMenu& menu, const std::string& path) { fillAssetMenu(window, menu, path); });
  window.listen(assets.deleteWanted, [&window](const std::string& path) { deleteAsset(window, path); });
  window.listen(assets.renameWanted, [&window](const std::string& path) {
    if (isClosedOrExplain(window, path)) renameAsset(&window, window.stage(), path);
  });
}

}  // namespace diorama::editor
