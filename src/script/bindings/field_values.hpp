/// Keeps a field the same on its way through Lua, which cannot tell an empty list from an empty object, holds
/// no nulls, and forgets how a number was spelt.
#pragma once

#include <diorama/value.hpp>
#include <lua.hpp>

namespace diorama::lua {

/// Reads a field that was pushed as `before`. Whatever the script has left alone comes back as it was there.
/// Throws ScriptError for what no Value can hold.
Value readChanged(lua_State* L, int index, const Value& before);

/// Makes the Lua value stand for `wanted` if that takes no more than clearing some nodes from its tables, and
/// says whether it did. A script may have other names for those tables, so a save or the removal of a node
/// must not replace them.
bool updateInPlace(lua_State* L, int index, const Value& wanted);

}  // namespace diorama::lua
