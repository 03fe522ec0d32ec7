/// Copies of unsaved work, which outlive an editor that is killed.
#pragma once

#include <QDateTime>
#include <QLockFile>
#include <QString>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

struct UnsavedText {
  std::string path;
  std::string text;
  /// The text that the edits started from. The records of older editors lack it.
  std::optional<std::string> base;
  /// If the file has been moved to `path` since: where it was, which is where the paths in both texts start.
  std::string formerPath{};
};

struct UnsavedWork {
  /// The file that holds this copy.
  QString record;
  std::string scene;
  QDateTime time;
  /// One for each file with unsaved edits.
  std::vector<UnsavedText> texts;
  /// Keeps other editors from offering the same copy meanwhile.
  std::shared_ptr<QLockFile> claim{};
  /// As OpenConflicts::record; null if the scene had none.
  Value conflicts{};
};

/// Keeps a copy of a stage's unsaved texts in the user's data folder, and deletes it when it is destroyed.
class Recovery {
 public:
  explicit Recovery(Stage& stage);
  ~Recovery();

  /// Brings the copy up to date now. It happens by itself soon after an edit.
  void flush();

  /// What editors that no longer run have left.
  static std::vector<UnsavedWork> abandoned();
  static void discard(const UnsavedWork& work);

 private:
  void write();

  Stage& stage_;
  QString record_;
  /// Tells other editors that this one is alive.
  QLockFile lock_;
  Delay writeSoon_;
  std::future<void> writing_;
  Subscription changed_;
  Subscription conflictsChanged_;
};

}  // namespace diorama::editor
