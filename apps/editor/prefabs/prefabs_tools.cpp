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

/// Makes a node an instance, and returns it. A choice can swap the file of an instance, but no other source,
/// so it leaves such a node out and adds a copy.
Result<NodeId> replaceSource(Stage& stage, NodeId node, const std::string& source, const std::string& path) {
  const World& world = stage.world();
  const ChoiceEditing* editing = ChoiceEditing::on(stage);
  const bool isInstance = world.source(node) == Source::Prefab || world.source(node) == Source::Model;
  if (editing != nullptr && !isInstance && !editing->adds(node)) {
    return copyIntoEditedChoice(stage, node).and_then([&](NodeId copy) {
      stage.notice(qt("In " + editing->choice + ", " + world.address(copy) + " stands for " +
                      world.address(node) + ", which the other choices keep."));
      return stage.apply(Edit::remove(world.address(node))).and_then([&](const Edited&) {
        return replaceSource(stage, copy, source, path);
      });
    });
  }
  const std::string address = world.address(node);
  const std::string old(sourceName(world.source(node)));
  Result<Edited> done;
  if ((world.origin(node) != Origin::Part || editing != nullptr) && !old.empty() && old != source)
    done = stage.apply(Edit::unset(address, old));
  if (done) done = stage.apply(Edit::set(address, source, path));
  return done.map([&](const Edited&) { return world.find(address); });
}

/// Makes each selected node an instance of a prefab or a model. All else that is written on it stays.
void replaceSelectionWith(Stage& stage, const std::string& path) {
  const World& world = stage.world();
  std::vector<NodeId> nodes = stage.topmost();
  if (nodes.empty() || !agreesDespiteLock(world, lockOverAny(world, nodes), "Replace")) return;
  const std::string source = assetKind(path) == AssetKind::Model ? "model" : "prefab";
  const bool done =
      stage.change(labelFor(world, "Replace", nodes) + " with " + assetKey(path), [&]() -> Result<> {
        for (NodeId& node : nodes) {
          const Result<NodeId> replaced = replaceSource(stage, node, source, stage.relative(path));
          if (!replaced) return fail(replaced.error());
          node = *replaced;
        }
        return {};
      });
  if (done && ChoiceEditing::on(stage) != nullptr) stage.select(nodes);
}

/// The panel takes its room only once it is asked for.
ParametersPanel& showParametersPanel(MainWindow& window) {
  auto* dock = window.findChild<QDockWidget*>("Parameters");
  if (dock == nullptr) {
    auto* panel = new ParametersPanel;
    dock = window.addDock("Parameters", panel, Qt::LeftDockWidgetArea);
    panel->setStage(window.stage());
    dock->show();
    window.resizeDocks({dock}, {window.height() / 2}, Qt::Vertical);
  }
  dock->show();
  dock->raise();
  return dynamic_cast<ParametersPanel&>(*dock->widget());
}

void toggleParametersPanel(MainWindow& window) {
  auto* dock = window.findChild<QDockWidget*>("Parameters");
  if (dock != nullptr && dock->isVisible()) return dock->hide();
  showParametersPanel(window);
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
  window.addCommand(menu, {"Parameters and Variants", "", [&window] { toggleParametersPanel(window); }});
  window.listen(window.nodeMenuOpening, [onNodes](QMenu& popup) {
    for (QAction* action : onNodes) {
      if (action->isEnabled()) popup.addAction(action);
    }
  });
  window.listen(window.inspector().parametersWanted, [&window] { toggleParametersPanel(window); });
  window.listen(window.outliner().choiceWanted, [&window](const std::string& set, const std::string& choice) {
    showParametersPanel(window).editChoice(set, choice);
  });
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
