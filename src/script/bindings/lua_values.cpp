#include "script/bindings/lua_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/paths.hpp"
#include "document/format/field_table.hpp"

namespace diorama::lua {
namespace {

/// A table may hold itself, or another one many times over.
constexpr int kMaxValueDepth = 520;
constexpr std::size_t kMaxValueBytes = std::size_t{256} << 20U;
constexpr lua_Integer kMostGaps = 4096;

/// The name of the set of tables that `pushValue` has made for assets.
constexpr const char* kGivenAssets = "assets";

enum class ReadAs : std::uint8_t { Plain, Field, Definitions, Data };

class ValueReader {
 public:
  ValueReader(lua_State* state, ReadAs purpose)
      : L(state), purpose_(purpose), inData_(purpose == ReadAs::Data) {}

  Value read(int index, int depth) {
    use(sizeof(Value));
    switch (lua_type(L, index)) {
      case LUA_TNONE:
      case LUA_TNIL:
        return {};
      case LUA_TBOOLEAN:
        return lua_toboolean(L, index) != 0;
      case LUA_TNUMBER:
        if (lua_isinteger(L, index) != 0) return lua_tointeger(L, index);
        if (purpose_ != ReadAs::Field && !std::isfinite(lua_tonumber(L, index)))
          throw ScriptError("a number in it is infinite or not a number");
        return lua_tonumber(L, index);
      case LUA_TSTRING:
        return text(index);
      case LUA_TTABLE:
        return table(lua_absindex(L, index), depth + 1);
      default:
        if (const NodeId* node = testNode(L, index)) return *node;
        throw ScriptError(
            fmt::format("a {} cannot be part of a scene or leave its script", luaL_typename(L, index)));
    }
  }

 private:
  void use(std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > kMaxValueBytes) throw ScriptError("a table is too large");
  }

  std::string text(int index) {
    use(lua_rawlen(L, index));
    return std::string(checkText(L, index));
  }

