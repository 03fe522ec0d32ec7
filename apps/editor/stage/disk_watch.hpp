/// Reloads a stage when one of its files changes on disk. It never polls.
#pragma once

#include <QFileSystemWatcher>

#include "stage/stage.hpp"

namespace diorama::editor {

class DiskWatch {
 public:
  explicit DiskWatch(Stage& stage);

 private:
  void followFiles();

  Stage& stage_;
  QFileSystemWatcher watcher_;
  Delay refreshSoon_;
  Subscription settled_;
};

}  // namespace diorama::editor
