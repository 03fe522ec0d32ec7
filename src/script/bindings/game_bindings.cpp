#include "core/paths.hpp"
#include "runtime/parameter_list.hpp"
#include "script/bindings/argument_values.hpp"
#include "script/bindings/bindings.hpp"
#include "script/bindings/lua_values.hpp"
#include "world/generate.hpp"
#include "world/state.hpp"

namespace diorama::lua {
namespace {

/// The cost of a search, in Lua instructions.
constexpr int kSearchCost = 100;

SceneId callersScene(lua_State* L) { return Sandbox::of(L).call().world->scene(Sandbox::of(L).call().node); }

int findNode(lua_State* L) {
  const World& world = playingGame(L, "game.find").world();
  Sandbox::of(L).charge(L, kSearchCost);
  pushNode(L, world.find(checkText(L, 1), callersScene(L)));
  return 1;
}

int taggedNodes(lua_State* L) {
  const World& world = playingGame(L, "game.tagged").world();
  pushNodes(L, world.withTag(checkText(L, 1)));
  return 1;
}

int spawnNode(lua_State* L) {
  World& world = playingGame(L, "game.spawn").world();
  Sandbox& sandbox = Sandbox::of(L);
  luaL_checktype(L, 1, LUA_TTABLE);
  const NodeId parent = lua_isnoneornil(L, 2) ? NodeId() : checkNode(L, 2);
  sandbox.charge(L, kInstanceCost);
  Value definition = readDefinitions(L, 1);
  tidyDefinition(definition, sandbox.path());
  const Result<NodeId> node = spawnFrom(world.state(), definition, parent, callersScene(L), sandbox.path());
  if (!node) throw ScriptError("game.spawn: " + node.error().first().message);
  pushNode(L, *node);
  return 1;
}

int listParameters(lua_State* L) {
  const World& world = playingGame(L, "game.parameters").world();
  Sandbox::of(L).charge(L, kInstanceCost);
  const SceneId scene = callersScene(L);
  if (lua_isnoneornil(L, 1)) return pushValue(L, parameterList(world.sceneParameters(scene))), 1;
  const std::string& script = Sandbox::of(L).path();
  Value path = readValue(L, 1);
  tidyField("prefab", path, script);
  if (!path.isString()) throw ScriptError("game.parameters takes a prefab's path, or an asset");
  const auto parameters = world.prefabParameters(
      pathFrom(world.state().fileOf(scene)->document->path(), pathBeside(script, path.asString())), scene);
  if (!parameters) throw ScriptError("game.parameters: " + parameters.error().first().message);
  pushValue(L, parameterList(*parameters));
  return 1;
}

/// Sets the scene's argument of this name, or with an empty name those that a table has.
void giveSceneArguments(lua_State* L, const char* call, const std::string& name, int index) {
  World& world = playingGame(L, call).world();
  Sandbox::of(L).charge(L, kInstanceCost);
  const SceneId scene = callersScene(L);
  const Value value = readArguments(L, index, name.empty() ? "args" : "args." + name, {}, scene);
  const Result<> written =
      world.setSceneArguments(name.empty() ? value : Value::Object{{name, value}}, scene);
  if (!written) throw ScriptError(written.error().first().message);
}

int setSceneArgument(lua_State* L) {
  giveSceneArguments(L, "game.setArg", std::string(checkText(L, 1)), 2);
  return 0;
}

int removeNode(lua_State* L) {
  World& world = playingGame(L, "game.remove").world();
  Sandbox::of(L).charge(L, kSearchCost);
  if (!lua_isnil(L, 1)) world.remove(checkNode(L, 1));
  return 0;
}

int pickRay(lua_State* L) {
  const World& world = playingGame(L, "game.pick").world();
  Sandbox::of(L).charge(L, kSearchCost);
  const DVec3 start = checkVector(L, 1);
  const DVec3 origin = originNear(start);
  const Ray ray{start - origin, checkVector(L, 2)};
  const std::optional<Hit> hit = world.pick(ray, {.tag = luaL_optstring(L, 3, ""), .origin = origin});
  hit ? pushHit(L, *hit, origin) : lua_pushnil(L);
  return 1;
}

int pointerRay(lua_State* L) {
  const Game& game = playingGame(L, "game.input.ray");
  Sandbox::of(L).charge(L, kSearchCost);
  const Vec2 size = game.input().pictureSize();
  const View view = game.view(size.x / size.y);
  const DVec3 origin = originNear(view.exactPosition());
  const Ray ray = view.from(origin).ray(game.input().pointer() * size, size);
  pushVector(L, origin + DVec3(ray.origin));
  pushVector(L, ray.direction);
  return 2;
}

template <bool (Input::*Test)(std::string_view) const>
int testKey(lua_State* L) {
  const Input& input = playingGame(L, "game.input").input();
  lua_pushboolean(L, static_cast<int>((input.*Test)(checkText(L, 1))));
  return 1;
}

int assignGame(lua_State* L) {
  const std::string_view key = lua_type(L, 2) == LUA_TSTRING ? checkText(L, 2) : "";
  if (key == "args") {
    giveSceneArguments(L, "game.args", "", 3);
  } else if (key != "camera" || !assignCamera(L, 3)) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 3);
    lua_rawset(L, 1);
  }
  return 0;
}

