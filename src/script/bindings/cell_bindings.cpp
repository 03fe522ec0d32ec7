/// Cells, viewers, and levels that are read in the background.
#include <array>
#include <diorama/stream.hpp>
#include <memory>

#include "script/bindings/bindings.hpp"
#include "script/bindings/lua_values.hpp"

namespace diorama::lua {
namespace {

constexpr const char* kPreloadType = "preload";
/// In the order of CellState.
constexpr std::array kCellStateNames{"unloaded", "loading", "loaded", "failed"};

Streaming streamingFor(lua_State* L, const char* call, int cost) {
  World& world = playingGame(L, call).world();
  Sandbox::of(L).charge(L, cost);
  return world.streaming();
}

int pinCell(lua_State* L) {
  Streaming streaming = streamingFor(L, "game.pin", kInstanceCost);
  raiseIfFailed("game.pin", streaming.pin(checkNode(L, 1), lua_isnone(L, 2) || lua_toboolean(L, 2) != 0));
  return 0;
}

/// A cell that does not load is reported by the game, and is no fault of the script's.
int loadCell(lua_State* L) {
  Streaming streaming = streamingFor(L, "game.loadCell", kFileCost);
  const NodeId cell = checkNode(L, 1);
  const Result<> loaded = streaming.load(cell);
  if (!streaming.cell(cell)) raiseIfFailed("game.loadCell", loaded);
  lua_pushboolean(L, static_cast<int>(loaded.has_value()));
  if (loaded) return 1;
  pushValue(L, loaded.error().first().message);
  return 2;
}

int stateOfCell(lua_State* L) {
  const Streaming streaming = streamingFor(L, "game.cellState", 0);
  const NodeId node = checkNode(L, 1);
  if (const std::optional<Cell> cell = streaming.cell(node))
    return lua_pushstring(L, kCellStateNames.at(static_cast<std::size_t>(cell->state))), 1;
  // In a world that does not stream, a script must not wait for ever.
  const bool isWhole = !Sandbox::of(L).call().world->get(node, "stream").isNull();
  return isWhole ? void(lua_pushstring(L, "loaded")) : lua_pushnil(L), 1;
}

int placeViewer(lua_State* L) {
  Streaming streaming = streamingFor(L, "game.setViewer", kInstanceCost);
  const std::string_view name = checkText(L, 1);
  if (lua_isnoneornil(L, 2)) {
    streaming.removeViewer(name);
  } else if (const NodeId* node = testNode(L, 2)) {
    streaming.setViewer(name, *node);
  } else {
    streaming.setViewer(name, DVec3(checkVector(L, 2)));
  }
  return 0;
}

Preload& ownPreload(lua_State* L) { return *static_cast<Preload*>(luaL_checkudata(L, 1, kPreloadType)); }

/// A cancelled one holds nothing, so this also serves as its destructor.
int cancelPreload(lua_State* L) {
  ownPreload(L).cancel();
  return 0;
}

int indexPreload(lua_State* L) {
  const Preload& preload = ownPreload(L);
  const std::string_view key = checkText(L, 2);
  if (key == "progress") return lua_pushnumber(L, preload.progress()), 1;
  if (key == "done") return lua_pushboolean(L, static_cast<int>(preload.done())), 1;
  if (key == "cancel") return lua_pushcfunction(L, guarded<cancelPreload>), 1;
  return 0;
}

int preloadLevel(lua_State* L) {
  Streaming streaming = streamingFor(L, "game.preload", kFileCost);
  const std::string path = checkLevelPath(L, "game.preload");
  Preload* preload = std::construct_at(static_cast<Preload*>(lua_newuserdatauv(L, sizeof(Preload), 0)));
  luaL_setmetatable(L, kPreloadType);
  *preload = streaming.preload(path);
  return 1;
}

}  // namespace

void addCellCalls(lua_State* L) {
  static constexpr luaL_Reg kCalls[] = {
      {"pin", guarded<pinCell>},           {"loadCell", guarded<loadCell>},
      {"cellState", guarded<stateOfCell>}, {"setViewer", guarded<placeViewer>},
      {"preload", guarded<preloadLevel>},  {}};
  static constexpr luaL_Reg kPreload[] = {{"__index", guarded<indexPreload>}, {"__gc", cancelPreload}, {}};
  luaL_setfuncs(L, kCalls, 0);
  newSealedMetatable(L, kPreloadType);
  luaL_setfuncs(L, kPreload, 0);
  lua_pop(L, 1);
}

}  // namespace diorama::lua
