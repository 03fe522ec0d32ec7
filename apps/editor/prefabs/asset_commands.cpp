#include "prefabs/asset_commands.hpp"

#include <QDir>
#include <QDirIterator>
#include <QFile>
#include <QFileInfo>
#include <QStringList>
#include <algorithm>
#include <diorama/refactor.hpp>
#include <diorama/starter.hpp>
#include <vector>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "prefabs/import_dialog.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {
namespace {

constexpr qsizetype kMostListedUses = 12;
constexpr const char* kEmptySceneText = "{\n  \"diorama\": 2,\n  \"nodes\": {}\n}\n";
constexpr const char* kNewScriptText = R"(return {
  fields = {},

  update = function(self, dt)
  end,
}
)";

/// A path in the folder that nothing has yet; "" when the user cancels.
QString askNewPath(MainWindow& window, const QString& title, const QString& folder, const QString& suggestion,
                   const QString& ending) {
  const QString free = QFileInfo(freePathIn(folder, suggestion + ending)).fileName().chopped(ending.size());
  QString name = askText(&window, title, "Its name:", free);
  if (name.endsWith(ending)) name.chop(ending.size());
  if (name.isEmpty()) return {};
  QString path = QDir(folder).filePath(name + ending);
  if (name.contains('/') || name.startsWith('.')) {
    window.stage().notice("A name cannot hold a slash or start with a dot.");
  } else if (QFileInfo::exists(path) || window.tabs().isOpen(path.toStdString())) {
    window.stage().notice(name + ending + " exists already. Choose another name.");
  } else {
    return path;
  }
  return {};
}

/// Shows the new file among the assets, or why there is none.
bool showMade(MainWindow& window, const QString& path, const Result<>& made) {
  if (made) window.assets().reveal(path);
  if (!made) showError(&window, QFileInfo(path).fileName() + " was not made.", made.error());
  return made.has_value();
}

QStringList filesAt(const QString& path) {
  if (!QFileInfo(path).isDir()) return {path};
  QStringList files;
  for (QDirIterator walk(path, QDir::Files, QDirIterator::Subdirectories); walk.hasNext();)
    files << walk.next();
  return files;
}

/// The places outside the file or the folder that name it or a file in it.
Uses usesFromOutside(Stage& stage, const QString& path) {
  Uses all;
  for (const QString& file : filesAt(path)) {
    const Result<Uses> uses = findUses(stage.workspace(), file.toStdString());
    if (all.unread.empty()) all.unread = uses ? uses->unread : uses.error().diagnostics;
    for (const Use& use : uses ? uses->list : std::vector<Use>()) {
      if (!isInFolder(path, qt(absolutePath(use.where.file)))) all.list.push_back(use);
    }
  }
  return all;
}

QString describeUses(const Stage& stage, const Uses& uses) {
  QStringList lines;
  for (const Use& use : uses.list) {
    lines << QDir(qt(stage.project())).relativeFilePath(qt(absolutePath(use.where.file))) +
                 (use.where.line > 0 ? ":" + QString::number(use.where.line) : "") + "   " +
                 qt(use.node.empty() ? use.written : use.node);
  }
  const qsizetype count = lines.size();
  if (count > kMostListedUses)
    lines = lines.mid(0, kMostListedUses) << QString("… and %1 more").arg(count - kMostListedUses);
  QString text = count == 0 ? QString("No use of it was found.")
                            : (count == 1 ? QString("This use") : QString("These %1 uses").arg(count)) +
                                  " will no longer load:\n" + lines.join('\n');
  if (!uses.unread.empty()) text += "\n\nNot everything could be searched:\n" + describe(uses.unread);
  return text;
}

/// Two files with one GUID could not be told apart.
Result<> dropGuid(const std::string& path) {
  const Result<std::string> text = diskFiles()->read(path);
  if (!text || !Value::parse(*text).value_or(Value()).find("guid")) return {};
  World world;
  Workspace workspace(world);
  return workspace.open(path).and_then([](const Scene& scene) {
    return scene.edit(Edit::unset("/", "guid")).and_then([&](const Edited& /*edited*/) {
      return scene.save();
    });
  });
}

}  // namespace

void newFolder(MainWindow& window, const QString& parent) {
  const QString path = askNewPath(window, "New Folder", parent, "folder", "");
  if (path.isEmpty()) return;
  showMade(window, path,
           QDir().mkdir(path)
               ? Result<>{}
               : fail("write-failed", "this folder cannot be written to", {parent.toStdString()}));
}

