/// The Lua state for one script file, or for all that use modules. It cannot reach outside the engine, and
/// its time and memory are limited.
#pragma once

#include <array>
#include <diorama/hooks.hpp>
#include <diorama/script.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "script/lost_writes/lost_writes.hpp"
#include "script/sandbox/block_cache.hpp"
#include "script/sandbox/lua_api.hpp"
#include "script/sandbox/traceback.hpp"

namespace diorama::lua {

class Sandbox;
class Self;

/// A file whose code the host calls.
struct ScriptFile {
  std::shared_ptr<Sandbox> sandbox;
  std::string path;
  /// The format version of the scene that names it.
  int version = 1;
  /// How many of its calls have run past their budget.
  int overruns = 0;
};

/// What the running script may see and do.
struct Call {
  /// The world that the script may read; null at a file's top level and in a `$expr`.
  const World* world = nullptr;
  NodeId node{};
  /// Combined with the node's address to seed `math.random`.
  std::string_view purpose{};
  /// Set only in the hooks that play, which may change things.
  Game* game = nullptr;
  CardUi* ui = nullptr;
  /// Set where `game` is.
  Self* self = nullptr;
  /// The state of `math.random`, if that outlasts the call.
  std::optional<std::uint64_t>* lastingRandom = nullptr;
  bool mayWait = false;
  /// Set by `game.wait`, to the seconds after which the call is to go on.
  std::optional<double> wait{};
  std::optional<std::uint64_t> ownRandom{};

  /// The state of `math.random`, empty until it is used.
  std::optional<std::uint64_t>& random() { return lastingRandom != nullptr ? *lastingRandom : ownRandom; }
};

class Sandbox {
 public:
  /// `seed` is as GameOptions::seed.
  explicit Sandbox(const LuaLimits& limits, std::uint64_t seed = 0);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  static Sandbox& of(lua_State* L) { return **static_cast<Sandbox**>(lua_getextraspace(L)); }
  /// The file of the innermost Stack. Paths start beside it, also in the modules that it calls.
  ScriptFile& file() const { return *file_; }
  const std::string& path() const { return file_->path; }
  std::uint64_t seed() const { return seed_; }
  const Chunks& chunks() const { return chunks_; }
  /// The line that is running.
  Location placeIn(lua_State* L) const { return chunks_.innermost(L); }
  /// Compiles a file's text, and pushes the resulting function. Throws ScriptError.
  void compileFile(lua_State* L, const std::string& path, std::string_view shownAs, std::string_view text);
  /// Frees a reference in the registry.
  void release(int reference) const { luaL_unref(main_, LUA_REGISTRYINDEX, reference); }
  /// Raises a Lua error. If nothing catches it, it keeps its place, which may be in another sandbox's file.
  int raise(lua_State* L, const ScriptError& error);
  /// The instructions of all the calls that have ended on this thread, in any sandbox.
  static std::uint64_t spentOnThisThread();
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
      lostWrites_.watch(L, {placeIn(L), std::string(member)});
  }

  /// References to the metatables of `vec3` and `quat`.
  std::array<int, 2> vectorMetatables{LUA_NOREF, LUA_NOREF};

  /// A Lua stack for the host to work on, emptied on destruction. Outside `run` no limit applies and no
  /// script runs, so raw Lua calls raise no errors there.
  class Stack {
   public:
    explicit Stack(ScriptFile& file);
    Stack(const Stack&) = delete;
    Stack& operator=(const Stack&) = delete;
    ~Stack();

    /// Compiles the text, and pushes the resulting function. Throws ScriptError.
    void compile(std::string_view text) const;
    /// Calls the function below its arguments, and leaves its first result on top. Throws ScriptError.
    void run(Call& call, int arguments);
    /// The same, and leaves all its results. If it sets Call::wait, it leaves its suspended thread instead.
    void runForAll(Call& call, int arguments);
    /// Pops such a thread, and goes on with it as `runForAll` does.
    void resume(Call& call);

    lua_State* L;

   private:
    /// Returns the number of results.
    int proceed(Call& call, int arguments);
    /// Gives up the thread, and takes a new one.
    void renew();

    Sandbox& sandbox_;
    ScriptFile* outerFile_;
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
  void compile(lua_State* L, const std::string& chunkName, std::string_view text) const;
  ScriptError failureOf(lua_State* L, int status);

  ScriptFile* file_ = nullptr;
  Chunks chunks_;
  std::uint64_t seed_;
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
  /// The last error that `raise` was given with a place.
  std::optional<ScriptError> raised_;
  // The counters from here on belong to the outermost call in progress.
  std::uint64_t budget_;
  std::uint64_t spent_ = 0;
  std::uint64_t counts_ = 0;
  double cpuStart_ = 0;
  std::vector<Location> overrunFrames_;
  bool memoryRefused_ = false;
};

/// Wraps a C function so that its C++ exceptions become Lua errors; `pcall` would otherwise swallow them.
template <int (*Function)(lua_State*)>
int guarded(lua_State* L) {
  try {
    return Function(L);
  } catch (const ScriptError& error) {
    return Sandbox::of(L).raise(L, error);
  } catch (const std::exception& error) {
    return luaL_error(L, "%s", error.what());
  }
}

/// Opens the safe part of the standard library.
void openLibrary(lua_State* L);

}  // namespace diorama::lua
