/// The standard library as scripts have it: without the outside world, the same on every run, and paid for.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <diorama/world.hpp>
#include <numeric>
#include <tuple>
#include <vector>

#include "script/pattern_cost.hpp"
#include "script/sandbox.hpp"
#include "script/values.hpp"

namespace diorama::lua {
namespace {

/// Lua turns its hook off while it runs the handler of an error that the hook raised, and while it closes
/// a coroutine that died of one. These two do without either.
constexpr std::string_view kPrelude = R"(
local pcall, error, create, resume = pcall, error, coroutine.create, coroutine.resume
local function handle(handler, ok, ...)
  if ok then return true, ... end
  local _, result = pcall(handler, (...))
  return false, result
end
function xpcall(body, handler, ...) return handle(handler, pcall(body, ...)) end
local function pass(ok, ...)
  if ok then return ... end
  error((...), 0)
end
function coroutine.wrap(body)
  local thread = create(body)
  return function(...) return pass(resume(thread, ...)) end
end
)";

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

/// `__len` could give the original another length than the one that was paid for.
double plainLength(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  luaL_argcheck(L, luaL_getmetafield(L, 1, "__len") == LUA_TNIL, 1, "a table with __len is not allowed here");
  return static_cast<double>(lua_rawlen(L, 1));
}

template <int ArgumentsWithPlace>
int paidShift(lua_State* L) {
  const double length = plainLength(L);
  if (lua_gettop(L) == ArgumentsWithPlace) Sandbox::of(L).charge(L, length - lua_tonumber(L, 2));
  return callOriginal(L);
}

/// Lua's own sort takes pivots from the clock, so equal items could come out in another order each time.
int stableSort(lua_State* L) {
  const double length = plainLength(L);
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
  const double first = luaL_optnumber(L, 3, 1);
  Sandbox::of(L).charge(L, luaL_optnumber(L, 4, plainLength(L)) - first);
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
  sandbox.charge(
      L, plain ? static_cast<double>(size - start) * static_cast<double>(pattern.size()) / 256
               : static_cast<double>(patternCost(text, start, pattern, Kind, sandbox.instructionsLeft())));
  return callOriginal(L);
}

int loadText(lua_State* L) {
  Sandbox::of(L).charge(L, static_cast<double>(checkText(L, 1).size()));
  lua_settop(L, std::max(lua_gettop(L), 3));
  lua_pushliteral(L, "t");
  lua_replace(L, 3);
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

// Lua's own order of keys changes from run to run.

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

int orderedNext(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTABLE);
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

/// Its upvalues are the table, its keys in order, and how many are done.
int nextListedKey(lua_State* L) {
  lua_Integer done = lua_tointeger(L, lua_upvalueindex(3));
  while (lua_rawgeti(L, lua_upvalueindex(2), ++done) != LUA_TNIL) {
    lua_pushvalue(L, -1);
    if (lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL) {
      lua_pushinteger(L, done);
      lua_replace(L, lua_upvalueindex(3));
      return 2;
    }
    lua_pop(L, 2);
  }
  return 1;
}

int orderedPairs(lua_State* L) {
  if (luaL_getmetafield(L, 1, "__pairs") != LUA_TNIL) return lua_pop(L, 1), callOriginal(L);
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  lua_newtable(L);
  std::vector<std::pair<KeyOrder, lua_Integer>> keys;
  for (lua_pushnil(L); lua_next(L, 1) != 0;) {
    Sandbox::of(L).charge(L, 10);
    keys.emplace_back(orderOfKey(L, -2), keys.size() + 1);
    lua_copy(L, -2, -1);
    lua_rawseti(L, 2, keys.back().second);
  }
  std::sort(keys.begin(), keys.end());
  lua_createtable(L, static_cast<int>(keys.size()), 0);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    lua_rawgeti(L, 2, keys[i].second);
    lua_rawseti(L, 3, static_cast<lua_Integer>(i) + 1);
  }
  lua_remove(L, 2);
  lua_pushinteger(L, 0);
  lua_pushcclosure(L, nextListedKey, 3);
  return 1;
}

/// SplitMix64, seeded with the FNV-1a hash of the address.
std::uint64_t nextRandom(Call& call) {
  if (!call.random) {
    const std::string seed =
        (call.world != nullptr ? call.world->address(call.node) : "") + "#" + std::string(call.purpose);
    call.random = 0xCBF29CE484222325ULL;
    for (const unsigned char c : seed) *call.random = (*call.random ^ c) * 0x100000001B3ULL;
  }
  std::uint64_t bits = *call.random += 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31U);
}

int seededRandom(lua_State* L) {
  const std::uint64_t bits = nextRandom(Sandbox::of(L).call());
  const int count = lua_gettop(L);
  if (count == 0) return lua_pushnumber(L, static_cast<double>(bits >> 11U) * 0x1p-53), 1;
  const lua_Integer low = count > 1 ? luaL_checkinteger(L, 1) : 1;
  const lua_Integer high = luaL_checkinteger(L, count > 1 ? 2 : 1);
  const bool anyInteger = count == 1 && high == 0;
  luaL_argcheck(L, low <= high || anyInteger, count, "interval is empty");
  const std::uint64_t span = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1;
  lua_pushinteger(L,
                  static_cast<lua_Integer>(span == 0 ? bits : static_cast<std::uint64_t>(low) + bits % span));
  return 1;
}

int seedRandom(lua_State* L) {
  std::optional<std::uint64_t>& state = Sandbox::of(L).call().random;
  state.reset();
  if (!lua_isnoneornil(L, 1)) state = std::bit_cast<std::uint64_t>(luaL_checknumber(L, 1));
  return 0;
}

struct Replacement {
  const char* library;
  const char* name;
  /// It gets the original as its upvalue. Null takes the function away.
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
                                          {"_G", "next", orderedNext},
                                          {"_G", "pairs", guarded<orderedPairs>},
                                          {"_G", "print", guarded<printLine>},
                                          {"_G", "setmetatable", setMetatable},
                                          {"coroutine", "close", nullptr},
                                          {"math", "random", guarded<seededRandom>},
                                          {"math", "randomseed", seedRandom},
                                          {"string", "dump", nullptr},
                                          {"string", "find", guarded<paidSearch<Search::First, true>>},
                                          {"string", "gmatch", guarded<paidSearch<Search::EachUnanchored>>},
                                          {"string", "gsub", guarded<paidSearch<Search::Each>>},
                                          {"string", "match", guarded<paidSearch<Search::First>>},
                                          {"string", "rep", paidRep},
                                          {"table", "concat", paidConcat},
                                          {"table", "insert", paidShift<3>},
                                          {"table", "move", paidMove},
                                          {"table", "remove", paidShift<2>},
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
  luaL_loadbufferx(L, kPrelude.data(), kPrelude.size(), "=library", "t");
  lua_call(L, 0, 0);
}

}  // namespace diorama::lua
