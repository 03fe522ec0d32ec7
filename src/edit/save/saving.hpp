/// Writes documents to disk.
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

/// Encodes the file in its own form, or says why it cannot be written in place: `read-only` for a pack or a
/// model, or `changed-on-disk`.
Result<PendingSave> prepareSave(WorkspaceState& state, SourceFile& file, bool overwrite = false);
/// The new path of a file that has been moved since it was read from disk; "" if it has not moved.
std::string movedPlaceOf(WorkspaceState& state, const SourceFile& file);
/// Fails with `changed-on-disk` if the file on disk differs from what was last read or written.
Result<> checkDisk(WorkspaceState& state, const SourceFile& file);
/// Records that the document's bytes are now on disk.
void noteSaved(WorkspaceState& state, const PendingSave& saved);

/// Checks that a document may be written to a path: that it names a scene, has not changed on disk if it is
/// open, and would not contain itself.
Result<> checkTarget(WorkspaceState& state, const Document& document, const std::string& path);
/// The text of a variant that changes nothing. `base` is a scene or a model, as the variant names it.
std::string emptyVariant(const std::string& base);

}  // namespace diorama
