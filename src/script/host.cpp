#include <algorithm>
#include <diorama/script.hpp>

#include "assets/project/lua_modules.hpp"
#include "core/paths.hpp"
#include "runtime/game_state.hpp"
#include "script/bindings/bindings.hpp"
#include "script/bindings/lua_values.hpp"
#include "script/modules/modules.hpp"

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
  const Sandbox::Stack stack(script->file);
  if (lua_rawgeti(stack.L, LUA_REGISTRYINDEX, script->result) != LUA_TFUNCTION) {
    throw ScriptError("the file must return a function, such as function(args) return {} end");
  }
  const auto call = [script](const ReadContext& at, const Value& args) {
    Sandbox::Stack own(script->file);
    lua_rawgeti(own.L, LUA_REGISTRYINDEX, script->result);
    pushValue(own.L, args);
    pushNode(own.L, at.node);
    return script->build(own, {&at.world, at.node, kMakeType}, 2);
  };
  return {call, {}, placeOfFunction(stack.L, -1)};
}

class Host final : public ScriptHost {
 public:
  Host(Game& game, const LuaLimits& limits)
      : game_(game), limits_(limits), modules_(game.world(), [this] { return newSandbox(); }) {}

  void defineType(const ScriptUse& use, const std::string& text) override {
    withPlaceOfResult(use.path, text,
                      [&] { defineComponent(game_, use.type, run(use.path, text, use.version), text); });
  }

  FactoryCode defineFactory(const std::string& path, const std::string& text) override {
    return withPlaceOfResult(path, text, [&] { return factoryOf(run(path, text, 1)); });
  }

  const Modules& modules() const override { return modules_.read(); }
  bool usesModules(const std::string& text) const override { return mentionsRequire(text); }
  void forgetModules() override { modules_.forget(); }

 private:
  std::shared_ptr<Sandbox> newSandbox() const {
    ScriptFile none{std::make_shared<Sandbox>(limits_, game_.seed()), ""};
    const Sandbox::Stack stack(none);
    openNodes(stack.L);
    openGame(stack.L);
    openVectors(stack.L);
    return none.sandbox;
  }

  std::shared_ptr<Script> run(const std::string& path, const std::string& text, int version) {
    const bool shares = usesModules(text);
    ScriptFile file = shares ? modules_.admit(path) : ScriptFile{newSandbox(), path};
    file.version = version;
    return std::make_shared<Script>(std::move(file), [&](lua_State* L) {
      shares ? modules_.compile(L, path, text) : Sandbox::of(L).compileFile(L, path, fileNameOf(path), text);
    });
  }

  Game& game_;
  LuaLimits limits_;
  lua::Modules modules_;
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

Result<Value> evaluate(ScriptFile& file, const std::string& source, const Value& names) {
  try {
    Sandbox::Stack stack(file);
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

Script::Script(ScriptFile place, const std::function<void(lua_State*)>& compile) : file(std::move(place)) {
  Sandbox::Stack stack(file);
  compile(stack.L);
  Call call;
  stack.run(call, 0);
  result = keep(stack.L);
}

Script::~Script() {
  for (const int reference : kept) file.sandbox->release(reference);
}

int Script::keep(lua_State* L) { return kept.emplace_back(luaL_ref(L, LUA_REGISTRYINDEX)); }

Value Script::build(Sandbox::Stack& stack, Call call, int arguments) const {
  stack.run(call, arguments);
  if (!lua_istable(stack.L, -1)) {
    throw ScriptError(std::string("it must return a list of node definitions, not ") +
                      (lua_isnil(stack.L, -1) ? "nothing; {} is an empty one"
                                              : std::string("a ") + luaL_typename(stack.L, -1)));
  }
  Value definitions = readDefinitions(stack.L, -1);
  tidyField("children", definitions, file.path);
  return definitions;
}

Location placeOfFunction(lua_State* L, int index) {
  lua_Debug function{};
  lua_pushvalue(L, index);
  lua_getinfo(L, ">S", &function);
  return {Sandbox::of(L).chunks().pathOf(function.source, Sandbox::of(L).path()),
          std::max(function.linedefined, 1), 1};
}

}  // namespace lua

void enableLua(Game& game, const LuaLimits& limits) {
  game.state().scripts.setHost(std::make_unique<lua::Host>(game, limits));
  // A scene without expressions pays for no Lua state.
  game.world().state().library.expressions().setEvaluator(
      [limits, file = lua::ScriptFile{nullptr, "$expr"}](const std::string& source,
                                                         const Value& names) mutable {
        if (!file.sandbox) file.sandbox = std::make_shared<lua::Sandbox>(limits);
        return lua::evaluate(file, source, names);
      });
}

}  // namespace diorama
