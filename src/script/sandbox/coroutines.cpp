#include "script/sandbox/coroutines.hpp"

#include "script/sandbox/sandbox.hpp"

namespace diorama::lua {
namespace {

lua_State* checkThread(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTHREAD);
  return lua_tothread(L, 1);
}

bool hasFailed(int status) { return status != LUA_OK && status != LUA_YIELD; }

/// The function that `coroutine.wrap` returns. Its upvalue is the coroutine.
int resumeWrapped(lua_State* L) {
  lua_State* thread = lua_tothread(L, lua_upvalueindex(1));
  const int arguments = lua_gettop(L);
  if (lua_checkstack(thread, arguments) == 0) return luaL_error(L, "too many arguments to resume");
  lua_xmove(L, thread, arguments);
  int results = 0;
  int status = lua_resume(thread, L, arguments, &results);
  if (!hasFailed(status)) {
    if (lua_checkstack(L, results + 1) == 0) {
      lua_pop(thread, results);
      return luaL_error(L, "too many results to resume");
    }
    lua_xmove(thread, L, results);
    return results;
  }
  // A thread that could not be resumed at all, such as a dead one, has no failure of its own to close.
  if (hasFailed(lua_status(thread))) status = Sandbox::of(L).closeThread(thread);
  lua_xmove(thread, L, 1);
  if (status != LUA_ERRMEM && lua_type(L, -1) == LUA_TSTRING) {
    luaL_where(L, 1);
    lua_insert(L, -2);
    lua_concat(L, 2);
  }
  return lua_error(L);
}

}  // namespace

int closeCoroutine(lua_State* L) {
  lua_State* thread = checkThread(L);
  lua_Debug frame{};
  const bool underWay = lua_status(thread) == LUA_OK && lua_getstack(thread, 0, &frame) != 0;
  if (underWay || Sandbox::of(L).isHostThread(thread))
    return luaL_error(L, "cannot close a %s coroutine", thread == L ? "running" : "normal");
  const bool failed = hasFailed(Sandbox::of(L).closeThread(thread));
  lua_pushboolean(L, static_cast<int>(!failed));
  if (!failed || lua_gettop(thread) == 0) return 1;
  lua_xmove(thread, L, 1);
  return 2;
}

int isYieldable(lua_State* L) {
  lua_State* thread = lua_isnone(L, 1) ? L : checkThread(L);
  lua_pushboolean(L, static_cast<int>(lua_isyieldable(thread) != 0 && !Sandbox::of(L).isHostThread(thread)));
  return 1;
}

int runningCoroutine(lua_State* L) {
  lua_pushthread(L);
  lua_pushboolean(L, static_cast<int>(Sandbox::of(L).isHostThread(L)));
  return 2;
}

int wrapCoroutine(lua_State* L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_State* thread = lua_newthread(L);
  lua_pushvalue(L, 1);
  lua_xmove(L, thread, 1);
  lua_pushcclosure(L, guarded<resumeWrapped>, 1);
  return 1;
}

}  // namespace diorama::lua
