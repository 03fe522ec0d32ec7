#include <algorithm>
#include <diorama/script.hpp>

#include "runtime/game_state.hpp"
#include "script/bindings/bindings.hpp"
#include "script/bindings/lua_values.hpp"

namespace diorama {
namespace lua {
namespace {

/// Runs `define`, and gives an error in what the file returned the place of its last `return`.
template <class Define>
auto withPlaceOfResult(const std::string& path, std::string_view text, Define define) {
  try {
    return define();
  } catch (const ScriptError& error) {
    if (!error.where.file.empty()) throw;
    const std::size_t lineBreak = text.rfind("\nreturn");
    const auto before =
        std::ranges::count(text.substr(0, lineBreak == std::string_view::npos ? 0 : lineBreak + 1), '\n');
    throw ScriptError(error.what(), {path, static_cast<int>(before) + 1, 1});
  }
}

FactoryCode factoryOf(const std::shared_ptr<Script>& script) {
  const Sandbox::Stack stack(script->sandbox);
  if (lua_rawgeti(stack.L, LUA_REGISTRYINDEX, script->result) != LUA_TFUNCTION) {
    throw ScriptError("the file must return a function, such as function(args) return {} end");
  }
  const auto call = [script](const ReadContext& at, const Value& args) {
    Sandbox::Stack own(script->sandbox);
    lua_rawgeti(own.L, LUA_REGISTRYINDEX, script->result);
    pushValue(own.L, args);
    pushNode(own.L, at.node);
    return script->build(own, {&at.world, at.node, kMakeType}, 2);
  };
  return {call, {}, placeOfFunction(stack.L, -1)};
}

class Host final : public ScriptHost {
 public:
  Host(Game& game, const LuaLimits& limits) : game_(game), limits_(limits) {}

  void defineType(const std::string& type, const std::string& path, const std::string& text) override {
    withPlaceOfResult(path, text, [&] {
      defineComponent(game_, type, std::make_shared<Script>(path, text, limits_), text);
    });
  }

  FactoryCode defineFactory(const std::string& path, const std::string& text) override {
    return withPlaceOfResult(path, text,
                             [&] { return factoryOf(std::make_shared<Script>(path, text, limits_)); });
  }

 private:
  Game& game_;
  LuaLimits limits_;
};

/// Pushes globals of an expression's own, through which it can change nothing that another one sees.
void pushExpressionScope(lua_State* L) {
  lua_createtable(L, 0, 2);
  for (const char* library : {LUA_MATHLIBNAME, LUA_STRLIBNAME}) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_getglobal(L, library);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    lua_setfield(L, -2, library);
  }
}

Result<Value> evaluate(Sandbox& sandbox, const std::string& source, const Value& names) {
  try {
    Sandbox::Stack stack(sandbox);
    stack.compile("return " + source);
    pushExpressionScope(stack.L);
    for (const auto& [name, value] : names.members()) {
      pushValue(stack.L, value);
      setMember(stack.L, -2, name);
    }

    lua_setupvalue(stack.L, -2, 1);
    Call call{.purpose = source};
    stack.run(call, 0);
    return readValue(stack.L, -1);
  } catch (const ScriptError& error) {
    return fail("script", error.what());
  }
}

}  // namespace

Script::Script(const std::string& path, const std::string& text, const LuaLimits& limits)
    : sandbox(path, limits) {
  Sandbox::Stack stack(sandbox);
  openNodes(stack.L);
  openGame(stack.L);
  stack.compileFile(text);
  Call call;
  stack.run(call, 0);
  result = luaL_ref(stack.L, LUA_REGISTRYINDEX);
}

Value Script::build(Sandbox::Stack& stack, Call call, int arguments) const {
  stack.run(call, arguments);
  if (!lua_istable(stack.L, -1)) {
    throw ScriptError(std::string("it must return a list of node definitions, not ") +
                      (lua_isnil(stack.L, -1) ? "nothing; {} is an empty one"
                                              : std::string("a ") + luaL_typename(stack.L, -1)));
  }
  Value definitions = readDefinitions(stack.L, -1);
  tidyField("children", definitions, sandbox.path());
  return definitions;
}

Location placeOfFunction(lua_State* L, int index) {
  lua_Debug function{};
  lua_pushvalue(L, index);
  lua_getinfo(L, ">S", &function);
  return {Sandbox::of(L).path(), std::max(function.linedefined, 1), 1};
}

}  // namespace lua

void enableLua(Game& game, const LuaLimits& limits) {
  game.state().scripts.setHost(std::make_unique<lua::Host>(game, limits));
  // A scene without expressions pays for no Lua state.
  game.world().state().library.expressions().setEvaluator(
      [limits, sandbox = std::shared_ptr<lua::Sandbox>()](const std::string& source,
                                                          const Value& names) mutable {
        if (!sandbox) sandbox = std::make_shared<lua::Sandbox>("$expr", limits);
        return lua::evaluate(*sandbox, source, names);
      });
}

}  // namespace diorama
