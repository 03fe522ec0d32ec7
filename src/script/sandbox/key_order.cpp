#include "script/sandbox/key_order.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "script/bindings/lua_values.hpp"

namespace diorama::lua {
namespace {

using KeyOrder = std::tuple<int, lua_Number, lua_Integer, std::string_view, NodeId, std::uintptr_t>;

KeyOrder orderOfKey(lua_State* L, int index) {
  switch (lua_type(L, index)) {
    case LUA_TNUMBER:
      return {0, lua_tonumber(L, index), lua_tointeger(L, index), {}, {}, 0};
    case LUA_TSTRING:
      return {1, 0, 0, checkText(L, index), {}, 0};
    case LUA_TBOOLEAN:
      return {2, 0, lua_toboolean(L, index), {}, {}, 0};
    default:
      if (const NodeId* node = testNode(L, index)) return {3, 0, 0, {}, *node, 0};
      return {4, 0, 0, {}, {}, reinterpret_cast<std::uintptr_t>(lua_topointer(L, index))};
  }
}

/// Pushes the keys of the table at index 1 that `wanted` accepts, as a sorted list. `wanted` sees each key on
/// the top of the stack.
template <class Wanted>
void pushSortedKeys(lua_State* L, Wanted wanted) {
  lua_newtable(L);
  const int unsorted = lua_gettop(L);
  std::vector<std::pair<KeyOrder, lua_Integer>> keys;
  for (lua_pushnil(L); lua_next(L, 1) != 0;) {
    lua_pop(L, 1);
    Sandbox::of(L).charge(L, 10);
    if (!wanted()) continue;
    keys.emplace_back(orderOfKey(L, -1), keys.size() + 1);
    lua_pushvalue(L, -1);
    lua_rawseti(L, unsorted, keys.back().second);
  }
  std::sort(keys.begin(), keys.end());
  lua_createtable(L, static_cast<int>(keys.size()), 0);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    lua_rawgeti(L, unsorted, keys[i].second);
    lua_rawseti(L, -2, static_cast<lua_Integer>(i) + 1);
  }
  lua_remove(L, unsorted);
}

/// Pushes the first key of a list, from `place` on, that the table still has, and its value. Returns its
/// place in the list; or 0, with nil pushed.
lua_Integer pushListedKey(lua_State* L, int table, int list, lua_Integer place) {
  for (; lua_rawgeti(L, list, place) != LUA_TNIL; ++place) {
    lua_pushvalue(L, -1);
    if (lua_rawget(L, table) != LUA_TNIL) return place;
    lua_pop(L, 2);
    Sandbox::of(L).charge(L, 1);
  }
  return 0;
}

// In all that follows, the stack starts with the two arguments of `next`.

/// `next` by one pass over the table.
int scanForNextKey(lua_State* L) {
  lua_settop(L, 2);
  const KeyOrder beforeAll{-1, 0, 0, {}, {}, 0};
  const KeyOrder after = lua_isnil(L, 2) ? beforeAll : orderOfKey(L, 2);
  std::optional<KeyOrder> least;
  for (lua_pushnil(L); lua_next(L, 1) != 0;) {
    lua_pop(L, 1);
    Sandbox::of(L).charge(L, 2);
    const KeyOrder key = orderOfKey(L, -1);
    if (key <= after || (least && key >= *least)) continue;
    least = key;
    lua_copy(L, -1, 2);
  }
  if (!least) return lua_pushnil(L), 1;
  lua_pushvalue(L, 2);
  lua_rawget(L, 1);
  return 2;
}

bool hasFewKeys(lua_State* L) {
  constexpr int kFewKeys = 16;
  lua_pushnil(L);
  for (int count = 0; lua_next(L, 1) != 0; ++count) {
    lua_pop(L, count == kFewKeys ? 2 : 1);
    if (count == kFewKeys) return false;
  }
  return true;
}

/// The keys of a large table in order, kept for as long as the table lives so that a step of `next` needs no
/// pass over it. Lua tells nobody of a new key, so the list is checked whenever a traversal starts.
class KeyList {
 public:
  /// Finds the table's list, if it has one.
  explicit KeyList(lua_State* state) : L(state) {
    pushWeakTable(L, "keys", "k");
    lua_pushvalue(L, 1);
    if (lua_rawget(L, kAllLists) != LUA_TNIL) open();
  }

  bool exists() const { return state_ != nullptr; }
  bool isSorted() const { return state_->sorted; }

  /// Makes the list afresh.
  void build() {
    lua_settop(L, kAllLists);
    new (lua_newuserdatauv(L, sizeof(State), 2)) State();
    for (const int table : {1, 2}) {
      lua_newtable(L);
      lua_setiuservalue(L, kState, table);
    }
    open();
    appendNewKeys();
    state_->sorted = true;
    lua_pushvalue(L, 1);
    lua_pushvalue(L, kState);
    lua_rawset(L, kAllLists);
  }

