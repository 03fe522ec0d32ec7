#include "prefabs/outside_files.hpp"

#include <QDir>
#include <QDirIterator>
#include <QFile>
#include <QFileInfo>
#include <QMimeData>
#include <QRegularExpression>
#include <QUrl>
#include <QtEndian>
#include <algorithm>
#include <diorama/files.hpp>
#include <diorama/import_kind.hpp>
#include <diorama/value.hpp>
#include <string>

#include "base/convert.hpp"
#include "stage/asset_files.hpp"

namespace diorama::editor {
namespace {

/// What a scene, a material file or a glTF model holds; null for any other file.
Value jsonInFile(const QString& path) {
  const QString ending = QFileInfo(path).suffix().toLower();
  if (ending != "json" && ending != "gltf" && ending != "glb") return {};
  std::string bytes = diskFiles()->read(path.toStdString()).value_or("");
  // A binary model has twelve bytes of header, and then its JSON, after that one's length and type.
  if (ending == "glb" && bytes.size() >= 20) bytes = bytes.substr(20, qFromLittleEndian<quint32>(&bytes[12]));
  return Value::parse(bytes).value_or(Value());
}

/// Adds the assets that the strings in the value name from this folder.
void addNamedFiles(const Value& value, const QDir& folder, QStringList& files) {
  static const QRegularExpression kAsset(R"(\.(json|glb|gltf|bin|pack|png|jpe?g|webp|ktx2|hdr|lua|ttf|otf)$)",
                                         QRegularExpression::CaseInsensitiveOption);
  for (const Value& item : value.items()) addNamedFiles(item, folder, files);
  for (const auto& [key, member] : value.members()) {
    if (key != "$schema") addNamedFiles(member, folder, files);
  }
  const QString written = qt(value.asString()).replace('\\', '/');
  if (QDir::isAbsolutePath(written) || !kAsset.match(written).hasMatch()) return;
  for (const QString& name : {written, QUrl::fromPercentEncoding(written.toUtf8())}) {
    const QString path = QDir::cleanPath(folder.filePath(name));
    if (QFileInfo(path).isFile() && !files.contains(path)) files << path;
  }
}

QStringList filesToCopy(const QString& source) {
  QStringList files;
  if (QFileInfo(source).isDir()) {
    for (QDirIterator walk(source, QDir::Files, QDirIterator::Subdirectories); walk.hasNext();)
      files << walk.next();
    return files;
  }
  files << source;
  for (qsizetype i = 0; i < files.size(); ++i)
    addNamedFiles(jsonInFile(files[i]), QFileInfo(files[i]).dir(), files);
  return files;
}

bool holdSameBytes(const QString& a, const QString& b) {
  if (QFileInfo(a).size() != QFileInfo(b).size()) return false;
  const Result<std::string> first = diskFiles()->read(a.toStdString());
  const Result<std::string> second = diskFiles()->read(b.toStdString());
  return first && second && *first == *second;
}

Result<> copyEach(const QStringList& files, const QStringList& copies) {
  QStringList made;
  for (qsizetype i = 0; i < files.size(); ++i) {
    if (QFileInfo::exists(copies[i])) continue;
    QFile file(files[i]);
    if (!QDir().mkpath(QFileInfo(copies[i]).path()) || !file.copy(copies[i])) {
      for (const QString& path : made) QFile::remove(path);
      return fail(
          "write-failed",
          "it cannot be copied to " + copies[i].toStdString() + ": " + file.errorString().toStdString(),
          {files[i].toStdString()});
    }
    made << copies[i];
    QFile::setPermissions(copies[i], QFile::permissions(copies[i]) | QFile::WriteOwner);
  }
  return {};
}

}  // namespace

QStringList localFiles(const QMimeData& data) {
  QStringList paths;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) paths << QDir::cleanPath(url.toLocalFile());
  }
  return paths;
}

bool needsImport(const QString& path) {
  return QFileInfo(path).isDir() ? QDir(path).exists("project.godot")
                                 : importKindOf(path.toStdString()) != ImportKind::None;
}

Result<QString> copyInto(const QString& folder, const QString& source) {
  const QFileInfo original(source);
  if (!original.exists()) return fail("missing-file", "there is no such file", {source.toStdString()});
  if (isInFolder(source, folder))
    return fail("bad-value", "a folder cannot be copied into itself", {source.toStdString()});
  const QStringList files = filesToCopy(source);
  if (files.isEmpty()) return fail("missing-file", "this folder holds no file", {source.toStdString()});
  // The files keep their places relative to one another, and so the paths between them hold.
  QString from = original.path();
  for (const QString& file : files) {
    while (!isInFolder(from, file)) from = QFileInfo(from).path();
  }
  QString to = folder;
  const auto copyOf = [&](const QString& file) {
    return QDir::cleanPath(QDir(to).filePath(QDir(from).relativeFilePath(file)));
  };
  const bool clashes = std::ranges::any_of(files, [&](const QString& file) {
    return QFileInfo::exists(copyOf(file)) && !holdSameBytes(file, copyOf(file));
  });
  if (clashes && (original.isDir() || files.size() == 1)) {
    from = source;
    to = freePathIn(folder, original.fileName());
  } else if (clashes) {
    to = freePathIn(folder, qt(assetKey(source.toStdString())));
  }
  QStringList copies;
  for (const QString& file : files) copies << (file == from ? to : copyOf(file));
  return copyEach(files, copies).map([&] { return source == from ? to : copyOf(source); });
}

}  // namespace diorama::editor
