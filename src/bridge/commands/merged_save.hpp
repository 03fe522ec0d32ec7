/// Saves a game's edits, merged with what others wrote to the same files meanwhile.
#pragma once

#include <diorama/merge.hpp>
#include <diorama/scene.hpp>
#include <string>

namespace diorama::bridge {

/// A client's answer to the conflicts of a refused save.
struct ConflictChoice {
  /// The `id` that was sent with those conflicts. It identifies the exact texts of both sides, so a choice
  /// never resolves a conflict that the client has not seen.
  std::string id;
  OnConflict keep = OnConflict::Mark;
};

/// Merges with the files on disk, and saves. If there are conflicts that `choice` does not resolve, it writes
/// nothing, fails with `changed-on-disk`, and sets `conflict` to the protocol's `conflict` object.
Result<> saveMerged(Workspace& workspace, const ConflictChoice& choice, Value& conflict);

/// Implements Server::writeUnsavedCopies.
Diagnostics writeUnsavedCopies(Workspace& workspace);

}  // namespace diorama::bridge
