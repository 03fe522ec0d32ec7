/// `next` and `pairs` in sorted order, since Lua's own order of keys changes from run to run.
#pragma once

#include "script/sandbox/lua_api.hpp"

namespace diorama::lua {

int orderedNext(lua_State* L);
/// A sorted `pairs`. Its upvalue is the original `pairs`.
int orderedPairs(lua_State* L);

}  // namespace diorama::lua