  /// Starts a traversal in sorted order, at the cost of a pass over the table.
  int startExactly() {
    for (lua_pushnil(L); lua_next(L, 1) != 0;) {
      lua_pop(L, 1);
      Sandbox::of(L).charge(L, 2);
      if (isListed(-1)) continue;
      forget();
      return scanForNextKey(L);
    }
    return step(state_->first);
  }

  /// Starts a traversal at once. The keys that the table has gained will come last.
  int startAtOnce() {
    const lua_Integer place = pushListedKey(L, 1, kKeys, state_->first);
    if (place == 0) {
      build();
      return step(1);
    }
    state_->first = place;
    state_->checked = false;
    return 2;
  }

  /// Goes on from the key at index 2.
  int goOn() {
    if (exists() && !state_->checked) appendNewKeys();
    if (exists() && placeOf(2) != 0) return step(placeOf(2) + 1);
    build();
    const KeyOrder after = orderOfKey(L, 2);
    lua_Integer place = 1;
    for (; lua_rawgeti(L, kKeys, place) != LUA_TNIL && orderOfKey(L, -1) <= after; ++place) lua_pop(L, 1);
    return step(place);
  }

 private:
  /// Its user values are the list of keys, and a table from each key to its place in that.
  struct State {
    /// The keys before this place were gone when a traversal last started.
    lua_Integer first = 1;
    /// Whether the list has been compared with the table since then.
    bool checked = true;
    bool sorted = true;
  };
  static constexpr int kAllLists = 3;
  static constexpr int kState = 4;
  static constexpr int kKeys = 5;
  static constexpr int kPlaces = 6;

  void open() {
    state_ = static_cast<State*>(lua_touserdata(L, kState));
    lua_getiuservalue(L, kState, 1);
    lua_getiuservalue(L, kState, 2);
  }

  void forget() {
    lua_pushvalue(L, 1);
    lua_pushnil(L);
    lua_rawset(L, kAllLists);
  }

  lua_Integer placeOf(int key) {
    lua_pushvalue(L, key);
    lua_rawget(L, kPlaces);
    const lua_Integer place = lua_tointeger(L, -1);
    lua_pop(L, 1);
    return place;
  }

  bool isListed(int key) { return placeOf(key) >= state_->first; }

  void appendNewKeys() {
    pushSortedKeys(L, [&] { return !isListed(-1); });
    auto place = static_cast<lua_Integer>(lua_rawlen(L, kKeys));
    for (lua_Integer i = 1; lua_rawgeti(L, kPlaces + 1, i) != LUA_TNIL; ++i) {
      lua_pushvalue(L, -1);
      lua_rawseti(L, kKeys, ++place);
      lua_pushinteger(L, place);
      lua_rawset(L, kPlaces);
      state_->sorted = false;
    }
    lua_settop(L, kPlaces);
    state_->checked = true;
  }

  int step(lua_Integer place) { return pushListedKey(L, 1, kKeys, place) != 0 ? 2 : 1; }

  lua_State* L;
  State* state_ = nullptr;
};

/// What `pairs` gives in place of `next`. Its upvalues are the table, its keys in order, and the place of the
/// key that it gave last.
int nextListedKey(lua_State* L) {
  const lua_Integer done = lua_tointeger(L, lua_upvalueindex(3));
  if (lua_istable(L, 1)) {
    lua_settop(L, 2);
    lua_rawgeti(L, lua_upvalueindex(2), done);
    const bool inStep = lua_rawequal(L, 1, lua_upvalueindex(1)) != 0 && lua_rawequal(L, 2, 3) != 0;
    if (!inStep) return guarded<orderedNext>(L);
  }
  const lua_Integer place = pushListedKey(L, lua_upvalueindex(1), lua_upvalueindex(2), done + 1);
  if (place == 0) return 1;
  lua_pushinteger(L, place);
  lua_replace(L, lua_upvalueindex(3));
  return 2;
}

}  // namespace

int orderedNext(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 2);
  KeyList list(L);
  const bool starts = lua_isnil(L, 2);
  // A loop that asks again and again for the first key of a large table cannot afford a pass each time.
  const bool hurried = Sandbox::of(L).halfSpent();
  if (!list.exists()) {
    if ((starts && !hurried) || hasFewKeys(L)) return scanForNextKey(L);
    if (starts) list.build();
  }
  if (!starts) return list.goOn();
  return hurried || !list.isSorted() ? list.startAtOnce() : list.startExactly();
}

int orderedPairs(lua_State* L) {
  if (luaL_getmetafield(L, 1, "__pairs") != LUA_TNIL)
    return lua_pop(L, 1), lua_tocfunction(L, lua_upvalueindex(1))(L);
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  lua_pushvalue(L, 1);
  pushSortedKeys(L, [] { return true; });
  lua_pushinteger(L, 0);
  lua_pushcclosure(L, nextListedKey, 3);
  lua_insert(L, 1);
  lua_pushnil(L);
  return 3;
}

}  // namespace diorama::lua
