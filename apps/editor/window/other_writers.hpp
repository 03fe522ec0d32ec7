/// Brings the editor's unsaved work together with what another program wrote to the same files.
#pragma once

#include <string>
#include <vector>

#include "stage/recovery.hpp"
#include "stage/stage.hpp"

class QWidget;

namespace diorama::editor {

/// Asks what to do about a file that changed on disk and has unsaved edits: merge, reload or keep. An answer
/// holds only for the version that was on disk when the question was put; after another change it asks again.
/// False when the user leaves it for later, or when it failed and the user was told.
bool resolveConflict(QWidget* window, Stage& stage, const std::string& path);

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
