/// The standard library as scripts have it: without the outside world, the same on every run, and paid for.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <diorama/world.hpp>
#include <numeric>
#include <vector>

#include "script/bindings/lua_values.hpp"
#include "script/sandbox/coroutines.hpp"
#include "script/sandbox/key_order.hpp"
#include "script/sandbox/pattern_cost.hpp"
#include "script/sandbox/sandbox.hpp"

namespace diorama::lua {
namespace {

int callOriginal(lua_State* L) { return lua_tocfunction(L, lua_upvalueindex(1))(L); }

// Functions that can work for long without running an instruction pay first.

int paidRep(lua_State* L) {
  Sandbox::of(L).charge(L, static_cast<double>(luaL_checkinteger(L, 2)) / 64);
  // Repeating nothing allocates nothing, so the memory limit would not end it.
  if (checkText(L, 1).empty()) Sandbox::of(L).charge(L, static_cast<double>(lua_tointeger(L, 2)));
  return callOriginal(L);
}

int paidMove(lua_State* L) {
  const auto bound = [&](int index) { return static_cast<double>(luaL_checkinteger(L, index)); };
  Sandbox::of(L).charge(L, bound(3) - bound(2));
  return callOriginal(L);
}

// The originals of these two ask `__len` again, which could answer with more than was paid for.

int paidInsert(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const auto end = static_cast<lua_Integer>(static_cast<lua_Unsigned>(luaL_len(L, 1)) + 1);
  if (lua_gettop(L) != 2 && lua_gettop(L) != 3) return luaL_error(L, "wrong number of arguments to 'insert'");
  const lua_Integer place = lua_gettop(L) == 3 ? luaL_checkinteger(L, 2) : end;
  luaL_argcheck(L, place == end || (place >= 1 && place < end), 2, "position out of bounds");
  Sandbox::of(L).charge(L, static_cast<double>(end - place));
  for (lua_Integer i = end; i > place; --i) {
    lua_geti(L, 1, i - 1);
    lua_seti(L, 1, i);
  }
  lua_seti(L, 1, place);
  return 0;
}

int paidRemove(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const lua_Integer length = luaL_len(L, 1);
  lua_Integer place = luaL_optinteger(L, 2, length);
  luaL_argcheck(L, place == length || (place >= 1 && place - 1 <= length), 2, "position out of bounds");
  Sandbox::of(L).charge(L, static_cast<double>(length - place));
  lua_geti(L, 1, place);
  for (; place < length; ++place) {
    lua_geti(L, 1, place + 1);
    lua_seti(L, 1, place);
  }
  lua_pushnil(L);
  lua_seti(L, 1, place);
  return 1;
}

/// Lua's own sort takes pivots from the clock, so equal items could come out in another order each time.
int stableSort(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const auto length = static_cast<double>(std::max<lua_Integer>(luaL_len(L, 1), 0));
  Sandbox::of(L).charge(L, length * std::bit_width(static_cast<std::uint64_t>(length)));
  const bool hasOrder = !lua_isnoneornil(L, 2);
  if (hasOrder) luaL_checktype(L, 2, LUA_TFUNCTION);
  lua_settop(L, 2);
  const auto count = static_cast<std::ptrdiff_t>(length);
  lua_newtable(L);
  for (lua_Integer item = 1; item <= count; ++item) {
    lua_geti(L, 1, item);
    lua_rawseti(L, 3, item);
  }
  const auto before = [&](lua_Integer a, lua_Integer b) {
    lua_settop(L, 3);
    lua_pushvalue(L, 2);
    lua_rawgeti(L, 3, a);
    lua_rawgeti(L, 3, b);
    if (!hasOrder) return lua_compare(L, -2, -1, LUA_OPLT) != 0;
    lua_call(L, 2, 1);
    return lua_toboolean(L, -1) != 0;
  };
  std::vector<lua_Integer> order(count);
  std::iota(order.begin(), order.end(), 1);
  // Unlike std::stable_sort, plain merges stay in range when the script's order contradicts itself.
  std::vector<lua_Integer> merged(count);
  for (std::ptrdiff_t run = 1; run < count; run *= 2, order.swap(merged)) {
    const auto at = [&](std::ptrdiff_t place) { return order.begin() + std::min(place, count); };
    for (std::ptrdiff_t first = 0; first < count; first += 2 * run)
      std::merge(at(first), at(first + run), at(first + run), at(first + 2 * run), merged.begin() + first,
                 before);
  }
  for (lua_Integer place = 0; const lua_Integer item : order) {
    lua_rawgeti(L, 3, item);
    lua_seti(L, 1, ++place);
  }
  return 0;
}

int paidConcat(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 4);
  if (lua_isnil(L, 4)) {
    lua_pushinteger(L, luaL_len(L, 1));
    lua_replace(L, 4);
  }
  Sandbox::of(L).charge(L, luaL_checknumber(L, 4) - luaL_optnumber(L, 3, 1));
  return callOriginal(L);
}

template <Search Kind, bool MayBePlain = false>
int paidSearch(lua_State* L) {
  const std::string_view text = checkText(L, 1);
  const std::string_view pattern = checkText(L, 2);
  const lua_Integer init = Kind == Search::Each ? 1 : luaL_optinteger(L, 3, 1);
  const auto size = static_cast<lua_Integer>(text.size());
  const lua_Integer start = std::clamp<lua_Integer>(init > 0   ? init - 1
                                                    : init < 0 ? size + init
                                                               : 0,
                                                    0, size);
  Sandbox& sandbox = Sandbox::of(L);
  const bool plain = MayBePlain && (lua_toboolean(L, 4) != 0 ||
                                    pattern.find_first_of("^$*+?.([%-") == std::string_view::npos);
  if (!plain) {
    sandbox.charge(L,
                   static_cast<double>(patternCost(text, start, pattern, Kind, sandbox.instructionsLeft())));
    return callOriginal(L);
  }
  const auto costUpTo = [&](lua_Integer end) {
    return static_cast<double>(end - start) * static_cast<double>(pattern.size()) / 256;
  };
  // It must be able to afford the whole text, but pays only as far as the match.
  if (costUpTo(size) > static_cast<double>(sandbox.instructionsLeft())) sandbox.charge(L, costUpTo(size));
  const int results = callOriginal(L);
  sandbox.charge(L, costUpTo(results == 2 ? lua_tointeger(L, -1) : size));
  return results;
}

/// Its upvalue is the function that gives `load` its text, piece by piece.
int paidPiece(lua_State* L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_call(L, 0, 1);
  Sandbox::of(L).charge(L, 10 + static_cast<double>(lua_rawlen(L, -1)));
  return 1;
}

int loadText(lua_State* L) {
  if (lua_isfunction(L, 1)) {
    lua_pushvalue(L, 1);
    lua_pushcclosure(L, paidPiece, 1);
    lua_replace(L, 1);
  } else {
    Sandbox::of(L).charge(L, static_cast<double>(checkText(L, 1).size()));
  }
  lua_settop(L, std::max(lua_gettop(L), 3));
  lua_pushliteral(L, "t");
  lua_replace(L, 3);
  return callOriginal(L);
}

/// Its upvalue is the handler given to `xpcall`. The error for a spent budget is raised inside Lua's hook,
/// which stays off while a handler runs, so that error must not reach the script's.
int handleWithinBudget(lua_State* L) {
  if (Sandbox::of(L).instructionsLeft() == 0) return 1;
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, 1);
  return 1;
}

