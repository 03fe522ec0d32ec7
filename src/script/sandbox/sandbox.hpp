/// The Lua state for one script file. It cannot reach outside the engine, and its time and memory are
/// limited.
#pragma once

#include <diorama/hooks.hpp>
#include <diorama/script.hpp>
#include <lua.hpp>
#include <optional>
#include <string>
#include <vector>

#include "script/lost_writes/lost_writes.hpp"
#include "script/sandbox/block_cache.hpp"

namespace diorama::lua {

/// What the running script may see and do.
struct Call {
  /// The world that the script may read; null at a file's top level and in a `$expr`.
  const World* world = nullptr;
  NodeId node{};
  /// Combined with the node's address to seed `math.random`.
  std::string_view purpose{};
  /// Set only in `attach`, `update` and `detach`, the hooks that may change things.
  Game* game = nullptr;
  CardUi* ui = nullptr;
  /// The state of `math.random`, empty until it is used.
  std::optional<std::uint64_t> random{};
};

class Sandbox {
 public:
  Sandbox(std::string path, const LuaLimits& limits);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  static Sandbox& of(lua_State* L) { return **static_cast<Sandbox**>(lua_getextraspace(L)); }
  const std::string& path() const { return path_; }
  /// The innermost call in progress.
  Call& call() const { return *call_; }
  /// Counts work against the budget, and raises a Lua error when that is spent.
  void charge(lua_State* L, double instructions);
  std::uint64_t instructionsLeft() const { return spent_ < budget_ ? budget_ - spent_ : 0; }
  bool halfSpent() const { return spent_ > budget_ / 2; }
  /// Whether this is a Lua thread on which the host runs hooks. To a script it is the main thread, not a
  /// coroutine.
  bool isHostThread(const lua_State* thread) const;
  /// Runs the pending `<close>` handlers of a suspended or failed thread, unless it overran its budget.
  /// Returns the thread's status; after an error, the error value is on top of its stack.
  int closeThread(lua_State* thread);
  /// Call it when the top of the stack is a copy of this member of a node or a component, to detect lost
  /// writes.
  void noteCopy(lua_State* L, std::string_view member) {
    if (lostWrites_.suspects(member) && lua_istable(L, -1))
      lostWrites_.watch(L, {lineIn(L), std::string(member)});
  }

  /// A Lua stack for the host to work on, emptied on destruction. Outside `run` no limit applies and no
  /// script runs, so raw Lua calls raise no errors there.
  class Stack {
   public:
    explicit Stack(Sandbox& sandbox);
    Stack(const Stack&) = delete;
    Stack& operator=(const Stack&) = delete;
    ~Stack();

    /// Compiles the text, and pushes the resulting function. Throws ScriptError.
    void compile(std::string_view text) const;
    /// Like `compile`, for the text of the sandbox's own file.
    void compileFile(std::string_view text) const;
    /// Calls the function below its arguments, and leaves its first result on top. Throws ScriptError.
    void run(Call& call, int arguments);

    lua_State* L;

   private:
    Sandbox& sandbox_;
    bool wasLimited_;
  };

 private:
  struct Thread {
    lua_State* state = nullptr;
    int anchor = LUA_NOREF;
  };

  static void* allocate(void* sandbox, void* block, std::size_t oldSize, std::size_t size);
  static void onCount(lua_State* L, lua_Debug* where);
  Thread newThread();
  bool overtime();
  int lineIn(lua_State* L) const;
  ScriptError located(std::string message, int line) const;
  ScriptError failureOf(lua_State* L, int status);

  std::string path_;
  /// What Lua calls the file in its messages.
  std::string chunkName_;
  LuaLimits limits_;
  BlockCache blocks_;
  LostWrites lostWrites_;
  /// Whether the program has set a locale, by which Lua would order strings and write numbers.
  bool needsCLocale_ = false;
  lua_State* main_ = nullptr;
  /// One Lua thread for each open Stack. A call runs as a coroutine, so that its frames can be inspected
  /// after an error.
  std::vector<Thread> threads_;
  std::size_t openStacks_ = 0;
  Call* call_ = nullptr;
  /// The depth of nested `closeThread` calls, each made from a `<close>` handler.
  int closing_ = 0;

  bool limited_ = false;
  std::size_t memoryUsed_ = 0;
  std::uint64_t budget_;
  int overruns_ = 0;
  // The counters from here on belong to the outermost call in progress.
  std::uint64_t spent_ = 0;
  std::uint64_t counts_ = 0;
  double cpuStart_ = 0;
  int overrunLine_ = 0;
  bool memoryRefused_ = false;
};

/// Wraps a C function so that its C++ exceptions become Lua errors; `pcall` would otherwise swallow them.
template <int (*Function)(lua_State*)>
int guarded(lua_State* L) {
  try {
    return Function(L);
  } catch (const std::exception& error) {
    return luaL_error(L, "%s", error.what());
  }
}

/// Opens the safe part of the standard library.
void openLibrary(lua_State* L);

}  // namespace diorama::lua
