#include "script/sandbox/sandbox.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/paths.hpp"
#include "core/platform/process.hpp"

namespace diorama::lua {
namespace {

constexpr int kInstructionsInCount = 1000;
constexpr std::size_t kBytesForInstruction = 32;
/// Hooks may set off hooks, as when `detach` removes a node.
constexpr std::size_t kMaxNestedCalls = 24;
/// An endless loop in a prefab is met once in each instance. After a few, the rest get a short leash.
constexpr int kOverrunsInFull = 3;
constexpr std::uint64_t kShortBudget = 50'000;
/// A few instructions, such as comparing huge strings, take far longer than they count.
constexpr double kMaxSecondsForInstruction = 200e-9;
constexpr std::uint64_t kFewestTimedInstructions = 2'500'000;
/// Lua 5.4.4 leaves the closing of a coroutine out of its count of nested C calls.
constexpr int kMaxNestedCloses = 10;
constexpr std::size_t kMaxMessage = 1000;

}  // namespace

Sandbox::Sandbox(std::string path, const LuaLimits& limits)
    : path_(std::move(path)),
      chunkName_("=" + std::string(fileNameOf(path_).substr(0, LUA_IDSIZE - 2))),
      limits_(limits),
      needsCLocale_(programHasLocale()),
      budget_(limits.instructions) {
  main_ = lua_newstate(allocate, this);
  if (main_ == nullptr) throw std::bad_alloc();
  *static_cast<Sandbox**>(lua_getextraspace(main_)) = this;
  openLibrary(main_);
  // Every thread inherits the hook.
  lua_sethook(main_, onCount, LUA_MASKCOUNT, kInstructionsInCount);
}

Sandbox::~Sandbox() { lua_close(main_); }

void* Sandbox::allocate(void* sandbox, void* block, std::size_t oldSize, std::size_t size) {
  Sandbox& self = *static_cast<Sandbox*>(sandbox);
  const std::size_t held = block != nullptr ? oldSize : 0;
  if (size == 0) {
    self.memoryUsed_ -= held;
    self.blocks_.release(block, held);
    return nullptr;
  }
  if (size > held && self.limited_) {
    const std::size_t growth = size - held;
    if (growth > self.limits_.memory || self.memoryUsed_ + growth > self.limits_.memory) {
      // Lua answers a refusal with a full collection.
      self.spent_ += self.memoryUsed_ / kBytesForInstruction;
      self.memoryRefused_ = true;
      return nullptr;
    }
    self.spent_ += growth / kBytesForInstruction;
    if (self.spent_ > self.budget_) return nullptr;
  }
  void* moved = self.blocks_.resize(block, held, size);
  if (moved != nullptr) self.memoryUsed_ += size - held;
  return moved;
}

void Sandbox::onCount(lua_State* L, lua_Debug* /*where*/) {
  Sandbox& self = of(L);
  self.charge(L, self.overtime() ? static_cast<double>(self.budget_) + 1 : lua_gethookcount(L));
}

bool Sandbox::overtime() {
  // Most calls end before a second count, and never ask for the time.
  if (++counts_ < 2) return false;
  if (counts_ == 2) cpuStart_ = threadCpuSeconds();
  const auto allowed = static_cast<double>(std::max(budget_, kFewestTimedInstructions));
  return threadCpuSeconds() - cpuStart_ > allowed * kMaxSecondsForInstruction;
}

void Sandbox::charge(lua_State* L, double instructions) {
  if (spent_ <= budget_ && instructions <= static_cast<double>(budget_ - spent_)) {
    spent_ += static_cast<std::uint64_t>(std::max(instructions, 0.0));
    return;
  }
  spent_ = budget_ + 1;
  if (overrunLine_ == 0) overrunLine_ = lineIn(L);
  // From now on every instruction fails, so that no `pcall` can carry on.
  lua_sethook(L, onCount, LUA_MASKCOUNT, 1);
  lua_pushboolean(L, 0);
  lua_error(L);
}

bool Sandbox::isHostThread(const lua_State* thread) const {
  return std::ranges::find(threads_, thread, &Thread::state) != threads_.end();
}

int Sandbox::closeThread(lua_State* thread) {
  // `charge` has marked it. If it died inside the hook, Lua left that off, and a handler could run for ever.
  if (lua_gethookcount(thread) == 1) return lua_status(thread);
  if (closing_ == kMaxNestedCloses) throw ScriptError("coroutines close each other too deeply");
  ++closing_;
  const int status = lua_resetthread(thread);
  --closing_;
  return status;
}

Sandbox::Thread Sandbox::newThread() {
  lua_State* state = lua_newthread(main_);
  return {state, luaL_ref(main_, LUA_REGISTRYINDEX)};
}

/// The line of the innermost frame that is in the script's own file.
int Sandbox::lineIn(lua_State* L) const {
  lua_Debug frame{};
  for (int level = 0; level < 200 && lua_getstack(L, level, &frame) != 0; ++level) {
    lua_getinfo(L, "Sl", &frame);
    if (frame.currentline > 0 && chunkName_ == frame.source) return frame.currentline;
  }
  return 0;
}

/// Takes the "FILE:LINE: " that Lua puts first out of the message.
ScriptError Sandbox::located(std::string message, int line) const {
  const std::string file = chunkName_.substr(1) + ":";
  while (message.starts_with(file)) {
    const char* end = message.data() + message.size();
    const auto [rest, error] = std::from_chars(message.data() + file.size(), end, line);
    if (error != std::errc() || !std::string_view(rest, end).starts_with(": ")) break;
    message.erase(0, rest + 2 - message.data());
  }
  if (message.size() > kMaxMessage) message.replace(kMaxMessage, std::string::npos, "...");
  std::ranges::replace_if(message, [](unsigned char c) { return c < ' '; }, ' ');
  return ScriptError(message, {path_, line, line > 0 ? 1 : 0});
}

ScriptError Sandbox::failureOf(lua_State* L, int status) {
  const int line = overrunLine_ != 0 ? overrunLine_ : lineIn(L);
  const bool overrun = spent_ > budget_;
  if (memoryRefused_ && (overrun || status == LUA_ERRMEM)) {
    return located(fmt::format("it needs more than its {} MiB of memory", limits_.memory >> 20U), line);
  }
  if (overrun) {
    const std::uint64_t budget = budget_;
    if (call_ == nullptr && ++overruns_ == kOverrunsInFull) budget_ = std::min(budget_, kShortBudget);
    return located(
        fmt::format("it ran past its budget of {} instructions; is there an endless loop?", budget), line);
  }
  if (status == LUA_YIELD) return located("it yielded outside a coroutine", line);
  if (lua_isstring(L, -1) == 0)
    return located(fmt::format("it raised a {} as an error", luaL_typename(L, -1)), line);
  return located(lua_tostring(L, -1), line);
}

Sandbox::Stack::Stack(Sandbox& sandbox)
    : sandbox_(sandbox), wasLimited_(std::exchange(sandbox.limited_, false)) {
  if (sandbox.openStacks_ == sandbox.threads_.size()) sandbox.threads_.push_back(sandbox.newThread());
  L = sandbox.threads_[sandbox.openStacks_++].state;
}

Sandbox::Stack::~Stack() {
  lua_settop(L, 0);
  --sandbox_.openStacks_;
  sandbox_.limited_ = wasLimited_;
}

void Sandbox::Stack::compile(std::string_view text) const {
  const CLocaleScope locale(sandbox_.needsCLocale_);
  if (luaL_loadbufferx(L, text.data(), text.size(), sandbox_.chunkName_.c_str(), "t") != LUA_OK) {
    throw sandbox_.located(lua_tostring(L, -1), 0);
  }
}

void Sandbox::Stack::compileFile(std::string_view text) const {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw sandbox_.located("this file is in UTF-16; save it as UTF-8", 1);
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  // As the `lua` program does.
  if (text.starts_with('#')) text.remove_prefix(std::min(text.find('\n'), text.size()));
  compile(text);
  sandbox_.lostWrites_.search(text);
}

void Sandbox::Stack::run(Call& call, int arguments) {
  Sandbox& box = sandbox_;
  if (box.openStacks_ > kMaxNestedCalls) throw ScriptError("its hooks set each other off without end");
  Call* const outer = std::exchange(box.call_, &call);
  if (outer == nullptr) {
    box.spent_ = box.counts_ = 0;
    box.overrunLine_ = 0;
    // Lua's string buffers fail without trying a collection, and a hoard may just have been let go.
    if (std::exchange(box.memoryRefused_, false)) lua_gc(box.main_, LUA_GCCOLLECT);
  }
  box.limited_ = true;
  int results = 0;
  const std::size_t watched = box.lostWrites_.watched();
  const CLocaleScope locale(box.needsCLocale_);
  const int status = lua_resume(L, nullptr, arguments, &results);
  box.limited_ = false;
  box.call_ = outer;
  if (box.lostWrites_.watched() > watched) {
    if (const auto lost = box.lostWrites_.release(box.main_, watched); lost && status == LUA_OK) {
      throw box.located(fmt::format("`{0}` gives a copy, so writing into it changes nothing; write "
                                    "`local v = x.{0}`, change `v`, and then assign it back with `x.{0} = v`",
                                    lost->member),
                        lost->line);
    }
  }
  if (status == LUA_OK && box.spent_ <= box.budget_) {
    if (results == 0) lua_pushnil(L);
    if (results > 1) lua_pop(L, results - 1);
    return;
  }
  const ScriptError failure = box.failureOf(L, status);
  if (box.spent_ <= box.budget_ && box.closing_ < kMaxNestedCloses) {
    box.call_ = &call;
    box.limited_ = true;
    box.closeThread(L);
    box.limited_ = false;
    box.call_ = outer;
    box.lostWrites_.release(box.main_, watched);
  }
  Thread& thread = box.threads_[box.openStacks_ - 1];
  luaL_unref(box.main_, LUA_REGISTRYINDEX, thread.anchor);
  thread = box.newThread();
  L = thread.state;
  throw ScriptError(failure);
}

}  // namespace diorama::lua
