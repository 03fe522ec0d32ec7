#include "stage/disk_watch.hpp"

#include <QApplication>
#include <QFileInfo>
#include <QGuiApplication>
#include <QObject>
#include <QSet>
#include <QString>
#include <QWindow>
#include <string>
#include <utility>

#include "base/convert.hpp"

namespace diorama::editor {
namespace {

/// Long enough for most programs to finish writing.
constexpr int kWriteMilliseconds = 80;

}  // namespace

DiskWatch::DiskWatch(Stage& stage)
    : stage_(stage),
      refreshSoon_(kWriteMilliseconds,
                   [this] {
                     if (stage_.inGesture()) return refreshSoon_.restart();
                     followFiles();
                     stage_.refresh();
                   }),
      settled_(stage.settled.listen([this] { followFiles(); })) {
  const auto soon = [this] { refreshSoon_.start(); };
  QObject::connect(&watcher_, &QFileSystemWatcher::fileChanged, &watcher_, soon);
  QObject::connect(&watcher_, &QFileSystemWatcher::directoryChanged, &watcher_, soon);
  // Network drives send no events.
  QObject::connect(qApp, &QGuiApplication::focusWindowChanged, &watcher_, soon);
  followFiles();
}

void DiskWatch::followFiles() {
  // A file's watch ends when it is replaced, and a missing file has none: its folder's covers both.
  QSet<QString> wanted;
  for (const std::string& path : stage_.game().files()) {
    wanted << qt(path) << QFileInfo(qt(path)).path();
  }
  for (const QString& watched : watcher_.files() + watcher_.directories()) wanted.remove(watched);
  for (const QString& path : std::as_const(wanted)) {
    if (QFileInfo::exists(path)) watcher_.addPath(path);
  }
}

}  // namespace diorama::editor
