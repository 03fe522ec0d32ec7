/// A Lua table as a component type. While a component plays, its fields live in its `self` and nowhere
/// else, so a script reads and writes them at Lua's own speed, and the world asks for them when it must.
#include <fmt/core.h>

#include <algorithm>

#include "script/bindings/bindings.hpp"
#include "script/bindings/field_values.hpp"
#include "script/bindings/lua_values.hpp"

namespace diorama::lua {
namespace {

/// What DynamicComponent::state holds once a component has played.
struct Self {
  Self(std::shared_ptr<Script> owner, int reference) : script(std::move(owner)), table(reference) {}
  Self(const Self&) = delete;
  Self& operator=(const Self&) = delete;
  ~Self() { luaL_unref(Sandbox::Stack(script->sandbox).L, LUA_REGISTRYINDEX, table); }

  std::shared_ptr<Script> script;
  int table;
  std::optional<std::uint64_t> random;
};

Self* selfOf(const DynamicComponent& component) { return static_cast<Self*>(component.state.get()); }

/// Pushes what the `self` of a component that has played holds under a name.
void pushOwnField(lua_State* L, const Self& self, std::string_view name) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, self.table);
  pushMember(L, -1, name);
}

/// What the script has in the field, whether or not that fits its declaration. Throws ScriptError when it is
/// something that no Value can hold.
Value currentField(const DynamicComponent& component, std::string_view name, std::size_t index) {
  const Self* self = selfOf(component);
  if (self == nullptr) return component.values[index];
  const Sandbox::Stack stack(self->script->sandbox);
  pushOwnField(stack.L, *self, name);
  return readChanged(stack.L, -1, component.values[index]);
}

void bindToSelf(FieldInfo& field, std::size_t index) {
  field.set = [name = field.name, index](void* data, const Value& value) {
    auto& component = *static_cast<DynamicComponent*>(data);
    component.values[index] = value;
    const Self* self = selfOf(component);
    if (self == nullptr) return;
    const Sandbox::Stack stack(self->script->sandbox);
    pushOwnField(stack.L, *self, name);
    if (updateInPlace(stack.L, -1, value)) return;
    pushValue(stack.L, value);
    setMember(stack.L, 1, name);
  };
  field.get = [name = field.name, index](const void* data) {
    const auto& component = *static_cast<const DynamicComponent*>(data);
    try {
      return currentField(component, name, index);
    } catch (const ScriptError&) {
      // `whyUnreadable` has the cause, and stops a save.
      return component.values[index];
    }
  };
  field.whyUnreadable = [name = field.name, index](const void* data) -> std::string {
    try {
      currentField(*static_cast<const DynamicComponent*>(data), name, index);
      return "";
    } catch (const ScriptError& error) {
      return std::string(error.what()) + "; keep that in a member of self that is no field";
    }
  };
}

struct ScriptedType {
  std::shared_ptr<Script> script;
  std::string name;
  std::vector<FieldInfo> fields;

  /// Pushes a new `self`.
  void pushCopy(lua_State* L, NodeId node, const void* component) const {
    lua_createtable(L, 0, static_cast<int>(fields.size()) + 1);
    for (const FieldInfo& field : fields) {
      pushValue(L, field.get(component));
      setMember(L, -2, field.name);
    }
    pushNode(L, node);
    setMember(L, -2, "node");
    // The type's other members, such as helper functions, show through.
    lua_getfield(L, LUA_REGISTRYINDEX, "self");
    lua_setmetatable(L, -2);
  }

  void play(int hook, const Context& at, void* data, std::optional<double> dt) const {
    auto& component = *static_cast<DynamicComponent*>(data);
    Sandbox::Stack stack(script->sandbox);
    lua_State* L = stack.L;
    if (!component.state) {
      pushCopy(L, at.node, data);
      component.state = std::make_shared<Self>(script, luaL_ref(L, LUA_REGISTRYINDEX));
    }
    Self& self = *selfOf(component);
    lua_rawgeti(L, LUA_REGISTRYINDEX, hook);
    lua_rawgeti(L, LUA_REGISTRYINDEX, self.table);
    if (dt) lua_pushnumber(L, *dt);
    Call call{&at.world, at.node, name, &at.game, nullptr, self.random};
    try {
      stack.run(call, dt ? 2 : 1);
    } catch (const ScriptError&) {
      // It has stopped for good: whatever it hoards goes back to the other components of its script.
      for (std::size_t i = 0; i < fields.size(); ++i) component.values[i] = fields[i].get(data);
      component.state.reset();
      throw;
    }
    self.random = call.random;
  }

