/// The messages that act on the game: edits, saves, picks, input, and the player's controls.
#pragma once

#include "bridge/commands/gesture.hpp"
#include "bridge/shared_state.hpp"

namespace diorama::bridge {

/// What a reply carries besides its result or its error.
struct ReplyDetails {
  /// Of a refused save, as saveMerged gives it.
  Value conflict;
  Diagnostics warnings;
};

// Each gives the `result` of the reply.

/// `project` is the folder that edits are held to, and `gesture` is the sender's.
Result<Value> editCommand(Game& game, const std::string& project, Gesture& gesture, const Value& message,
                          ReplyDetails& details);
Result<Value> saveCommand(SharedState& shared, const Value& message, ReplyDetails& details);
/// Any other message.
Result<Value> runCommand(Game& game, const Value& message);

}  // namespace diorama::bridge
