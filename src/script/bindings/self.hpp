/// A scripted component while it plays: its `self`, and the calls into its code.
#pragma once

#include <diorama/game.hpp>
#include <memory>
#include <optional>

#include "script/bindings/bindings.hpp"

namespace diorama::lua {

/// Keeps a Lua value from being collected.
class Reference {
 public:
  /// Pops the value.
  Reference(std::shared_ptr<Script> script, lua_State* L)
      : script_(std::move(script)), reference_(luaL_ref(L, LUA_REGISTRYINDEX)) {}
  Reference(const Reference&) = delete;
  Reference& operator=(const Reference&) = delete;
  ~Reference() { script_->file.sandbox->release(reference_); }

  const std::shared_ptr<Script>& script() const { return script_; }
  void push(lua_State* L) const { lua_rawgeti(L, LUA_REGISTRYINDEX, reference_); }

 private:
  std::shared_ptr<Script> script_;
  int reference_;
};

/// What DynamicComponent::state holds once a component has played.
class Self : public std::enable_shared_from_this<Self> {
 public:
  /// Pops the `self` table.
  Self(std::shared_ptr<Script> script, lua_State* L, const Context& at, std::string type)
      : table(std::move(script), L), game_(at.game), node_(at.node), type_(std::move(type)) {}

  ScriptFile& file() const { return table.script()->file; }
  /// Calls the function below its arguments on the stack, and leaves its results there. If it calls
  /// `game.wait`, it has none, and the rest of it runs from a timer. Throws ScriptError.
  void run(Sandbox::Stack& stack, int arguments, bool mayWait = true, bool isUpdate = false) {
    enter(stack, arguments, mayWait, isUpdate);
  }
  /// Pops a function, and sets a timer that calls it with `self`.
  std::uint64_t callLater(lua_State* L, double seconds);
  /// Whether some of its code is on the C stack.
  bool running() const { return depth_ > 0; }
  bool updateWaits() const { return updateWaits_; }

  const Reference table;

 private:
  /// With no number of arguments, it goes on with the suspended thread on top of the stack.
  void enter(Sandbox::Stack& stack, std::optional<int> arguments, bool mayWait, bool isUpdate);

  Game& game_;
  NodeId node_;
  std::string type_;
  /// The state of its `math.random`.
  std::optional<std::uint64_t> random_;
  int depth_ = 0;
  bool updateWaits_ = false;
};

}  // namespace diorama::lua
