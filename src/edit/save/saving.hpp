/// Puts documents on disk.
#pragma once

#include <span>

#include "core/platform/disk.hpp"
#include "edit/workspace_state.hpp"

namespace diorama {

/// One file, ready to be written.
struct PendingSave {
  SourceFile* file = nullptr;
  std::string bytes;
};

/// Gives the bytes in the file's own form, or says why it cannot be written in place: `read-only` for a
/// pack or a model, or `changed-on-disk`.
Result<PendingSave> prepareSave(WorkspaceState& state, SourceFile& file, bool overwrite = false);
/// Where a file that was read from the disk has been moved to since, or "".
std::string movedPlaceOf(WorkspaceState& state, const SourceFile& file);
/// `changed-on-disk` when the disk holds something else than was last read or written there.
Result<> checkDisk(WorkspaceState& state, const SourceFile& file);
/// Notes that the disk now holds these bytes, which are the document's.
void noteSaved(WorkspaceState& state, const PendingSave& saved);

}  // namespace diorama
