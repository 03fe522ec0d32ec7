/// Values and nodes, into Lua and back. Nothing here runs a metamethod.
#pragma once

#include <diorama/value.hpp>
#include <glm/ext/vector_double4.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "script/sandbox/sandbox.hpp"

namespace diorama::lua {

/// The name of the nodes' metatable.
inline constexpr const char* kNodeType = "node";

/// `checkText` and `checkVector` raise a Lua error for an argument of the wrong type.
std::string_view checkText(lua_State* L, int index);
/// `size` is 3 or 4. Each number fits a float, but keeps all its digits.
glm::dvec4 checkVector(lua_State* L, int index, int size = 3);
void pushVector(lua_State* L, DVec3 vector);
/// Makes the list of 3 or 4 numbers on top of the stack a `vec3` or a `quat`.
inline void markAsVector(lua_State* L, std::size_t size) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, Sandbox::of(L).vectorMetatables[size - 3]);
  lua_setmetatable(L, -2);
}

/// Pushes the registry's table of this name, which is made on first use with this `__mode`.
void pushWeakTable(lua_State* L, const char* name, const char* mode);

/// Pushes a node, or nil for a null id. A node is always the same Lua value, so it can be compared and used
/// as a key.
void pushNode(lua_State* L, NodeId node);
/// The node at this stack index; null if the value is not a node.
const NodeId* testNode(lua_State* L, int index);

/// The Lua integer for a number; nothing if Lua would hold it as a float.
std::optional<lua_Integer> integerInLua(const Value& number);
/// Pushes a Value. Whole numbers become Lua integers, three numbers a `vec3` and four a `quat`.
void pushValue(lua_State* L, const Value& value);
/// Converts a Lua value to a Value. An empty table becomes an empty list, and keys are sorted. Throws
/// ScriptError for anything that JSON cannot hold.
Value readValue(lua_State* L, int index);
/// Like `readValue` for a component's field, whose lists may have gaps (read as nulls) and whose numbers need
/// not be finite.
Value readFieldValue(lua_State* L, int index);
/// Like `readValue` for node definitions. Their paths start in the script's folder, so an asset that the
/// script passes on to a component, a factory or a prefab gets a path from there.
Value readDefinitions(lua_State* L, int index);
/// Like `readDefinitions`, for what stands inside a definition's `args`.
Value readData(lua_State* L, int index);
/// Pushes `table[key]` and returns its type.
int pushMember(lua_State* L, int table, std::string_view key);
/// Pops a value into `table[key]`.
void setMember(lua_State* L, int table, std::string_view key);

/// Converts a definition from Lua to what a scene file would hold: an empty table becomes an object where one
/// is expected, and an asset given as `model` or `prefab` becomes its path from the script.
void tidyDefinition(Value& node, const std::string& script);
/// Like `tidyDefinition`, for one field of a node.
void tidyField(std::string_view field, Value& value, const std::string& script);

}  // namespace diorama::lua