int callWithHandler(lua_State* L) {
  luaL_checktype(L, 2, LUA_TFUNCTION);
  lua_pushvalue(L, 2);
  lua_pushcclosure(L, handleWithinBudget, 1);
  lua_replace(L, 2);
  return callOriginal(L);
}

int setMetatable(lua_State* L) {
  if (lua_istable(L, 2)) {
    lua_pushliteral(L, "__gc");
    luaL_argcheck(L, lua_rawget(L, 2) == LUA_TNIL, 2, "__gc is not allowed; use detach");
    lua_pop(L, 1);
  }
  return callOriginal(L);
}

int printLine(lua_State* L) {
  std::string line;
  for (int i = 1, count = lua_gettop(L); i <= count; ++i) {
    luaL_tolstring(L, i, nullptr);
    Sandbox::of(L).charge(L, 5000 + 10 * static_cast<double>(lua_rawlen(L, -1)));
    line.append(i > 1 ? "\t" : "").append(checkText(L, -1));
    lua_pop(L, 1);
  }
  Sandbox::of(L).charge(L, 5000);
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
  return 0;
}

/// The FNV-1a hash of the address, the purpose and the game's seed.
std::uint64_t seedOfCall(const Sandbox& sandbox) {
  const Call& call = sandbox.call();
  const std::string text = (call.world != nullptr ? call.world->address(call.node) : "") + "#" +
                           std::string(call.purpose) +
                           (sandbox.seed() != 0 ? "#" + std::to_string(sandbox.seed()) : "");
  std::uint64_t hash = 0xCBF29CE484222325ULL;
  for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001B3ULL;
  return hash;
}

