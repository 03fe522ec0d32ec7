#include "stage/disk_watch.hpp"

#include <QApplication>
#include <QDialog>
#include <QFileInfo>
#include <QGuiApplication>
#include <QObject>
#include <QSet>
#include <QString>
#include <QWindow>
#include <algorithm>
#include <string>
#include <utility>

#include "base/convert.hpp"
#include "base/platform.hpp"

namespace diorama::editor {
namespace {

/// Long enough for most programs to finish writing.
constexpr int kWriteMilliseconds = 80;

/// A dialog stops being the modal widget as it closes, but timers still fire until its caller has the answer
/// and destroys it. A refresh in that gap would ask the same question again.
bool isAwaitingAnswer() {
  return std::ranges::any_of(QApplication::topLevelWidgets(),
                             [](QWidget* window) { return qobject_cast<QDialog*>(window) != nullptr; });
}

}  // namespace

DiskWatch::DiskWatch(Stage& stage)
    : stage_(stage),
      refreshSoon_(kWriteMilliseconds, [this] { refresh(); }),
      becameIdle_(stage.becameIdle.listen([this] {
        if (followFiles()) refreshSoon_.start();
      })) {
  const auto soon = [this] { refreshSoon_.start(); };
  QObject::connect(&watcher_, &QFileSystemWatcher::fileChanged, &watcher_, soon);
  QObject::connect(&watcher_, &QFileSystemWatcher::directoryChanged, &watcher_, soon);
  // Network drives send no events.
  QObject::connect(qApp, &QGuiApplication::focusWindowChanged, &watcher_, soon);
  followFiles();
}

void DiskWatch::refresh() {
  // The scene must not change under a drag, nor under a dialog that asks about it.
  if (stage_.inGesture() || isAwaitingAnswer()) return refreshSoon_.restart();
  dropStaleWatches();
  // More may have appeared in a new folder before its watch began, so that calls for another look.
  if (followFiles()) refreshSoon_.start();
  stage_.refresh();
}

void DiskWatch::dropStaleWatches() {
  for (const QString& path : watcher_.files() + watcher_.directories()) {
    if (inodeOf(path) != inodes_.value(path)) watcher_.removePath(path);
  }
}

bool DiskWatch::followFiles() {
  // A missing file or folder can have no watch, but the folder above it tells when it comes back.
  const QString project = qt(stage_.project()) + "/";
  QSet<QString> wanted;
  for (const std::string& file : stage_.watchedFiles()) {
    QString path = qt(absolutePath(file));
    wanted << path;
    do {
      path = QFileInfo(path).path();
      if (wanted.contains(path)) break;
      wanted << path;
    } while (path.startsWith(project) || !QFileInfo::exists(path));
  }
  // A cell that has gone is read anew when it returns. One that has failed, or has edits, is still in use.
  inodes_.removeIf([&](const auto& entry) { return !wanted.contains(entry.key()); });
  for (const QString& watched : watcher_.files() + watcher_.directories()) {
    if (!wanted.remove(watched)) watcher_.removePath(watched);
  }
  bool added = false;
  for (const QString& path : std::as_const(wanted)) {
    const std::uint64_t inode = inodeOf(path);
    if (inode == 0 || !watcher_.addPath(path)) continue;
    inodes_[path] = inode;
    added = true;
  }
  return added;
}

}  // namespace diorama::editor
