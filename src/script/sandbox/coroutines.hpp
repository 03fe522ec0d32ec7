/// The functions of `coroutine` that the sandbox replaces. They behave as Lua's own, except that a coroutine
/// which overran the budget is not closed, and that the thread on which a hook runs counts as the main one.
#pragma once

#include "script/sandbox/lua_api.hpp"

namespace diorama::lua {

int closeCoroutine(lua_State* L);
int isYieldable(lua_State* L);
int runningCoroutine(lua_State* L);
int wrapCoroutine(lua_State* L);

}  // namespace diorama::lua