  Value rebuild(int hook, const ReadContext& at, const void* component) const {
    Sandbox::Stack stack(script->sandbox);
    lua_rawgeti(stack.L, LUA_REGISTRYINDEX, hook);
    pushCopy(stack.L, at.node, component);
    return script->build(stack, {&at.world, at.node, name}, 1);
  }

  void inspect(int hook, const ReadContext& at, const void* preview, CardUi& ui) const {
    Sandbox::Stack stack(script->sandbox);
    pushCardUi(stack.L, ui);
    lua_rawgeti(stack.L, LUA_REGISTRYINDEX, hook);
    pushCopy(stack.L, at.node, preview);
    lua_pushvalue(stack.L, 1);
    Call call{&at.world, at.node, name, nullptr, &ui};
    stack.run(call, 2);
    keepCardState(stack.L, 1, ui);
  }
};

/// A reference to a hook of the table at index 1, if it has that one. `where` receives its place.
std::optional<int> takeHook(lua_State* L, std::string_view name, Location& where) {
  const int kind = pushMember(L, 1, name);
  if (kind == LUA_TNIL) return lua_pop(L, 1), std::nullopt;
  if (kind != LUA_TFUNCTION) throw ScriptError(fmt::format("{} must be a function", name));
  where = placeOfFunction(L, -1);
  return luaL_ref(L, LUA_REGISTRYINDEX);
}

Hooks scriptedHooks(lua_State* L, const std::shared_ptr<const ScriptedType>& type) {
  Hooks hooks{.where = {type->script->sandbox.path()}};
  if (const auto hook = takeHook(L, "inspector", hooks.where)) {
    hooks.inspector = [type, hook](const ReadContext& at, void* self, CardUi& ui) {
      type->inspect(*hook, at, self, ui);
    };
  }
  for (const auto& [name, member] :
       {std::pair("attach", &Hooks::attach), std::pair("detach", &Hooks::detach)}) {
    if (const auto hook = takeHook(L, name, hooks.where)) {
      hooks.*member = [type, hook](const Context& at, void* self) { type->play(*hook, at, self, {}); };
    }
  }
  if (const auto hook = takeHook(L, "update", hooks.where)) {
    hooks.update = [type, hook](const Context& at, void* self, double dt) {
      type->play(*hook, at, self, dt);
    };
  }
  // Last, since an error in what it returns has no better place than its own.
  if (const auto hook = takeHook(L, "rebuild", hooks.where)) {
    hooks.rebuild = [type, hook](const ReadContext& at, const void* self) {
      return type->rebuild(*hook, at, self);
    };
  }
  pushMember(L, 1, "order");
  const Value order = readValue(L, -1);
  if (!order.isNull() && !order.isNumber()) throw ScriptError("order must be a number");
  hooks.order = static_cast<int>(std::clamp(order.asNumber(), -1e9, 1e9));
  pushMember(L, 1, "editOnly");
  hooks.editOnly = lua_toboolean(L, -1) != 0;
  return hooks;
}

}  // namespace

void defineComponent(Game& game, const std::string& name, const std::shared_ptr<Script>& script,
                     std::string_view text) {
  const Sandbox::Stack stack(script->sandbox);
  lua_State* L = stack.L;
  if (lua_rawgeti(L, LUA_REGISTRYINDEX, script->result) != LUA_TTABLE) {
    throw ScriptError(
        "the file must return a table, such as { fields = { speed = 1 }, update = function(self, dt) end }");
  }
  lua_createtable(L, 0, 1);
  lua_pushvalue(L, 1);
  setMember(L, -2, "__index");
  lua_setfield(L, LUA_REGISTRYINDEX, "self");

  pushMember(L, 1, "fields");
  std::vector<FieldInfo> fields = declaredFields(readValue(L, -1), text);
  for (std::size_t i = 0; i < fields.size(); ++i) bindToSelf(fields[i], i);
  Hooks hooks = scriptedHooks(L, std::make_shared<ScriptedType>(ScriptedType{script, name, fields}));
  pushMember(L, 1, "transient");
  const auto added = game.components().addDynamic(name, std::move(fields), lua_toboolean(L, -1) != 0);
  if (!added) throw ScriptError(added.error().first().message);
  game.setHooks(name, std::move(hooks));
}

}  // namespace diorama::lua