/// SplitMix64.
std::uint64_t nextRandom(const Sandbox& sandbox) {
  std::optional<std::uint64_t>& state = sandbox.call().random();
  if (!state) state = seedOfCall(sandbox);
  std::uint64_t bits = *state += 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31U);
}

int seededRandom(lua_State* L) {
  const std::uint64_t bits = nextRandom(Sandbox::of(L));
  const int count = lua_gettop(L);
  if (count == 0) return lua_pushnumber(L, static_cast<double>(bits >> 11U) * 0x1p-53), 1;
  if (count > 2) return luaL_error(L, "wrong number of arguments");
  const lua_Integer low = count > 1 ? luaL_checkinteger(L, 1) : 1;
  const lua_Integer high = luaL_checkinteger(L, count > 1 ? 2 : 1);
  const bool anyInteger = count == 1 && high == 0;
  luaL_argcheck(L, low <= high || anyInteger, count, "interval is empty");
  const std::uint64_t span = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1;
  lua_pushinteger(L,
                  static_cast<lua_Integer>(span == 0 ? bits : static_cast<std::uint64_t>(low) + bits % span));
  return 1;
}

/// Returns two seeds that give the same numbers again.
int seedRandom(lua_State* L) {
  std::optional<std::uint64_t>& state = Sandbox::of(L).call().random();
  if (lua_isnoneornil(L, 1)) {
    state = seedOfCall(Sandbox::of(L));
    lua_pushinteger(L, 0);
    lua_pushinteger(L, static_cast<lua_Integer>(*state));
    return 2;
  }
  const lua_Integer second = luaL_optinteger(L, 2, 0);
  state = std::bit_cast<std::uint64_t>(luaL_checknumber(L, 1)) ^ static_cast<std::uint64_t>(second);
  lua_settop(L, 1);
  lua_pushinteger(L, second);
  return 2;
}

struct Replacement {
  const char* library;
  const char* name;
  /// The replacement, which gets the original as its upvalue. Null removes the function.
  lua_CFunction function;
};

}  // namespace

void openLibrary(lua_State* L) {
  for (const auto& [name, open] : std::initializer_list<luaL_Reg>{{LUA_GNAME, luaopen_base},
                                                                  {LUA_COLIBNAME, luaopen_coroutine},
                                                                  {LUA_MATHLIBNAME, luaopen_math},
                                                                  {LUA_STRLIBNAME, luaopen_string},
                                                                  {LUA_TABLIBNAME, luaopen_table},
                                                                  {LUA_UTF8LIBNAME, luaopen_utf8}}) {
    luaL_requiref(L, name, open, 1);
  }
  for (const Replacement& replacement :
       std::initializer_list<Replacement>{{"_G", "collectgarbage", nullptr},
                                          {"_G", "dofile", nullptr},
                                          {"_G", "loadfile", nullptr},
                                          {"_G", "warn", nullptr},
                                          {"_G", "load", loadText},
                                          {"_G", "next", guarded<orderedNext>},
                                          {"_G", "pairs", guarded<orderedPairs>},
                                          {"_G", "print", guarded<printLine>},
                                          {"_G", "setmetatable", setMetatable},
                                          {"_G", "xpcall", callWithHandler},
                                          {"coroutine", "close", guarded<closeCoroutine>},
                                          {"coroutine", "isyieldable", isYieldable},
                                          {"coroutine", "running", runningCoroutine},
                                          {"coroutine", "wrap", wrapCoroutine},
                                          {"math", "random", guarded<seededRandom>},
                                          {"math", "randomseed", guarded<seedRandom>},
                                          {"string", "dump", nullptr},
                                          {"string", "find", guarded<paidSearch<Search::First, true>>},
                                          {"string", "gmatch", guarded<paidSearch<Search::EachUnanchored>>},
                                          {"string", "gsub", guarded<paidSearch<Search::Each>>},
                                          {"string", "match", guarded<paidSearch<Search::First>>},
                                          {"string", "rep", paidRep},
                                          {"table", "concat", paidConcat},
                                          {"table", "insert", paidInsert},
                                          {"table", "move", paidMove},
                                          {"table", "remove", paidRemove},
                                          {"table", "sort", guarded<stableSort>}}) {
    lua_getglobal(L, replacement.library);
    if (replacement.function != nullptr) {
      lua_getfield(L, -1, replacement.name);
      lua_pushcclosure(L, replacement.function, 1);
    } else {
      lua_pushnil(L);
    }
    lua_setfield(L, -2, replacement.name);
    lua_settop(L, 0);
  }
}

}  // namespace diorama::lua
