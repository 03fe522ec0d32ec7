/// Levels, saved games and the camera.
#include <fmt/core.h>

#include <algorithm>

#include "core/paths.hpp"
#include "runtime/levels/save_slots.hpp"
#include "script/bindings/bindings.hpp"
#include "script/bindings/lua_values.hpp"

namespace diorama::lua {
namespace {

/// A file that does not load is no fault of the script's, which goes on. It gets false and the cause.
int answerWith(lua_State* L, Game& game, const Result<>& result, bool isExpected = false) {
  lua_pushboolean(L, static_cast<int>(result.has_value()));
  if (result) return 1;
  Diagnostic problem = result.error().first();
  pushValue(L, problem.message);
  if (problem.where.file.empty()) problem.where = Sandbox::of(L).placeIn(L);
  if (!isExpected) game.report(problem.message, {}, problem);
  return 2;
}

int openLevel(lua_State* L) {
  Game& game = playingGame(L, "game.open");
  Sandbox::of(L).charge(L, kFileCost);
  const std::string path = checkLevelPath(L, "game.open");
  const Value args = lua_isnoneornil(L, 2) ? Value() : readFieldValue(L, 2);
  if (!args.isObject() && args.size() > 0)
    throw ScriptError("game.open takes the level's arguments as a table by name");
  return answerWith(L, game, game.openLevel(path, args));
}

int keepNode(lua_State* L) {
  Game& game = playingGame(L, "game.keep");
  Sandbox::of(L).charge(L, kInstanceCost);
  raiseIfFailed("game.keep", game.keep(checkNode(L, 1), lua_isnone(L, 2) || lua_toboolean(L, 2) != 0));
  return 0;
}

int saveGame(lua_State* L) {
  raiseIfFailed("game.save", playingGame(L, "game.save").save(std::string(checkText(L, 1))));
  return 0;
}

int loadGame(lua_State* L) {
  Game& game = playingGame(L, "game.load");
  Sandbox::of(L).charge(L, kFileCost);
  const std::string slot(checkText(L, 1));
  raiseIfFailed("game.load", checkSlotName(slot));
  const Result<> loaded = game.load(slot);
  const std::vector<std::string> slots = loaded ? std::vector<std::string>() : game.saves();
  return answerWith(L, game, loaded, std::ranges::count(slots, slot) == 0);
}

int listSaves(lua_State* L) {
  const Game& game = playingGame(L, "game.saves");
  Sandbox::of(L).charge(L, kFileCost);
  const std::vector<std::string> slots = game.saves();
  pushValue(L, Value::Array(slots.begin(), slots.end()));
  return 1;
}

}  // namespace

void raiseIfFailed(const char* call, const Result<>& result) {
  if (result) return;
  const Diagnostic& cause = result.error().first();
  const std::string place =
      cause.where.line > 0 ? fmt::format("{}:{}: ", fileNameOf(cause.where.file), cause.where.line) : "";
  throw ScriptError(fmt::format("{}: {}{}", call, place, cause.message));
}

std::string checkLevelPath(lua_State* L, const char* call) {
  const std::string& script = Sandbox::of(L).path();
  Value path = readValue(L, 1);
  tidyField("prefab", path, script);
  if (!path.isString()) throw ScriptError(fmt::format("{} takes a scene's path, or an asset", call));
  return pathBeside(script, path.asString());
}

void addLevelCalls(lua_State* L) {
  static constexpr luaL_Reg kCalls[] = {{"open", guarded<openLevel>},  {"keep", guarded<keepNode>},
                                        {"save", guarded<saveGame>},   {"load", guarded<loadGame>},
                                        {"saves", guarded<listSaves>}, {}};
  luaL_setfuncs(L, kCalls, 0);
}

bool assignCamera(lua_State* L, int index) {
  Game* game = Sandbox::of(L).call().game;
  const NodeId* node = testNode(L, index);
  const bool isCamera =
      game != nullptr && (lua_isnil(L, index) || (node != nullptr && game->world().camera(*node)));
  // A script from before this member may keep a value of its own there.
  if (!isCamera && Sandbox::of(L).file().version < 2) return false;
  World& world = playingGame(L, "game.camera").world();
  raiseIfFailed("game.camera", world.setViewCamera(lua_isnil(L, index) ? NodeId() : checkNode(L, index)));
  return true;
}

}  // namespace diorama::lua
