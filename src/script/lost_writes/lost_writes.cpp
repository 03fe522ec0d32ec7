#include "script/lost_writes/lost_writes.hpp"

#include <diorama/hooks.hpp>

#include "script/bindings/lua_values.hpp"

namespace diorama::lua {
namespace {

/// The value on top of the stack; null if JSON cannot hold it.
Value contentOf(lua_State* L) {
  const int top = lua_gettop(L);
  try {
    return readFieldValue(L, top);
  } catch (const ScriptError&) {
    lua_settop(L, top);
    return {};
  }
}

}  // namespace

void LostWrites::search(const std::string& path, std::string_view script) {
  for (auto& entry : suspects_) entry.second.erase(path);
  for (auto& [member, lines] : suspectReads(script)) suspects_[member][path] = std::move(lines);
}

void LostWrites::watch(lua_State* L, Place place) {
  if (!suspects_.at(place.member)[place.where.file].contains(place.where.line)) return;
  // A loop reads any number of copies. Once the list is full, each takes the place of the one before it.
  constexpr std::size_t kMostCopies = 64;
  if (copies_.size() == kMostCopies) {
    if (isChanged(L, copies_.back())) return;
    luaL_unref(L, LUA_REGISTRYINDEX, copies_.back().reference);
    copies_.pop_back();
  }
  Value original = contentOf(L);
  lua_pushvalue(L, -1);
  copies_.push_back({std::move(place), std::move(original), luaL_ref(L, LUA_REGISTRYINDEX)});
}

bool LostWrites::isChanged(lua_State* L, const Copy& copy) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, copy.reference);
  const bool changed = contentOf(L) != copy.original;
  lua_pop(L, 1);
  return changed;
}

std::optional<LostWrites::Place> LostWrites::release(lua_State* L, std::size_t kept) {
  std::optional<Place> first;
  for (; copies_.size() > kept; copies_.pop_back()) {
    if (isChanged(L, copies_.back())) first = copies_.back().place;
    luaL_unref(L, LUA_REGISTRYINDEX, copies_.back().reference);
  }
  return first;
}

}  // namespace diorama::lua
