/// Preserves a field's value on its round trip through Lua, which cannot tell an empty list from an empty
/// object, holds no nulls, and forgets how a number was spelt.
#pragma once

#include <diorama/value.hpp>

#include "script/sandbox/lua_api.hpp"

namespace diorama::lua {

/// Reads back a field that was pushed as `before`. Whatever the script did not change comes back exactly as
/// in `before`. Throws ScriptError for anything that a Value cannot hold.
Value readChanged(lua_State* L, int index, const Value& before);

/// Makes the Lua value equal to `wanted` if that only takes clearing some nodes from its tables, and returns
/// whether it did. A script may hold other references to those tables, so a save or a node's removal must not
/// replace them.
bool updateInPlace(lua_State* L, int index, const Value& wanted);

}  // namespace diorama::lua
