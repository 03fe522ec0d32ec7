#include "script/sandbox/sandbox.hpp"

#include <fmt/core.h>

#include <algorithm>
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

thread_local std::uint64_t spentByEndedCalls = 0;

}  // namespace

Sandbox::Sandbox(const LuaLimits& limits, std::uint64_t seed)
    : seed_(seed), limits_(limits), needsCLocale_(programHasLocale()), budget_(limits.instructions) {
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
  if (overrunFrames_.empty()) overrunFrames_ = chunks_.frames(L);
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

std::uint64_t Sandbox::spentOnThisThread() { return spentByEndedCalls; }

int Sandbox::raise(lua_State* L, const ScriptError& error) {
  if (error.where.file.empty()) return luaL_error(L, "%s", error.what());
  raised_ = error;
  lua_pushstring(L, error.what());
  return lua_error(L);
}

ScriptError Sandbox::failureOf(lua_State* L, int status) {
  const std::vector<Location> frames = overrunFrames_.empty() ? chunks_.frames(L) : overrunFrames_;
  const auto error = [&](std::string message) {
    return chunks_.error(std::move(message), frames.empty() ? Location{path()} : frames.front(), frames);
  };
  const bool overrun = spent_ > budget_;
  if (memoryRefused_ && (overrun || status == LUA_ERRMEM))
    return error(fmt::format("it needs more than its {} MiB of memory", limits_.memory >> 20U));
  if (overrun) {
    if (call_ == nullptr) ++file_->overruns;
    return error(
        fmt::format("it ran past its budget of {} instructions; is there an endless loop?", budget_));
  }
  if (status == LUA_YIELD) return error("it yielded outside a coroutine");
  if (lua_isstring(L, -1) == 0) return error(fmt::format("it raised a {} as an error", luaL_typename(L, -1)));
  const std::string_view message = lua_tostring(L, -1);
  if (raised_ && message == raised_->what()) return chunks_.error(raised_->what(), raised_->where, frames);
  return error(std::string(message));
}

void Sandbox::compile(lua_State* L, const std::string& chunkName, std::string_view text) const {
  const CLocaleScope locale(needsCLocale_);
  if (luaL_loadbufferx(L, text.data(), text.size(), chunkName.c_str(), "t") != LUA_OK)
    throw chunks_.error(lua_tostring(L, -1), {path()});
}

void Sandbox::compileFile(lua_State* L, const std::string& path, std::string_view shownAs,
                          std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw ScriptError("this file is in UTF-16; save it as UTF-8", {path, 1, 1});
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  // As the `lua` program does.
  if (text.starts_with('#')) text.remove_prefix(std::min(text.find('\n'), text.size()));
  compile(L, chunks_.add(path, shownAs), text);
  lostWrites_.search(path, text);
}

Sandbox::Stack::Stack(ScriptFile& file)
    : sandbox_(*file.sandbox),
      outerFile_(std::exchange(sandbox_.file_, &file)),
      wasLimited_(std::exchange(sandbox_.limited_, false)) {
  if (sandbox_.openStacks_ == sandbox_.threads_.size()) sandbox_.threads_.push_back(sandbox_.newThread());
  L = sandbox_.threads_[sandbox_.openStacks_++].state;
}

Sandbox::Stack::~Stack() {
  lua_settop(L, 0);
  --sandbox_.openStacks_;
  sandbox_.limited_ = wasLimited_;
  sandbox_.file_ = outerFile_;
}

void Sandbox::Stack::compile(std::string_view text) const {
  sandbox_.compile(L, sandbox_.chunks_.add(sandbox_.path(), fileNameOf(sandbox_.path())), text);
}

void Sandbox::Stack::run(Call& call, int arguments) {
  const int results = proceed(call, arguments);
  if (results == 0) lua_pushnil(L);
  if (results > 1) lua_pop(L, results - 1);
}

void Sandbox::Stack::runForAll(Call& call, int arguments) { proceed(call, arguments); }

void Sandbox::Stack::resume(Call& call) {
  Thread& thread = sandbox_.threads_[sandbox_.openStacks_ - 1];
  lua_State* const suspended = lua_tothread(L, -1);
  lua_rawseti(L, LUA_REGISTRYINDEX, thread.anchor);
  L = thread.state = suspended;
  proceed(call, 0);
}

void Sandbox::Stack::renew() {
  Thread& thread = sandbox_.threads_[sandbox_.openStacks_ - 1];
  sandbox_.release(std::exchange(thread, sandbox_.newThread()).anchor);
  L = thread.state;
}

int Sandbox::Stack::proceed(Call& call, int arguments) {
  Sandbox& box = sandbox_;
  if (box.openStacks_ > kMaxNestedCalls) throw ScriptError("its hooks set each other off without end");
  Call* const outer = std::exchange(box.call_, &call);
  if (outer == nullptr) {
    box.budget_ = box.file_->overruns < kOverrunsInFull ? box.limits_.instructions
                                                        : std::min(box.limits_.instructions, kShortBudget);
    box.spent_ = box.counts_ = 0;
    box.overrunFrames_.clear();
    // Lua's string buffers fail without trying a collection, and a hoard may just have been let go.
    if (std::exchange(box.memoryRefused_, false)) lua_gc(box.main_, LUA_GCCOLLECT);
  }
  box.limited_ = true;
  int results = 0;
  const std::size_t watched = box.lostWrites_.watched();
  const CLocaleScope locale(box.needsCLocale_);
  int status = lua_resume(L, nullptr, arguments, &results);
  box.limited_ = false;
  box.call_ = outer;
  if (outer == nullptr) spentByEndedCalls += box.spent_;
  if (status == LUA_YIELD && call.wait && box.spent_ <= box.budget_) {
    // It is anchored on the main thread's stack while it has no other anchor.
    lua_rawgeti(box.main_, LUA_REGISTRYINDEX, box.threads_[box.openStacks_ - 1].anchor);
    renew();
    lua_xmove(box.main_, L, 1);
    status = LUA_OK;
  }
  if (box.lostWrites_.watched() > watched) {
    if (const auto lost = box.lostWrites_.release(box.main_, watched); lost && status == LUA_OK) {
      throw ScriptError(fmt::format("`{0}` gives a copy, so writing into it changes nothing; write "
                                    "`local v = x.{0}`, change `v`, and then assign it back with `x.{0} = v`",
                                    lost->member),
                        lost->where);
    }
  }
  if (status == LUA_OK && box.spent_ <= box.budget_) return results;
  const ScriptError failure = box.failureOf(L, status);
  if (box.spent_ <= box.budget_ && box.closing_ < kMaxNestedCloses) {
    box.call_ = &call;
    box.limited_ = true;
    box.closeThread(L);
    box.limited_ = false;
    box.call_ = outer;
    box.lostWrites_.release(box.main_, watched);
  }
  renew();
  throw ScriptError(failure);
}

}  // namespace diorama::lua
