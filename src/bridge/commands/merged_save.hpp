/// Saves a game's edits, merged with what others wrote to the same files meanwhile.
#pragma once

#include <diorama/merge.hpp>
#include <diorama/scene.hpp>
#include <string>

namespace diorama::bridge {

/// A client's answer to the conflicts of a refused save.
struct ConflictChoice {
  /// The `id` that came with those conflicts. It stands for the exact texts of both sides, so a choice
  /// never settles a conflict that the client has not seen.
  std::string id;
  OnConflict keep = OnConflict::Mark;
};

/// Where the sides conflict and `choice` does not settle that, it writes nothing, fails with
/// `changed-on-disk`, and sets `conflict` to the protocol's object of that name.
Result<> saveMerged(Workspace& workspace, const ConflictChoice& choice, Value& conflict);

/// As Server::writeUnsavedCopies.
Diagnostics writeUnsavedCopies(Workspace& workspace);

}  // namespace diorama::bridge
