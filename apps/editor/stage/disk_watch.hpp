/// Reloads a stage when one of its files changes on disk. It never polls.
#pragma once

#include <QFileSystemWatcher>
#include <QHash>
#include <QString>
#include <cstdint>

#include "stage/stage.hpp"

namespace diorama::editor {

class DiskWatch {
 public:
  explicit DiskWatch(Stage& stage);

 private:
  void refresh();
  /// Watches the files in use and the folders that lead to them, and no others. True if that added a watch.
  bool followFiles();
  /// A watch stays with a file or a folder that is moved away, and says nothing of what takes its place.
  void dropStaleWatches();

  Stage& stage_;
  QFileSystemWatcher watcher_;
  /// What each watched path led to when its watch began.
  QHash<QString, std::uint64_t> inodes_;
  Delay refreshSoon_;
  Subscription becameIdle_;
};

}  // namespace diorama::editor
