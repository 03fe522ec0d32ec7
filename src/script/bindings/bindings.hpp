/// What a script sees of the engine: nodes, `game` and `ui`.
#pragma once

#include <diorama/game.hpp>
#include <memory>

#include "script/sandbox/sandbox.hpp"

namespace diorama::lua {

/// What a call that makes or composes an instance costs, in instructions.
inline constexpr int kInstanceCost = 1000;
/// The same for one that reads a file.
inline constexpr int kFileCost = 100'000;

void openNodes(lua_State* L);
void openGame(lua_State* L);
void openVectors(lua_State* L);
/// These add functions to the table on top of the stack, which is `game`.
void addLevelCalls(lua_State* L);
void addCollisionCalls(lua_State* L);
void addCellCalls(lua_State* L);
/// Takes the value at this index for `game.camera`. Returns false if it is an older script's own.
bool assignCamera(lua_State* L, int index);

/// `node:send`, `game.emit`, `game.after` and `game.wait`.
int sendEvent(lua_State* L);
int emitEvent(lua_State* L);
int setTimer(lua_State* L);
int waitFor(lua_State* L);
/// Calls a component's method with the arguments from index 2 on, and returns the number of its results.
int callMethod(lua_State* L, NodeId node, std::string_view type, std::string_view method);

/// Pushes the `ui` of an `inspector` hook. After the hook, `keepCardState` takes its `state` back.
void pushCardUi(lua_State* L, CardUi& ui);
void keepCardState(lua_State* L, int index, CardUi& ui);

/// The game, if the running hook may change it. Otherwise it raises a Lua error that starts with `what`.
Game& playingGame(lua_State* L, const char* what);
/// Throws ScriptError for a failure, with the name of the call in front.
void raiseIfFailed(const char* call, const Result<>& result);
/// The path of the scene that the first argument of a call names. Throws ScriptError.
std::string checkLevelPath(lua_State* L, const char* call);
NodeId checkNode(lua_State* L, int index);
void pushNodes(lua_State* L, const std::vector<NodeId>& nodes);
void pushHit(lua_State* L, const Hit& hit, DVec3 origin);
/// Pushes a new metatable of this name, which no script can reach.
void newSealedMetatable(lua_State* L, const char* name);

/// A script file that has run, in a sandbox with these bindings.
struct Script {
  /// Runs the function that `compile` pushes. Throws ScriptError.
  Script(ScriptFile place, const std::function<void(lua_State*)>& compile);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  /// Pops a value, and returns a registry reference to it that lasts as long as the script.
  int keep(lua_State* L);
  /// Calls the function below its arguments on the stack, and reads the node definitions that it returns.
  Value build(Sandbox::Stack& stack, Call call, int arguments) const;

  ScriptFile file;
  /// A registry reference to the value that the file returned.
  int result = LUA_NOREF;
  std::vector<int> kept;
};

/// Where the function at this index is defined.
Location placeOfFunction(lua_State* L, int index);
/// Registers the table that a script returned as a component type. Throws ScriptError.
void defineComponent(Game& game, const std::string& name, const std::shared_ptr<Script>& script,
                     std::string_view text);
/// The fields that a type's `fields` table declares, in the order of the script's text.
std::vector<FieldInfo> declaredFields(const Value& fields, std::string_view text);

}  // namespace diorama::lua
