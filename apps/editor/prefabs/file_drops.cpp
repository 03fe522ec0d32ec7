#include "prefabs/file_drops.hpp"

#include <QApplication>
#include <QDropEvent>
#include <QFileInfo>
#include <QObject>
#include <QStringList>
#include <QTimer>
#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "prefabs/asset_commands.hpp"
#include "prefabs/outside_files.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"
#include "window/main_window.hpp"
#include "window/refactorings.hpp"

namespace diorama::editor {
namespace {

bool mustBeBroughtIn(const Stage& stage, const QString& file) {
  return needsImport(file) || !isInFolder(qt(stage.project()), file);
}

/// The program that the files come from waits until the drop is answered, so dialogs come after that.
void afterDrop(MainWindow& window, std::function<void()> work) {
  QTimer::singleShot(0, &window, [&window, stage = &window.stage(), work = std::move(work)] {
    if (!longWorkRunning() && &window.stage() == stage && !stage->inGesture()) work();
  });
}

/// Copies in or imports those that need it. Returns the files that the project has now, which leaves out
/// imports, since those take their time.
QStringList bringIn(MainWindow& window, const QStringList& files, const QString& folder) {
  QStringList present;
  QStringList copied;
  for (const QString& file : files) {
    if (!mustBeBroughtIn(window.stage(), file)) {
      present << file;
    } else if (needsImport(file)) {
      importInto(window, file, folder);
    } else {
      const QString name = QFileInfo(file).fileName();
      Result<QString> copy;
      runLongWork(&window, "Copying " + name + "…", [&] { copy = copyInto(folder, file); });
      if (!copy) showError(&window, name + " was not copied.", copy.error());
      if (copy) copied << *copy;
    }
  }
  if (!copied.isEmpty()) {
    window.assets().reveal(copied.last());
    window.stage().notice(copied.size() == 1
                              ? "Copied into the project as " +
                                    qt(window.stage().relative(copied[0].toStdString())) + "."
                              : QString("Copied %1 files into the project.").arg(copied.size()));
  }
  return present + copied;
}

void dropOnFolder(MainWindow& window, const QStringList& files, const QString& folder) {
  QStringList outside;
  for (const QString& file : files) {
    if (!isInFolder(qt(window.stage().project()), file)) {
      outside << file;
    } else if (QFileInfo(file).path() != folder && isClosedOrExplain(window, file.toStdString())) {
      moveAssetTo(&window, window.stage(), file.toStdString(),
                  (folder + "/" + QFileInfo(file).fileName()).toStdString());
    }
  }
  bringIn(window, outside, folder);
}

void dropOnRows(MainWindow& window, const QStringList& files, NodeId parent, NodeId before) {
  Stage& stage = window.stage();
  const World& world = stage.world();
  std::vector<std::string> assets;
  for (const QString& file : bringIn(window, files, window.assets().folder())) {
    if (assetKind(file.toStdString())) assets.push_back(file.toStdString());
  }
  if (assets.empty() || !agreesDespiteLock(world, lockOver(world, parent), "Add")) return;
  // An index counts only the siblings that this file defines.
  std::optional<std::size_t> index;
  if (before) {
    const std::vector<NodeId> siblings = parent ? world.children(parent) : world.roots();
    index = std::count_if(siblings.begin(), std::ranges::find(siblings, before),
                          [&](NodeId sibling) { return world.origin(sibling) == Origin::File; });
  }
  std::vector<Edit> edits;
  std::vector<std::string> components;
  for (const std::string& path : assets) {
    const std::optional<Value> node = assetNode(stage, path);
    if (node) edits.push_back(Edit::add("", *node, parent ? world.address(parent) : "", index));
    if (node && index) ++*index;
    if (!node) components.push_back(path);
  }
  if (!components.empty() && (!parent || before))
    return stage.notice(fileName(components[0]) + " is a component: drop it on a node's name.");
  const std::string label =
      "Add " + (assets.size() == 1 ? assetKey(assets[0]) : std::to_string(assets.size()) + " assets");
  stage.beginGesture(label);
  const std::optional<std::vector<NodeId>> added = stage.edit(label, edits);
  for (const std::string& path : components) attachScript(stage, parent, path);
  stage.endGesture(added.has_value());
  if (added && !added->empty()) stage.select(*added);
}

/// A viewport places the project's own assets itself. This takes the drags of other files from all of them.
class OutsideDrops : public QObject {
 public:
  explicit OutsideDrops(MainWindow& window) : QObject(&window), window_(window) {
    qApp->installEventFilter(this);
  }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override {
    const QEvent::Type type = event->type();
    if (type != QEvent::DragEnter && type != QEvent::DragMove && type != QEvent::Drop) return false;
    auto* viewport = dynamic_cast<Viewport*>(watched);
    if (viewport == nullptr || viewport->window() != &window_ || longWorkRunning()) return false;
    auto* drag = static_cast<QDropEvent*>(event);
    const QStringList files = localFiles(*drag->mimeData());
    if (std::ranges::none_of(files,
                             [&](const QString& file) { return mustBeBroughtIn(window_.stage(), file); }))
      return false;
    drag->setDropAction(Qt::CopyAction);
    drag->accept();
    if (type == QEvent::Drop) {
      viewport->setFocus();
      afterDrop(window_, [this, files, pixel = toVec(drag->position())] { place(files, pixel); });
    }
    return true;
  }

 private:
  /// Several files would land in a heap, so they are only brought in.
  void place(const QStringList& files, Vec2 pixel) const {
    const QStringList present = bringIn(window_, files, window_.assets().folder());
    const std::string path = present.size() == 1 ? present[0].toStdString() : "";
    if (!assetKind(path)) return;
    if (const std::optional<Value> node = assetNode(window_.stage(), path))
      window_.viewport().place(assetKey(path), *node, pixel);
  }

  MainWindow& window_;
};

}  // namespace

void acceptFileDrops(MainWindow& window) {
  new OutsideDrops(window);
  window.listen(window.assets().filesDropped, [&window](const QStringList& files, const QString& folder) {
    afterDrop(window, [&window, files, folder] { dropOnFolder(window, files, folder); });
  });
  window.listen(
      window.outliner().filesDropped, [&window](const QStringList& files, NodeId parent, NodeId before) {
        afterDrop(window, [&window, files, parent, before] { dropOnRows(window, files, parent, before); });
      });
}

}  // namespace diorama::editor
