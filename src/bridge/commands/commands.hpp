/// The messages that act on the game: edits, saves, picks, input, and the player's controls.
#pragma once

#include "bridge/commands/gesture.hpp"
#include "bridge/shared_state.hpp"

namespace diorama::bridge {

/// What a reply carries besides its result or its error.
struct ReplyDetails {
  /// The conflicts of a refused save, as `saveMerged` reports them.
  Value conflict;
  Diagnostics warnings;
};

// Each of these returns the `result` member of the reply.

/// Runs an edit message. Edits are confined to the folder `project`, and `gesture` belongs to the sending
/// client.
Result<Value> editCommand(Game& game, const std::string& project, Gesture& gesture, const Value& message,
                          ReplyDetails& details);
Result<Value> saveCommand(SharedState& shared, const Value& message, ReplyDetails& details);
/// Runs any message other than an edit or a save.
Result<Value> runCommand(Game& game, const Value& message);

}  // namespace diorama::bridge