  Value table(int index, int depth) {
    if (depth > kMaxValueDepth || lua_checkstack(L, 6) == 0) {
      throw ScriptError("a table holds itself, or is nested too deep");
    }
    Value::Object members;
    lua_Integer others = 0;
    lua_Integer highest = 0;
    for (lua_pushnil(L); lua_next(L, index) != 0; lua_pop(L, 1)) {
      if (lua_type(L, -2) != LUA_TSTRING) {
        if (lua_isinteger(L, -2) == 0 || lua_tointeger(L, -2) < 1)
          throw ScriptError("a table has a key that is neither a string nor a list's index, from 1");
        ++others;
        highest = std::max(highest, lua_tointeger(L, -2));
        continue;
      }
      std::string key = text(-2);
      const bool outer = inData_;
      inData_ |= purpose_ == ReadAs::Definitions && (key == "components" || key == "make" || key == "args");
      members.emplace_back(std::move(key), read(-1, depth));
      inData_ = outer;
    }
    // Gaps come from nulls and from removed nodes. A table with far more is a map, and no list.
    const bool fillsGaps = purpose_ == ReadAs::Field && highest <= 2 * others + kMostGaps;
    if (members.empty()) return list(index, fillsGaps ? highest : others, depth, fillsGaps);
    if (others > 0) throw ScriptError("a table mixes named keys with a list's items");
    if (auto& [key, path] = members.front(); inData_ && key == "$asset" && isGivenAsset(index))
      path = pathFrom(Sandbox::of(L).path(), path.asString());
    else if (purpose_ == ReadAs::Field && key == "$asset" && path.isString() && !isGivenPath(path.asString()))
      path = pathBeside(Sandbox::of(L).path(), path.asString());

    std::sort(members.begin(), members.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    return members;
  }

  /// A path that the script has read from a field stays as it is, in a copy of its table too.
  bool isGivenPath(std::string_view path) {
    lua_pushlstring(L, path.data(), path.size());
    const bool given = isGivenAsset(lua_gettop(L));
    lua_pop(L, 1);
    return given;
  }

  bool isGivenAsset(int index) {
    pushWeakTable(L, kGivenAssets, "k");
    lua_pushvalue(L, index);
    const bool given = lua_rawget(L, -2) != LUA_TNIL;
    lua_pop(L, 2);
    return given;
  }

  Value list(int index, lua_Integer size, int depth, bool fillsGaps) {
    Value::Array items;
    for (lua_Integer i = 1; i <= size; ++i) {
      if (lua_rawgeti(L, index, i) == LUA_TNIL && !fillsGaps)
        throw ScriptError(fmt::format("a list has a gap at item {}", i));
      items.push_back(read(-1, depth));
      lua_pop(L, 1);
    }
    return items;
  }

  lua_State* L;
  ReadAs purpose_;
  /// Whether it is inside the `components`, the `make` or the `args` of a definition.
  bool inData_;
  std::size_t bytes_ = 0;
};

void emptyAsObject(Value& value) {
  if (value.isArray() && value.size() == 0) value = Value::Object{};
}

}  // namespace

std::string_view checkText(lua_State* L, int index) {
  std::size_t size = 0;
  const char* text = luaL_checklstring(L, index, &size);
  return {text, size};
}

glm::dvec4 checkVector(lua_State* L, int index, int size) {
  glm::dvec4 vector{0};
  int good = lua_istable(L, index);
  int read = 0;
  for (; read < size && good != 0; ++read) {
    lua_rawgeti(L, index, read + 1);
    const double number = lua_tonumberx(L, -1, &good);
    if (!(std::abs(number) <= std::numeric_limits<float>::max())) good = 0;
    if (good != 0) vector[read] = number;
  }
  if (good == 0)
    luaL_error(L, "expected a list of %d finite numbers, such as { 0, 1, 0%s }", size, size > 3 ? ", 0" : "");
  lua_pop(L, read);
  return vector;
}

void pushVector(lua_State* L, DVec3 vector) {
  lua_createtable(L, 3, 0);
  for (int i = 0; i < 3; ++i) {
    lua_pushnumber(L, vector[i]);
    lua_rawseti(L, -2, i + 1);
  }
  markAsVector(L, 3);
}

void pushWeakTable(lua_State* L, const char* name, const char* mode) {
  if (luaL_getsubtable(L, LUA_REGISTRYINDEX, name) != 0) return;
  lua_createtable(L, 0, 1);
  lua_pushstring(L, mode);
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
}

void pushNode(lua_State* L, NodeId node) {
  if (!node) return lua_pushnil(L);
  pushWeakTable(L, "nodes", "v");
  const std::string_view key(reinterpret_cast<const char*>(&node), sizeof node);
  if (pushMember(L, -1, key) == LUA_TNIL) {
    lua_pop(L, 1);
    new (lua_newuserdatauv(L, sizeof node, 0)) NodeId(node);
    luaL_setmetatable(L, kNodeType);
    lua_pushvalue(L, -1);
    setMember(L, -3, key);
  }
  lua_remove(L, -2);
}

const NodeId* testNode(lua_State* L, int index) {
  return static_cast<const NodeId*>(luaL_testudata(L, index, kNodeType));
}

std::optional<lua_Integer> integerInLua(const Value& number) {
  const double real = number.asNumber();
  if (real == 0 && std::signbit(real)) return std::nullopt;
  // Every large number is whole, so there it takes the spelling to tell 1e18 from a 64-bit id.
  if (std::abs(real) >= 0x1p53 && number.text().find_first_of(".eE") != std::string::npos)
    return std::nullopt;
  return number.asInteger<lua_Integer>();
}

void pushValue(lua_State* L, const Value& value) {
  if (lua_checkstack(L, 8) == 0) throw ScriptError("a value is nested too deep");
  switch (value.kind()) {
    case Value::Kind::Null:
    case Value::Kind::Node:
      return pushNode(L, value.asNode());
    case Value::Kind::Bool:
      return lua_pushboolean(L, static_cast<int>(value.asBool()));
    case Value::Kind::Number: {
      const std::optional<lua_Integer> whole = integerInLua(value);
      return whole ? lua_pushinteger(L, *whole) : lua_pushnumber(L, value.asNumber());
    }
    case Value::Kind::String:
      lua_pushlstring(L, value.asString().data(), value.asString().size());
      return;
    case Value::Kind::Array:
    case Value::Kind::Object:
      lua_createtable(L, static_cast<int>(value.items().size()), static_cast<int>(value.members().size()));
      for (lua_Integer index = 0; const Value& item : value.items()) {
        pushValue(L, item);
        lua_rawseti(L, -2, ++index);
      }
      if (const Value::Array& items = value.items();
          (items.size() == 3 || items.size() == 4) && std::ranges::all_of(items, &Value::isNumber))
        markAsVector(L, items.size());
      for (const auto& [key, member] : value.members()) {
        pushValue(L, member);
        setMember(L, -2, key);
      }
      if (value.size() == 1 && value.find("$asset") != nullptr) {
        pushWeakTable(L, kGivenAssets, "k");
        lua_pushvalue(L, -2);
        lua_pushboolean(L, 1);
        lua_rawset(L, -3);
        lua_pushboolean(L, 1);
        setMember(L, -2, value["$asset"].asString());
        lua_pop(L, 1);
      }
  }
}

Value readValue(lua_State* L, int index) { return ValueReader(L, ReadAs::Plain).read(index, 0); }
Value readFieldValue(lua_State* L, int index) { return ValueReader(L, ReadAs::Field).read(index, 0); }
Value readDefinitions(lua_State* L, int index) { return ValueReader(L, ReadAs::Definitions).read(index, 0); }

Value readData(lua_State* L, int index) { return ValueReader(L, ReadAs::Data).read(index, 0); }

int pushMember(lua_State* L, int table, std::string_view key) {
  table = lua_absindex(L, table);
  lua_pushlstring(L, key.data(), key.size());
  return lua_rawget(L, table);
}

void setMember(lua_State* L, int table, std::string_view key) {
  table = lua_absindex(L, table);
  lua_pushlstring(L, key.data(), key.size());
  lua_insert(L, -2);
  lua_rawset(L, table);
}

void tidyField(std::string_view field, Value& value, const std::string& script) {
  const FieldSpec* row = nodeFieldTable().find(field);
  if (row != nullptr && row->syntax == Syntax::Instance) {
    if (const Value* asset = value.find("$asset")) value = pathFrom(script, asset->asString());
  } else if (field == "children" && value.isArray()) {
    for (Value& child : value.editItems()) tidyDefinition(child, script);
  } else if (field == "children" || field == "overrides" || field == "components" || field == "make" ||
             field == "materials") {
    emptyAsObject(value);
    if (!value.isObject()) return;
    for (auto& [key, member] : value.editMembers()) {
      field == "children" || field == "overrides" ? tidyDefinition(member, script) : emptyAsObject(member);
    }
  } else if ((row != nullptr && (row->syntax == Syntax::Object || row->syntax == Syntax::Arguments)) ||
             (field.starts_with("components.") && std::ranges::count(field, '.') == 1)) {
    emptyAsObject(value);
  }
}

void tidyDefinition(Value& node, const std::string& script) {
  emptyAsObject(node);
  if (!node.isObject()) return;
  for (auto& [field, value] : node.editMembers()) tidyField(field, value, script);
}

}  // namespace diorama::lua
