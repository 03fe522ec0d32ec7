/// The messages that act on the game: edits, picks, input, and the player's controls.
#pragma once

#include <diorama/game.hpp>

namespace diorama::bridge {

/// The `result` of the reply. `project` is the folder that edits are held to.
Result<Value> runCommand(Game& game, const std::string& project, const Value& message);

}  // namespace diorama::bridge
