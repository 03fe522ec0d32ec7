/// `vec3` and `quat`. Each value is a plain list of numbers with a metatable, so it goes wherever a list
/// does.
#include <fmt/format.h>

#include <array>
#include <glm/ext/quaternion_double.hpp>
#include <glm/ext/vector_double3.hpp>
#include <glm/ext/vector_double4.hpp>
#include <glm/gtc/quaternion.hpp>

#include "script/bindings/bindings.hpp"
#include "script/bindings/lua_values.hpp"

namespace diorama::lua {
namespace {

using glm::dquat;
using glm::dvec3;
using glm::dvec4;

template <int Size>
using Numbers = glm::vec<Size, double>;

template <int Size>
Numbers<Size> checkNumbers(lua_State* L, int index) {
  Numbers<Size> numbers(0);
  int good = lua_istable(L, index);
  for (int i = 0; i < Size && good != 0; ++i) {
    lua_rawgeti(L, index, i + 1);
    numbers[i] = lua_tonumberx(L, -1, &good);
    lua_pop(L, 1);
  }
  if (good == 0) {
    luaL_error(L, "expected a %s, not %s", Size == 3 ? "vec3" : "quat",
               lua_istable(L, index) ? "another table" : luaL_typename(L, index));
  }
  return numbers;
}

template <int Size>
int pushNumbers(lua_State* L, Numbers<Size> numbers) {
  lua_createtable(L, Size, 0);
  for (int i = 0; i < Size; ++i) {
    lua_pushnumber(L, numbers[i]);
    lua_rawseti(L, -2, i + 1);
  }
  markAsVector(L, Size);
  return 1;
}

dquat checkQuat(lua_State* L, int index) {
  const dvec4 q = checkNumbers<4>(L, index);
  return {q.w, q.x, q.y, q.z};
}
int pushQuat(lua_State* L, dquat q) { return pushNumbers<4>(L, {q.x, q.y, q.z, q.w}); }
int pushNumber(lua_State* L, double number) { return lua_pushnumber(L, number), 1; }

/// A number stands for itself on every axis.
dvec3 checkFactor(lua_State* L, int index) {
  return lua_type(L, index) == LUA_TNUMBER ? dvec3(lua_tonumber(L, index)) : checkNumbers<3>(L, index);
}

/// The place of x, y, z or w in the list, if the second argument is one of those; else 0.
template <int Size>
int axisOf(lua_State* L) {
  if (lua_type(L, 2) != LUA_TSTRING) return 0;
  const std::string_view key = checkText(L, 2);
  return key.size() == 1 ? static_cast<int>(std::string_view("xyzw", Size).find(key[0]) + 1) : 0;
}

/// Its upvalue is the table of methods.
template <int Size>
int indexNumbers(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 2);
  const int axis = axisOf<Size>(L);
  axis != 0 ? lua_rawgeti(L, 1, axis) : lua_rawget(L, lua_upvalueindex(1));
  return 1;
}

template <int Size>
int assignNumbers(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 3);
  const int axis = axisOf<Size>(L);
  axis != 0 ? lua_rawseti(L, 1, axis) : lua_rawset(L, 1);
  return 0;
}

int equalLists(lua_State* L) {
  const auto size = static_cast<lua_Integer>(lua_rawlen(L, 1));
  bool equal = lua_istable(L, 1) && lua_istable(L, 2) && size <= 4 && lua_rawlen(L, 2) == lua_rawlen(L, 1);
  for (lua_Integer i = 1; equal && i <= size; ++i) {
    lua_rawgeti(L, 1, i);
    lua_rawgeti(L, 2, i);
    equal = lua_rawequal(L, -1, -2) != 0;
  }
  return lua_pushboolean(L, static_cast<int>(equal)), 1;
}

template <int Size>
int numbersText(lua_State* L) {
  const Numbers<Size> numbers = checkNumbers<Size>(L, 1);
  pushValue(L, fmt::format("{}({:.7g})", Size == 3 ? "vec3" : "quat",
                           fmt::join(&numbers.x, &numbers.x + Size, ", ")));
  return 1;
}

template <int Size>
int lengthOf(lua_State* L) {
  return pushNumber(L, glm::length(checkNumbers<Size>(L, 1)));
}
template <int Size>
int dotProduct(lua_State* L) {
  return pushNumber(L, glm::dot(checkNumbers<Size>(L, 1), checkNumbers<Size>(L, 2)));
}
template <int Size>
int negated(lua_State* L) {
  return pushNumbers<Size>(L, 0.0 - checkNumbers<Size>(L, 1));
}

/// Zero stays zero, so that a direction from no key held is no NaN.
template <int Size>
int normalized(lua_State* L) {
  const Numbers<Size> numbers = checkNumbers<Size>(L, 1);
  const double length = glm::length(numbers);
  return pushNumbers<Size>(L, length > 0 ? numbers / length : numbers);
}

