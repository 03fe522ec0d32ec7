#include "script/bindings/field_values.hpp"

#include <algorithm>
#include <functional>

#include "core/value_identity.hpp"
#include "script/bindings/lua_values.hpp"

namespace diorama::lua {
namespace {

/// The number as it is after a trip into Lua and back.
Value numberInLua(const Value& number) {
  const std::optional<lua_Integer> whole = integerInLua(number);
  return whole ? Value(*whole) : Value(number.asNumber());
}

/// Gives `now`, which was read from Lua, all of `before` that Lua cannot hold. With `clearsNodes`, a node
/// becomes null wherever `before` has none.
void restoreFrom(Value& now, const Value& before, bool clearsNodes) {
  if (now.isNumber()) {
    if (before.isNumber() && identical(now, numberInLua(before))) now = before;
  } else if (now.isNode()) {
    if (clearsNodes && before.isNull()) now = Value();
  } else if (now.isArray() && before.isArray()) {
    Value::Array& items = now.editItems();
    const std::size_t shared = std::min(items.size(), before.size());
    for (std::size_t i = 0; i < shared; ++i) restoreFrom(items[i], before[i], clearsNodes);
    const auto rest = before.items().begin() + static_cast<std::ptrdiff_t>(shared);
    if (std::all_of(rest, before.items().end(), std::mem_fn(&Value::isNull)))
      items.insert(items.end(), rest, before.items().end());
  } else if (before.isObject() && (now.isObject() || (now.isArray() && now.size() == 0))) {
    // The members that were read are sorted by key.
    Value::Object& members = now.editMembers();
    const auto count = std::ssize(members);
    for (const auto& [key, old] : before.members()) {
      const auto end = members.begin() + count;
      const auto found = std::ranges::lower_bound(members.begin(), end, key, {}, &Value::Member::first);
      if (found != end && found->first == key) {
        restoreFrom(found->second, old, clearsNodes);
      } else if (old.isNull()) {
        members.emplace_back(key, old);
      }
    }
  }
}

/// Clears each entry of the table on the top of the stack, and of those in it, that is null in `wanted`.
void clearNulls(lua_State* L, const Value& wanted) {
  if (!lua_istable(L, -1) || lua_checkstack(L, 4) == 0) return;
  const auto clearEntry = [&](const Value& inner) {
    if (inner.isNull()) {
      lua_pushnil(L);
      lua_rawset(L, -3);
      return;
    }
    lua_rawget(L, -2);
    clearNulls(L, inner);
    lua_pop(L, 1);
  };
  for (lua_Integer index = 0; const Value& item : wanted.items()) {
    lua_pushinteger(L, ++index);
    clearEntry(item);
  }
  for (const auto& [key, member] : wanted.members()) {
    lua_pushlstring(L, key.data(), key.size());
    clearEntry(member);
  }
}

}  // namespace

Value readChanged(lua_State* L, int index, const Value& before) {
  Value now = readFieldValue(L, index);
  restoreFrom(now, before, false);
  return now;
}

bool updateInPlace(lua_State* L, int index, const Value& wanted) {
  if (!lua_istable(L, index)) return false;
  const int top = lua_gettop(L);
  try {
    Value now = readFieldValue(L, index);
    restoreFrom(now, wanted, true);
    if (!identical(now, wanted)) return false;
  } catch (const ScriptError&) {
    lua_settop(L, top);
    return false;
  }
  lua_pushvalue(L, index);
  clearNulls(L, wanted);
  lua_pop(L, 1);
  return true;
}

}  // namespace diorama::lua
