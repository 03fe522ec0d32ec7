/// The messages about prefabs in a running game: `spawn`, `setArgs`, `reparent` and `parameters`.
#pragma once

#include <diorama/game.hpp>
#include <string>
#include <string_view>

namespace diorama::bridge {

bool isPrefabCommand(std::string_view type);
/// Returns the `result` member of the reply. The files that the message names must be in the folder
/// `project`.
Result<Value> prefabCommand(Game& game, const std::string& project, const Value& message);

/// The arguments in force of an instance, or with a null one of the scene, as a client gives them: with
/// addresses, and with paths from the scene's folder.
Value argumentsForClient(const World& world, NodeId instance);

}  // namespace diorama::bridge
