/// Values and nodes, into Lua and back. Nothing here runs a metamethod.
#pragma once

#include <diorama/value.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "script/sandbox/sandbox.hpp"

namespace diorama::lua {

/// The name of the nodes' metatable.
inline constexpr const char* kNodeType = "node";

/// These two raise a Lua error for an argument of another kind.
std::string_view checkText(lua_State* L, int index);
/// `size` is 3 or 4.
Vec4 checkVector(lua_State* L, int index, int size = 3);
void pushVector(lua_State* L, Vec3 vector);

/// Pushes the registry's table of this name, which is made on first use with this `__mode`.
void pushWeakTable(lua_State* L, const char* name, const char* mode);

/// Nil for a null id. A node is always the same Lua value, so it can be compared and be a key.
void pushNode(lua_State* L, NodeId node);
/// Null when the value is no node.
const NodeId* testNode(lua_State* L, int index);

/// The integer that a number is in Lua; nothing for one that is a float there.
std::optional<lua_Integer> integerInLua(const Value& number);
/// Whole numbers become integers.
void pushValue(lua_State* L, const Value& value);
/// An empty table is an empty list, and keys are sorted. Throws ScriptError for what JSON cannot hold.
Value readValue(lua_State* L, int index);
/// The same for a component's field, whose list may have gaps, which are nulls, and whose numbers need not
/// be finite.
Value readFieldValue(lua_State* L, int index);
/// The same for node definitions. Their paths start beside the script, so an asset that the script was given
/// and passes on to a component or a factory gets its path from there.
Value readDefinitions(lua_State* L, int index);
/// Pushes `table[key]` and returns its type.
int pushMember(lua_State* L, int table, std::string_view key);
/// Pops a value into `table[key]`.
void setMember(lua_State* L, int table, std::string_view key);

/// Makes a definition from Lua what a scene file would hold: an empty table is an object where one belongs,
/// and an asset given as `model` or `prefab` is its path from the script.
void tidyDefinition(Value& node, const std::string& script);
/// The same for one field of a node.
void tidyField(std::string_view field, Value& value, const std::string& script);

}  // namespace diorama::lua
