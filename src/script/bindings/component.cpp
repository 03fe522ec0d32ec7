/// A Lua table as a component type. While a component plays, its fields live in its `self` and nowhere
/// else, so a script reads and writes them at Lua's own speed, and the world asks for them when it must.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "assets/project/lua_strings.hpp"
#include "core/text.hpp"
#include "script/bindings/bindings.hpp"
#include "script/bindings/field_values.hpp"
#include "script/bindings/lua_values.hpp"
#include "script/bindings/self.hpp"

namespace diorama::lua {
namespace {

Self* selfOf(const DynamicComponent& component) { return static_cast<Self*>(component.state.get()); }

/// Pushes what the `self` of a component that has played holds under a name.
void pushOwnField(lua_State* L, const Self& self, std::string_view name) {
  self.table.push(L);
  pushMember(L, -1, name);
}

/// What the script has in the field, whether or not that fits its declaration. Throws ScriptError when it is
/// something that no Value can hold.
Value currentField(const DynamicComponent& component, std::string_view name, std::size_t index) {
  const Self* self = selfOf(component);
  if (self == nullptr) return component.values[index];
  const Sandbox::Stack stack(self->file());
  pushOwnField(stack.L, *self, name);
  return readChanged(stack.L, -1, component.values[index]);
}

void bindToSelf(FieldInfo& field, std::size_t index) {
  field.set = [name = field.name, index](void* data, const Value& value) {
    auto& component = *static_cast<DynamicComponent*>(data);
    component.values[index] = value;
    const Self* self = selfOf(component);
    if (self == nullptr) return;
    const Sandbox::Stack stack(self->file());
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

/// It stays out of `self`.
FieldInfo startedField(std::size_t index) {
  return {
      .name = std::string(kStartedField),
      .type = FieldType::Bool,
      .defaultValue = false,
      .get = [index](const void* data) { return static_cast<const DynamicComponent*>(data)->values[index]; },
      .set = [index](void* data,
                     const Value& value) { static_cast<DynamicComponent*>(data)->values[index] = value; }};
}

enum class Role : std::uint8_t { Update, Detach, Other };

struct ScriptedType {
  std::shared_ptr<Script> script;
  std::string name;
  std::vector<FieldInfo> fields;
  /// A reference to the metatable through which the type's other members, such as helper functions, show in
  /// each `self`.
  int members = LUA_NOREF;

  /// Pushes a new `self`.
  void pushCopy(lua_State* L, NodeId node, const void* component) const {
    lua_createtable(L, 0, static_cast<int>(fields.size()) + 1);
    for (const FieldInfo& field : fields) {
      if (field.name == kStartedField) continue;
      pushValue(L, field.get(component));
      setMember(L, -2, field.name);
    }
    pushNode(L, node);
    setMember(L, -2, "node");
    lua_rawgeti(L, LUA_REGISTRYINDEX, members);
    lua_setmetatable(L, -2);
  }

  /// Pushes a function of the type and the component's `self`, which is made when it first plays.
  Self& pushCall(lua_State* L, int function, const Context& at, void* data) const {
    auto& component = *static_cast<DynamicComponent*>(data);
    if (!component.state) {
      pushCopy(L, at.node, data);
      component.state = std::make_shared<Self>(script, L, at, name);
    }
    lua_rawgeti(L, LUA_REGISTRYINDEX, function);
    selfOf(component)->table.push(L);
    return *selfOf(component);
  }

  /// Runs a hook. `pushMore` pushes its arguments after `self`, and returns their number.
  template <class PushMore>
  void play(int hook, Role role, const Context& at, void* data, PushMore pushMore) const {
    Sandbox::Stack stack(script->file);
    Self& self = pushCall(stack.L, hook, at, data);
    if (role == Role::Update && self.updateWaits()) return;
    try {
      self.run(stack, 1 + pushMore(stack.L), role != Role::Detach, role == Role::Update);
    } catch (const ScriptError&) {
      if (self.running()) throw;
      // It has stopped for good: whatever it hoards goes back to the other components of its script.
      auto& component = *static_cast<DynamicComponent*>(data);
      for (std::size_t i = 0; i < fields.size(); ++i) component.values[i] = fields[i].get(data);
      component.state.reset();
      throw;
    }
  }

  void play(int hook, Role role, const Context& at, void* data) const {
    play(hook, role, at, data, [](lua_State* /*state*/) { return 0; });
  }

  Value::Array callMethod(int method, const Context& at, void* data, std::span<const Value> arguments) const {
    Sandbox::Stack stack(script->file);
    Self& self = pushCall(stack.L, method, at, data);
    for (const Value& argument : arguments) pushValue(stack.L, argument);
    self.run(stack, 1 + static_cast<int>(arguments.size()));
    Value::Array results;
    for (int index = 1, count = lua_gettop(stack.L); index <= count; ++index)
      results.push_back(readFieldValue(stack.L, index));
    return results;
  }

  Value rebuild(int hook, const ReadContext& at, const void* component) const {
    Sandbox::Stack stack(script->file);
    lua_rawgeti(stack.L, LUA_REGISTRYINDEX, hook);
    pushCopy(stack.L, at.node, component);
    return script->build(stack, {&at.world, at.node, name}, 1);
  }

  void inspect(int hook, const ReadContext& at, const void* preview, CardUi& ui) const {
    Sandbox::Stack stack(script->file);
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
std::optional<int> takeHook(Script& script, lua_State* L, std::string_view name, Location& where) {
  const int kind = pushMember(L, 1, name);
  if (kind == LUA_TNIL) return lua_pop(L, 1), std::nullopt;
  if (kind != LUA_TFUNCTION) throw ScriptError(fmt::format("{} must be a function", name));
  where = placeOfFunction(L, -1);
  return script.keep(L);
}

/// Calls `take(name, reference)` for each function that a table has under a name.
template <class Take>
void takeFunctions(Script& script, lua_State* L, int table, Take take) {
  table = lua_absindex(L, table);
  for (lua_pushnil(L); lua_next(L, table) != 0; lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING || !lua_isfunction(L, -1)) continue;
    lua_pushvalue(L, -1);
    const int reference = script.keep(L);
    take(std::string(checkText(L, -2)), reference);
  }
}

bool hasStart(const Script& script, lua_State* L) {
  const bool has = pushMember(L, 1, "start") == LUA_TFUNCTION && script.file.version > 1;
  lua_pop(L, 1);
  return has;
}

void takeStart(lua_State* L, const std::shared_ptr<const ScriptedType>& type, Hooks& hooks) {
  if (!hasStart(*type->script, L)) return;
  hooks.attach = [type, start = *takeHook(*type->script, L, "start", hooks.where),
                  attach = std::move(hooks.attach)](const Context& at, void* self) {
    if (const FieldInfo& started = type->fields.back(); !started.get(self).asBool()) {
      started.set(self, true);
      type->play(start, Role::Other, at, self);
    }
    if (attach && at.world.alive(at.node)) attach(at, self);
  };
}

void takeHandlers(lua_State* L, const std::shared_ptr<const ScriptedType>& type, Hooks& hooks) {
  if (type->script->file.version < 2 || pushMember(L, 1, "on") != LUA_TTABLE) return;
  takeFunctions(*type->script, L, -1, [&](std::string name, int handler) {
    hooks.on[std::move(name)] = [type, handler](const Context& at, void* self, const EventInfo& event) {
      type->play(handler, Role::Other, at, self, [&](lua_State* state) {
        event.data.isNull() ? lua_newtable(state) : pushValue(state, event.data);
        return 1;
      });
    };
  });
  for (lua_pushnil(L); lua_next(L, -2) != 0; lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING || !lua_isfunction(L, -1))
      throw ScriptError(
          "on must give each event's name a function, as in on = { enter = function(self, event) end }");
  }
}

/// Every function of the type that is neither a hook nor hidden by a field.
void takeMethods(lua_State* L, const std::shared_ptr<const ScriptedType>& type, Hooks& hooks) {
  static constexpr std::array<std::string_view, 5> kHookNames{"attach", "update", "detach", "rebuild",
                                                              "inspector"};
  const bool startIsHook = hasStart(*type->script, L);
  takeFunctions(*type->script, L, 1, [&](std::string name, int method) {
    if (std::ranges::count(kHookNames, name) > 0 || (startIsHook && name == "start") ||
        std::ranges::count(type->fields, name, &FieldInfo::name) > 0)
      return;
    hooks.methods[std::move(name)] = [type, method](const Context& at, void* self,
                                                    std::span<const Value> with) {
      return type->callMethod(method, at, self, with);
    };
  });
}

Hooks scriptedHooks(lua_State* L, const std::shared_ptr<const ScriptedType>& type) {
  Script& script = *type->script;
  Hooks hooks{.where = {script.file.path}};
  if (const auto hook = takeHook(script, L, "inspector", hooks.where)) {
    hooks.inspector = [type, hook](const ReadContext& at, void* self, CardUi& ui) {
      type->inspect(*hook, at, self, ui);
    };
  }
  for (const auto& [name, member] :
       {std::pair("attach", &Hooks::attach), std::pair("detach", &Hooks::detach)}) {
    if (const auto hook = takeHook(script, L, name, hooks.where)) {
      const Role role = member == &Hooks::detach ? Role::Detach : Role::Other;
      hooks.*
          member = [type, hook, role](const Context& at, void* self) { type->play(*hook, role, at, self); };
    }
  }
  takeStart(L, type, hooks);
  takeHandlers(L, type, hooks);
  takeMethods(L, type, hooks);
  if (const auto hook = takeHook(script, L, "update", hooks.where)) {
    hooks.update = [type, hook](const Context& at, void* self, double dt) {
      type->play(*hook, Role::Update, at, self,
                 [dt](lua_State* state) { return lua_pushnumber(state, dt), 1; });
    };
  }
  // Last, since an error in what it returns has no better place than its own.
  if (const auto hook = takeHook(script, L, "rebuild", hooks.where)) {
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

/// A warning if the script has a `start` or an `on` that it never uses itself, and that is no hook either.
std::optional<Diagnostic> idleHookIn(const Script& script, lua_State* L, std::string_view text) {
  for (const auto& [name, type] : {std::pair("start", LUA_TFUNCTION), {"on", LUA_TTABLE}}) {
    const bool has = pushMember(L, 1, name) == type && script.file.version < 2;
    lua_pop(L, 1);
    if (!has) continue;
    std::vector<LuaToken> mentions = luaTokens(text);
    std::erase_if(mentions, [&, name = name](const LuaToken& token) { return token.text != name; });
    if (mentions.size() != 1) continue;
    return Diagnostic{
        Severity::Warning, "no-effect", locationIn(script.file.path, text, mentions[0].offset),
        fmt::format(
            R"(`{}` is a hook only in a script that a version 2 file names; write "diorama": 2 in the )"
            "scene that lists this one under `scripts`",
            name)};
  }
  return std::nullopt;
}

}  // namespace

void defineComponent(Game& game, const std::string& name, const std::shared_ptr<Script>& script,
                     std::string_view text) {
  const Sandbox::Stack stack(script->file);
  lua_State* L = stack.L;
  if (lua_rawgeti(L, LUA_REGISTRYINDEX, script->result) != LUA_TTABLE) {
    throw ScriptError(
        "the file must return a table, such as { fields = { speed = 1 }, update = function(self, dt) end }");
  }
  lua_createtable(L, 0, 1);
  lua_pushvalue(L, 1);
  setMember(L, -2, "__index");
  const int members = script->keep(L);

  pushMember(L, 1, "fields");
  std::vector<FieldInfo> fields = declaredFields(readValue(L, -1), text);
  for (std::size_t i = 0; i < fields.size(); ++i) bindToSelf(fields[i], i);
  if (hasStart(*script, L)) fields.push_back(startedField(fields.size()));
  Hooks hooks = scriptedHooks(L, std::make_shared<ScriptedType>(ScriptedType{script, name, fields, members}));
  pushMember(L, 1, "transient");
  const auto added = game.components().addDynamic(name, std::move(fields), lua_toboolean(L, -1) != 0);
  if (!added) throw ScriptError(added.error().first().message);
  game.setHooks(name, std::move(hooks));
  game.report("idle hook of " + name, {}, idleHookIn(*script, L, text));
}

}  // namespace diorama::lua
