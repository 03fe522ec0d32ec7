/// What a script sees of the engine: nodes, `game` and `ui`.
#pragma once

#include <diorama/game.hpp>
#include <memory>

#include "script/sandbox/sandbox.hpp"

namespace diorama::lua {

/// What a call that makes or composes an instance costs, in instructions.
inline constexpr int kInstanceCost = 1000;

void openNodes(lua_State* L);
void openGame(lua_State* L);
/// Pushes the `ui` of an `inspector` hook. After the hook, `keepCardState` takes its `state` back.
void pushCardUi(lua_State* L, CardUi& ui);
void keepCardState(lua_State* L, int index, CardUi& ui);

/// The game, if the running hook may change it. Otherwise it raises a Lua error that starts with `what`.
Game& playingGame(lua_State* L, const char* what);
NodeId checkNode(lua_State* L, int index);
void pushNodes(lua_State* L, const std::vector<NodeId>& nodes);

/// A script file that has run, in a sandbox of its own with these bindings.
struct Script {
  /// Compiles and runs the file. Throws ScriptError.
  Script(const std::string& path, const std::string& text, const LuaLimits& limits);

  /// Calls the function below its arguments on the stack, and reads the node definitions that it returns.
  Value build(Sandbox::Stack& stack, Call call, int arguments) const;

  Sandbox sandbox;
  /// A registry reference to the value that the file returned.
  int result = LUA_NOREF;
};

/// Where the function at this index is defined.
Location placeOfFunction(lua_State* L, int index);
/// Registers the table that a script returned as a component type. Throws ScriptError.
void defineComponent(Game& game, const std::string& name, const std::shared_ptr<Script>& script,
                     std::string_view text);
/// The fields that a type's `fields` table declares, in the order of the script's text.
std::vector<FieldInfo> declaredFields(const Value& fields, std::string_view text);

}  // namespace diorama::lua