int indexGame(lua_State* L) {
  if (checkText(L, 2) == "args") {
    const World& world = playingGame(L, "game.args").world();
    Sandbox::of(L).charge(L, kSearchCost);
    pushValue(L, world.sceneArguments(callersScene(L)));
    Sandbox::of(L).noteCopy(L, "args");
    return 1;
  }
  if (const Game* game = Sandbox::of(L).call().game; game != nullptr && checkText(L, 2) == "camera") {
    Sandbox::of(L).charge(L, kSearchCost);
    return pushNode(L, game->world().viewCamera()), 1;
  }
  if (checkText(L, 2) != "time") return 0;
  lua_pushnumber(L, playingGame(L, "game.time").time());
  return 1;
}

int indexInput(lua_State* L) {
  if (checkText(L, 2) != "pointer") return 0;
  const Vec2 pointer = playingGame(L, "game.input").input().pointer();
  pushValue(L, Value::Array{pointer.x, pointer.y});
  return 1;
}

/// Gives the table on top of the stack these functions, and these metamethods for its other members.
void finishModule(lua_State* L, const luaL_Reg* functions, const luaL_Reg* metamethods) {
  luaL_setfuncs(L, functions, 0);
  lua_newtable(L);
  luaL_setfuncs(L, metamethods, 0);
  lua_setmetatable(L, -2);
}

}  // namespace

Game& playingGame(lua_State* L, const char* what) {
  Game* game = Sandbox::of(L).call().game;
  if (game == nullptr)
    luaL_error(L, "%s is possible only in attach, update and detach, and the other hooks that play", what);
  return *game;
}

void pushHit(lua_State* L, const Hit& hit, DVec3 origin) {
  pushValue(L, Value::Object{{"node", hit.node},
                             {"distance", hit.distance},
                             {"point", Value::position(origin + DVec3(hit.point))},
                             {"normal", hit.normal}});
}

void openGame(lua_State* L) {
  static constexpr luaL_Reg kGame[] = {{"find", guarded<findNode>},
                                       {"tagged", guarded<taggedNodes>},
                                       {"spawn", guarded<spawnNode>},
                                       {"remove", guarded<removeNode>},
                                       {"pick", guarded<pickRay>},
                                       {"parameters", guarded<listParameters>},
                                       {"setArg", guarded<setSceneArgument>},
                                       {"emit", guarded<emitEvent>},
                                       {"after", guarded<setTimer>},
                                       {"wait", guarded<waitFor>},
                                       {}};
  static constexpr luaL_Reg kInput[] = {{"down", guarded<testKey<&Input::down>>},
                                        {"pressed", guarded<testKey<&Input::pressed>>},
                                        {"ray", guarded<pointerRay>},
                                        {}};
  static constexpr luaL_Reg kGameMembers[] = {
      {"__index", guarded<indexGame>}, {"__newindex", guarded<assignGame>}, {}};
  static constexpr luaL_Reg kInputMembers[] = {{"__index", guarded<indexInput>}, {}};
  lua_newtable(L);
  addLevelCalls(L);
  addCollisionCalls(L);
  addCellCalls(L);
  finishModule(L, kGame, kGameMembers);
  lua_newtable(L);
  finishModule(L, kInput, kInputMembers);
  lua_setfield(L, -2, "input");
  lua_setglobal(L, "game");
}

}  // namespace diorama::lua
