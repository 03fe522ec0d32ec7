#include "stage/asset_files.hpp"

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>
#include <set>
#include <tuple>

#include "base/convert.hpp"

namespace diorama::editor {
namespace {

/// A scene that was opened in a home folder makes all of that the project.
constexpr qsizetype kMostFolders = 2000;

/// A factory's file ends by returning a function; a component's returns a table.
bool isFactory(const std::string& path) {
  static const QRegularExpression kReturnsFunction(
      R"(^return\s+function\b|^(?:local\s+)?function\s+(\w+)\b[\s\S]*^return\s+\1\s*$)",
      QRegularExpression::MultilineOption);
  return kReturnsFunction.match(qt(diskFiles()->read(path).value_or(""))).hasMatch();
}

}  // namespace

std::optional<AssetKind> assetKind(std::string_view path) {
  const QString name = qt(path).toLower();
  if (name.endsWith(".scene.json")) return AssetKind::Scene;
  if (name.endsWith(".glb") || name.endsWith(".gltf")) return AssetKind::Model;
  return name.endsWith(".lua") ? std::optional(AssetKind::Script) : std::nullopt;
}

std::string assetKey(const std::string& path) {
  QString key = QFileInfo(qt(path)).baseName();
  while (key.startsWith("__")) key.remove(0, 1);
  return key.isEmpty() ? "node" : key.toStdString();
}

QString assetEnding(const QString& name) {
  static const QRegularExpression kEnding(R"((\.(scene|material))?\.[^.]+$)");
  return kEnding.match(name).captured();
}

QString freePathIn(const QString& folder, const QString& name) {
  const QString ending = assetEnding(name);
  QString path = QDir(folder).filePath(name);
  for (int number = 2; QFileInfo::exists(path) || QFileInfo(path).isSymLink(); ++number)
    path = QDir(folder).filePath(name.chopped(ending.size()) + QString::number(number) + ending);
  return path;
}

bool isInFolder(const QString& folder, const QString& path) {
  return !(QDir(folder).relativeFilePath(path) + "/").startsWith("../");
}

std::optional<Value> assetNode(const Stage& stage, const std::string& path) {
  const std::string relative = stage.relative(path);
  const auto kind = assetKind(path);
  if (kind != AssetKind::Script)
    return Value::Object{{kind == AssetKind::Model ? "model" : "prefab", relative}};
  if (!isFactory(path)) return std::nullopt;
  return Value::Object{{"make", Value::Object{{"fn", relative}}}};
}

AssetListing listAssets(const QString& project, const std::atomic<bool>& stop) {
  AssetListing listing{{}, {project}};
  std::set<std::tuple<AssetKind, QString, QString>> found;
  for (qsizetype next = 0; next < listing.folders.size() && !stop; ++next) {
    const QDir folder(listing.folders[next]);
    if (next > 0 && folder.exists("CMakeCache.txt")) continue;
    for (const QFileInfo& entry : folder.entryInfoList(QDir::AllEntries | QDir::NoDotAndDotDot)) {
      if (!entry.isDir()) {
        const auto kind = assetKind(entry.fileName().toStdString());
        if (kind) found.emplace(*kind, entry.fileName().toLower(), entry.filePath());
      } else if (entry.fileName() != "node_modules" && listing.folders.size() < kMostFolders &&
                 !(entry.isSymLink() && folder.canonicalPath().startsWith(entry.canonicalFilePath()))) {
        listing.folders << entry.filePath();
      }
    }
  }
  for (const auto& [kind, name, path] : found) listing.files << path;
  return listing;
}

}  // namespace diorama::editor