void newScene(MainWindow& window, const QString& folder) {
  const QString path = askNewPath(window, "New Scene", folder, "prefab", ".scene.json");
  if (!path.isEmpty() && showMade(window, path, writeFile(path.toStdString(), kEmptySceneText)))
    window.tabs().openOrExplain(path.toStdString());
}

void newScript(MainWindow& window, const QString& folder) {
  const QString path = askNewPath(window, "New Script", folder, "script", ".lua");
  if (!path.isEmpty()) showMade(window, path, writeFile(path.toStdString(), kNewScriptText));
}

void newVariant(MainWindow& window, const std::string& base) {
  const QFileInfo file(qt(base));
  if (!file.exists())
    return window.stage().notice("Save " + file.fileName() + " first: a variant needs its file.");
  const QString path = askNewPath(window, "Create Variant", file.absolutePath(),
                                  qt(assetKey(base)) + "_variant", ".scene.json");
  if (path.isEmpty()) return;
  Result<> made;
  runLongWork(&window, "Creating the variant…", [&] { made = createVariant(base, path.toStdString()); });
  if (showMade(window, path, made)) window.tabs().openOrExplain(path.toStdString());
}

void duplicateAsset(MainWindow& window, const std::string& path) {
  const QString copy = freePathIn(QFileInfo(qt(path)).path(), fileName(path));
  const Workspace& workspace = window.stage().workspace();
  const bool edited =
      std::ranges::any_of(workspace.unsaved(), [&](const std::string& each) { return samePath(each, path); });
  const Result<> written =
      (edited ? workspace.text(path) : diskFiles()->read(path)).and_then([&](const std::string& bytes) {
        return writeFile(copy.toStdString(), bytes);
      });
  const Result<> made =
      written && assetKind(path) == AssetKind::Scene ? dropGuid(copy.toStdString()) : written;
  if (written && !made) QFile::remove(copy);
  showMade(window, copy, made);
}

bool isClosedOrExplain(MainWindow& window, const std::string& path) {
  for (const QString& file : filesAt(qt(path))) {
    if (!window.tabs().isOpen(file.toStdString())) continue;
    window.stage().notice(QFileInfo(file).fileName() + " is open. Close its tab first.");
    return false;
  }
  return true;
}

void deleteAsset(MainWindow& window, const std::string& path) {
  if (!isClosedOrExplain(window, path)) return;
  Stage& stage = window.stage();
  Uses uses;
  runLongWork(&window, "Looking for uses…", [&] { uses = usesFromOutside(stage, qt(path)); });
  const qsizetype count = filesAt(qt(path)).size();
  const QString what = !QFileInfo(qt(path)).isDir() || count == 0 ? fileName(path)
                       : count == 1                               ? fileName(path) + " and the file in it"
                                    : fileName(path) + QString(" and the %1 files in it").arg(count);
  if (ask(&window, "Delete " + what + "?",
          describeUses(stage, uses) +
              "\n\nUndo does not bring it back, but you can restore it from the trash.",
          {"Move to Trash", "Cancel"}, 1) != 0) {
    return;
  }
  if (QFile file(qt(path)); !file.moveToTrash())
    ask(&window, fileName(path) + " was not deleted.",
        "It cannot be moved to the trash: " + file.errorString(), {"OK"});
  stage.refresh();
  window.assets().reveal({});
}

void importInto(MainWindow& window, const QString& source, const QString& parent) {
  const QFileInfo file(source);
  const QDir project(qt(window.stage().project()));
  const QString name = file.isDir()               ? file.fileName()
                       : file.suffix() == "godot" ? file.dir().dirName()
                                                  : file.baseName();
  const QString folder =
      askText(&window, "Import " + file.fileName(), "The folder to write, from the project's folder:",
              project.relativeFilePath(QDir(parent).filePath(name)));
  if (folder.isEmpty()) return;
  auto* dialog =
      new ImportDialog(&window, file.absoluteFilePath(), QDir::cleanPath(project.filePath(folder)));
  dialog->imported = [&window](const std::string& scene) { window.assets().reveal(qt(scene)); };
  dialog->openWanted = [&window](const std::string& scene) { window.tabs().openOrExplain(scene); };
  dialog->show();
}

}  // namespace diorama::editor