int makeVector(lua_State* L) {
  if (lua_gettop(L) == 1) return pushNumbers<3>(L, checkFactor(L, 1));
  if (lua_gettop(L) == 0) return pushNumbers<3>(L, dvec3(0));
  return pushNumbers<3>(L, {luaL_checknumber(L, 1), luaL_checknumber(L, 2), luaL_checknumber(L, 3)});
}

int makeQuat(lua_State* L) {
  switch (lua_gettop(L)) {
    case 0:
      return pushNumbers<4>(L, {0, 0, 0, 1});
    case 1:
      if (lua_rawlen(L, 1) == 4) return pushNumbers<4>(L, checkNumbers<4>(L, 1));
      return pushQuat(L, dquat(fromEuler(checkNumbers<3>(L, 1))));
    case 2: {
      const dvec3 axis = checkNumbers<3>(L, 1);
      luaL_argcheck(L, glm::length(axis) > 0, 1, "the axis is zero");
      return pushQuat(L, glm::angleAxis(glm::radians(luaL_checknumber(L, 2)), glm::normalize(axis)));
    }
    case 3:
      return pushQuat(
          L, dquat(fromEuler(dvec3(luaL_checknumber(L, 1), luaL_checknumber(L, 2), luaL_checknumber(L, 3)))));
    default:
      return pushNumbers<4>(L, {luaL_checknumber(L, 1), luaL_checknumber(L, 2), luaL_checknumber(L, 3),
                                luaL_checknumber(L, 4)});
  }
}

int multiplyQuat(lua_State* L) {
  const dquat first = checkQuat(L, 1);
  return lua_rawlen(L, 2) == 4 ? pushQuat(L, first * checkQuat(L, 2))
                               : pushNumbers<3>(L, first * checkNumbers<3>(L, 2));
}

constexpr luaL_Reg kVectorMethods[] = {
    {"length", lengthOf<3>},
    {"normalized", normalized<3>},
    {"dot", dotProduct<3>},
    {"cross",
     [](lua_State* L) {
       return pushNumbers<3>(L, glm::cross(checkNumbers<3>(L, 1), checkNumbers<3>(L, 2)));
     }},
    {"distance",
     [](lua_State* L) { return pushNumber(L, glm::distance(checkNumbers<3>(L, 1), checkNumbers<3>(L, 2))); }},
    {"lerp",
     [](lua_State* L) {
       return pushNumbers<3>(L,
                             glm::mix(checkNumbers<3>(L, 1), checkNumbers<3>(L, 2), luaL_checknumber(L, 3)));
     }},
    {}};

constexpr luaL_Reg kVectorOperators[] = {
    {"__index", indexNumbers<3>},
    {"__newindex", assignNumbers<3>},
    {"__eq", equalLists},
    {"__tostring", guarded<numbersText<3>>},
    {"__unm", negated<3>},
    {"__add", [](lua_State* L) { return pushNumbers<3>(L, checkNumbers<3>(L, 1) + checkNumbers<3>(L, 2)); }},
    {"__sub", [](lua_State* L) { return pushNumbers<3>(L, checkNumbers<3>(L, 1) - checkNumbers<3>(L, 2)); }},
    {"__mul", [](lua_State* L) { return pushNumbers<3>(L, checkFactor(L, 1) * checkFactor(L, 2)); }},
    {"__div", [](lua_State* L) { return pushNumbers<3>(L, checkFactor(L, 1) / checkFactor(L, 2)); }},
    {}};

constexpr luaL_Reg kQuatMethods[] = {
    {"length", lengthOf<4>},
    {"normalized", normalized<4>},
    {"dot", dotProduct<4>},
    {"inverse", [](lua_State* L) { return pushQuat(L, glm::inverse(checkQuat(L, 1))); }},
    {"lerp",
     [](lua_State* L) {
       return pushQuat(L,
                       glm::normalize(glm::slerp(checkQuat(L, 1), checkQuat(L, 2), luaL_checknumber(L, 3))));
     }},
    {"eulerAngles", [](lua_State* L) { return pushNumbers<3>(L, toEuler(Quat(checkQuat(L, 1)))); }},
    {}};

constexpr luaL_Reg kQuatOperators[] = {{"__index", indexNumbers<4>},
                                       {"__newindex", assignNumbers<4>},
                                       {"__eq", equalLists},
                                       {"__tostring", guarded<numbersText<4>>},
                                       {"__unm", negated<4>},
                                       {"__mul", multiplyQuat},
                                       {}};

int makeMetatable(lua_State* L, const luaL_Reg* operators, const luaL_Reg* methods) {
  lua_newtable(L);
  lua_newtable(L);
  luaL_setfuncs(L, methods, 0);
  luaL_setfuncs(L, operators, 1);
  return luaL_ref(L, LUA_REGISTRYINDEX);
}

}  // namespace

void openVectors(lua_State* L) {
  Sandbox::of(L).vectorMetatables = {makeMetatable(L, kVectorOperators, kVectorMethods),
                                     makeMetatable(L, kQuatOperators, kQuatMethods)};
  lua_register(L, "vec3", makeVector);
  lua_register(L, "quat", makeQuat);
}

}  // namespace diorama::lua
