/// Brings the editor's unsaved work together with what another program wrote to the same files.
#pragma once

#include <string>
#include <vector>

#include "stage/recovery.hpp"
#include "stage/stage.hpp"

class QWidget;

namespace diorama::editor {

/// Merges a file that changed on disk with its unsaved edits, and asks only if they conflict or cannot be
/// merged. An answer holds only for the version that was on disk when the question was put. A version that
/// does not load is waited out, unless the user is `saving`. False when it is left for later, or when it
/// failed and the user was told.
bool resolveConflict(QWidget* window, Stage& stage, const std::string& path, bool saving);

/// Whether `saver` may write this file. It asks if the file has conflicts that are not settled. `owner` is
/// the stage that has the file as its own, if any does.
bool agreesToDropConflicts(QWidget* window, const Stage& saver, const std::string& path, const Stage* owner);
/// Ends a stage's conflicts once its file has been written.
void endConflictsIfSaved(Stage& stage);

/// The same work, meant for the places that its files have been moved to since it was done.
UnsavedWork followMoves(const Stage& stage, UnsavedWork work);

struct Restored {
  bool cancelled = false;
  /// The texts that were left out, because the scene no longer uses their files.
  std::vector<UnsavedText> unused{};
};

/// Puts recovered work into the stage as one undo step, merged with whatever has changed in its files since.
/// It asks which side wins where they conflict.
Result<Restored> restoreWork(QWidget* window, Stage& stage, const UnsavedWork& work);

}  // namespace diorama::editor
