#include "script/modules/modules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "assets/project/lua_modules.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "script/bindings/lua_values.hpp"
#include "world/state.hpp"

namespace diorama::lua {
namespace {

/// The registry's table of what the modules returned, by path.
constexpr const char* kLoadedModules = "modules";
/// The cost of looking for a file, in instructions.
constexpr int kRequireCost = 5000;

/// Pushes a copy of the sandbox's globals, which is its own `_G`.
void pushOwnGlobals(lua_State* L) {
  lua_newtable(L);
  lua_pushglobaltable(L);
  for (lua_pushnil(L); lua_next(L, -2) != 0;) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
    lua_rawset(L, -5);
  }
  lua_pop(L, 1);
  lua_pushvalue(L, -1);
  setMember(L, -2, LUA_GNAME);
}

}  // namespace

std::string Modules::rootOf(const std::string& script) {
  WorldState& world = world_.state();
  if (!projectRoot_ && packRootOf(script).empty()) {
    const SourceFile* scene = world.fileOf({});
    projectRoot_ = world.library.assets().projectRoot(scene != nullptr ? scene->path : script);
  }
  return moduleRootOf(script, projectRoot_.value_or(""));
}

ScriptFile Modules::admit(const std::string& path) {
  std::shared_ptr<Sandbox>& sandbox = sandboxes_[rootOf(path)];
  if (sandbox) return {sandbox, path};
  ScriptFile file{sandbox = makeSandbox_(), path};
  const Sandbox::Stack stack(file);
  lua_pushlightuserdata(stack.L, this);
  lua_pushcclosure(stack.L, guarded<require>, 1);
  lua_setglobal(stack.L, "require");
  return file;
}

void Modules::compile(lua_State* L, const std::string& path, std::string_view text) {
  Sandbox::of(L).compileFile(L, path, pathFromFolder(rootOf(path), path), text);
  pushOwnGlobals(L);
  lua_setupvalue(L, -2, 1);
}

void Modules::forget() {
  sandboxes_.clear();
  read_.clear();
  projectRoot_.reset();
}

int Modules::require(lua_State* L) {
  return static_cast<Modules*>(lua_touserdata(L, lua_upvalueindex(1)))->load(L, checkText(L, 1));
}

int Modules::load(lua_State* L, std::string_view name) {
  Sandbox& sandbox = Sandbox::of(L);
  lua_settop(L, 1);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, kLoadedModules);
  // A name has no slash, so it cannot be taken for a path.
  if (pushMember(L, 2, name) != LUA_TNIL && name.find('/') == std::string_view::npos) return 1;
  sandbox.charge(L, kRequireCost);
  const Assets& assets = world_.state().library.assets();
  const std::string root = rootOf(sandbox.path());
  const Result<std::string> path = modulePath(assets, root, name);
  if (!path) throw ScriptError("require: " + path.error().first().message);
  const std::string identity = "/" + assets.files().identity(*path);

  if (pushMember(L, 2, identity) == LUA_TNIL) {
    if (const auto again = std::ranges::find(loading_, identity, &decltype(loading_)::value_type::first);
        again != loading_.end()) {
      std::string chain;
      for (auto each = again; each != loading_.end(); ++each) chain += each->second + " -> ";
      throw ScriptError(
          fmt::format("modules require each other: {}{}; move what they share into another module, "
                      "or require one inside the function that needs it",
                      chain, name));
    }
    const Result<std::string>& text = read_.insert_or_assign(*path, assets.files().read(*path)).first->second;
    if (!text) {
      throw ScriptError(fmt::format("require({}) looks for {} in the project's root: {}", quote(name),
                                    quote(pathFromFolder(root, *path)), text.error().first().message));
    }
    sandbox.charge(L, static_cast<double>(text->size()));
    compile(L, *path, *text);
    lua_pushvalue(L, 1);
    loading_.emplace_back(identity, name);
    const Subscription loaded([this] { loading_.pop_back(); });
    lua_call(L, 1, 1);
    if (lua_isnil(L, -1)) lua_pushboolean(L, 1);
    lua_pushvalue(L, -1);
    setMember(L, 2, identity);
  }
  lua_pushvalue(L, -1);
  setMember(L, 2, name);
  return 1;
}

}  // namespace diorama::lua
