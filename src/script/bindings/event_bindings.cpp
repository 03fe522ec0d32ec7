/// Events, timers, and calls between components.
#include <cmath>

#include "script/bindings/bindings.hpp"
#include "script/bindings/lua_values.hpp"
#include "script/bindings/self.hpp"

namespace diorama::lua {
namespace {

/// These take memory outside Lua, which the cost bounds. It is in instructions.
constexpr int kEventCost = 100;
constexpr int kTimerCost = 500;
constexpr const char* kTimerType = "timer";

/// Each value in it counts as the instructions that would fill as much of Lua's memory.
double weightOf(const Value& value) {
  double weight = 4 + static_cast<double>(value.asString().size()) / 16;
  for (const Value& item : value.items()) weight += weightOf(item);
  for (const Value::Member& member : value.members()) weight += weightOf(member.second);
  return weight;
}

/// A copy for another component, which may run in another Lua state.
Value readMessage(lua_State* L, int index) {
  Value value = readFieldValue(L, index);
  Sandbox::of(L).charge(L, weightOf(value));
  return value;
}

double checkSeconds(lua_State* L) {
  const double seconds = luaL_checknumber(L, 1);
  luaL_argcheck(L, std::isfinite(seconds) && seconds >= 0, 1, "the time must be finite and not negative");
  Sandbox::of(L).charge(L, kTimerCost);
  return seconds;
}

int cancelTimer(lua_State* L) {
  playingGame(L, "cancel").cancelTimer(*static_cast<std::uint64_t*>(luaL_checkudata(L, 1, kTimerType)));
  return 0;
}

}  // namespace

int sendEvent(lua_State* L) {
  Game& game = playingGame(L, "send");
  const NodeId node = checkNode(L, 1);
  const std::string_view name = checkText(L, 2);
  Sandbox::of(L).charge(L, kEventCost + static_cast<double>(name.size()));
  game.send(node, name, readMessage(L, 3));
  return 0;
}

int emitEvent(lua_State* L) {
  Game& game = playingGame(L, "game.emit");
  const std::string_view name = checkText(L, 1);
  Sandbox::of(L).charge(L, kEventCost + static_cast<double>(name.size()));
  game.emit(name, readMessage(L, 2));
  return 0;
}

int setTimer(lua_State* L) {
  playingGame(L, "game.after");
  const double seconds = checkSeconds(L);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  lua_settop(L, 2);
  const std::uint64_t timer = Sandbox::of(L).call().self->callLater(L, seconds);
  new (lua_newuserdatauv(L, sizeof timer, 0)) std::uint64_t(timer);
  if (luaL_getmetatable(L, kTimerType) == LUA_TNIL) {
    lua_pop(L, 1);
    newSealedMetatable(L, kTimerType);
    lua_newtable(L);
    lua_pushcfunction(L, guarded<cancelTimer>);
    setMember(L, -2, "cancel");
    setMember(L, -2, "__index");
  }
  lua_setmetatable(L, -2);
  return 1;
}

int waitFor(lua_State* L) {
  playingGame(L, "game.wait");
  const double seconds = checkSeconds(L);
  Call& call = Sandbox::of(L).call();
  if (!call.mayWait) return luaL_error(L, "detach cannot wait, since its component is about to go");
  if (!Sandbox::of(L).isHostThread(L) || lua_isyieldable(L) == 0) {
    return luaL_error(L,
                      "game.wait is not possible inside a coroutine, a module's top level, or a function "
                      "that the library calls back; use game.after");
  }
  call.wait = seconds;
  return lua_yield(L, 0);
}

int callMethod(lua_State* L, NodeId node, std::string_view type, std::string_view method) {
  Game& game = playingGame(L, "calling another component");
  Sandbox& sandbox = Sandbox::of(L);
  sandbox.charge(L, kEventCost);
  Value::Array arguments;
  for (int index = 2, count = lua_gettop(L); index <= count; ++index)
    arguments.push_back(readMessage(L, index));
  const std::uint64_t before = Sandbox::spentOnThisThread();
  const Result<Value::Array> results = game.call(node, type, method, arguments);
  sandbox.charge(L, static_cast<double>(Sandbox::spentOnThisThread() - before));
  if (!results) throw ScriptError(results.error().first().message, results.error().first().where);
  for (const Value& result : *results) pushValue(L, result);
  return static_cast<int>(results->size());
}

}  // namespace diorama::lua
