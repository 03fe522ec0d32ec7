// The functions that the sandbox replaces do what Lua 5.4's manual says.
#include "script/lua_test.hpp"

namespace diorama::test {
namespace {

struct StockScript {
  const char* name;
  /// It may use `log(text)` and `guard(text)`, a value that logs when it is closed.
  const char* code;
  const char* logged;
};

class StockLua : public LuaTest, public testing::WithParamInterface<StockScript> {};

TEST_P(StockLua, WorksInTheSandbox) {
  openUpdating(std::string(R"(self.out = ""
    local function log(...) for i = 1, select("#", ...) do self.out = self.out .. tostring((select(i, ...))) .. " " end end
    local function guard(text) return setmetatable({}, { __close = function() log(text) end }) end
    )") + GetParam().code);
  EXPECT_EQ(out(), std::string("\"") + GetParam().logged + " \"");
}

constexpr StockScript kStockScripts[] = {
    {"NextWalksALargeTableInOrder",
     R"(local t, n, ordered = {}, 0, true
        for i = 5000, 1, -1 do t[2 * i] = true end
        for k in next, t do n = n + 1; ordered = ordered and k == 2 * n; t[k] = nil end
        log(n, ordered, next(t)))",
     "5000 true nil"},
    {"NextSeesTheKeysAddedBetweenTraversals",
     R"(local t, n = {}, 0
        for i = 1, 100 do t[i] = true end
        for _ in next, t do end
        t[0], t[50.5] = true, true
        for _ in next, t do n = n + 1 end
        log(n, (next(t)), (next(t, 50))))",
     "102 0 50.5"},
    {"NextDrainsALargeSetThatGrowsMeanwhile",
     R"(local t, n, left = {}, 0, 0
        for i = 1, 5000 do t[i] = true end
        while n < 6000 do local k = next(t); t[k] = nil; n = n + 1; if k > 0 and k % 2 == 0 then t[-k] = true end end
        t.last = true
        for _ in next, t do left = left + 1 end
        log(left))",
     "1501"},
    {"NextNestsOverOneTable",
     R"(local t, n = {}, 0
        for i = 1, 40 do t["k" .. i] = true end
        for _ in next, t do for _ in next, t do n = n + 1 end end
        log(n))",
     "1600"},
    {"PairsGivesAStatelessIterator",
     R"(local t = { 7, 8 }
        local f, state, first = pairs(t)
        log(state == t, first, f(t, 1)); log(f(t)); log(f({ a = 1 })))",
     "true nil 2 8 1 7 a 1"},
    {"WrapClosesAFunctionThatFails",
     R"(log(pcall(coroutine.wrap(function() local g <close> = guard("closed"); error("bad", 0) end))))",
     "closed false bad"},
    {"WrapRefusesADeadCoroutine",
     R"(local f = coroutine.wrap(function(a) return a, nil end); log(f(1)); log(pcall(f)))",
     "1 nil false cannot resume dead coroutine"},
    {"CloseEndsASuspendedCoroutine",
     R"(local co = coroutine.create(function() local g <close> = guard("closed"); coroutine.yield() end)
        coroutine.resume(co)
        log(coroutine.close(co)); log(coroutine.status(co), (pcall(coroutine.close, coroutine.running()))))",
     "closed true dead false"},
    {"AHookIsNoCoroutine",
     R"(log(coroutine.isyieldable(), select(2, coroutine.running()))
        coroutine.wrap(function() log(coroutine.isyieldable(), select(2, coroutine.running())) end)())",
     "false true true false"},
    {"XpcallHandlesBeforeItClosesAndMayYield",
     R"(local f = coroutine.wrap(function()
          log(xpcall(function() local g <close> = guard("closed"); coroutine.yield(); error("bad", 0) end,
                     function(e) log("handled"); return e .. "!" end))
        end)
        f(); f(); log((pcall(xpcall, print, 5))))",
     "handled closed false bad! false"},
    {"TheTableFunctionsRespectAProxy",
     R"(local real = { 3, 1 }
        local t = setmetatable({}, { __index = real, __newindex = real, __len = function() return #real end })
        table.insert(t, 2); table.insert(t, 1, 4); table.sort(t)
        log(table.remove(t, 1), table.concat(t, "+"), (pcall(table.insert, t, 9, 1)), table.remove({})))",
     "1 2+3+4 false nil"},
    {"LoadTakesAReader", R"(log(load(("return 1+2"):gmatch("."))()))", "3"},
    {"PlainFindPaysOnlyAsFarAsItsMatch",
     R"(local text, at, n = ("x"):rep(99) .. "\n", 1, 0
        text = text:rep(5000)
        while at <= #text do at = text:find("\n", at, true) + 1; n = n + 1 end
        log(n))",
     "5000"},
    {"RandomseedReturnsSeedsThatRepeatTheNumbers",
     R"(local a, b = math.randomseed(); local first = math.random(0)
        math.randomseed(a, b); log(math.random(0) == first, math.randomseed(4, 5)))",
     "true 4 5"},
};
INSTANTIATE_TEST_SUITE_P(Lua, StockLua, testing::ValuesIn(kStockScripts),
                         [](const auto& info) { return std::string(info.param.name); });

using LuaClosing = LuaTest;

TEST_F(LuaClosing, AHookThatFailsClosesItsVariables) {
  openUpdating(
      "local g <close> = setmetatable({}, { __close = function(_, e) self.out = e end }); error('bad', 0)");
  EXPECT_EQ(field("a", "out"), Value("bad"));
  EXPECT_THAT(problems(), isOneProblemWith("test.lua:2:1", "bad"));
}

TEST_F(LuaClosing, ACoroutineThatOverranIsNotClosedByALaterHook) {
  openWith(R"(local function spin() while true do end end
    local co = coroutine.create(function() local g <close> = setmetatable({}, { __close = spin }); spin() end)
    return { fields = { out = true }, attach = function(self)
      if self.node.name == "a" then coroutine.resume(co) else self.out = coroutine.close(co) end
    end })",
           R"("a": {"components": {"Test": {}}}, "b": {"components": {"Test": {}}})");
  EXPECT_EQ(field("b", "out"), Value(false));
}

TEST_F(LuaClosing, ALongChainOfCoroutinesThatCloseEachOtherIsAnError) {
  openUpdating(R"(local last
    for i = 1, 2000 do
      local previous = last
      last = coroutine.create(function()
        local g <close> = setmetatable({}, { __close = function() assert(not previous or select(1, coroutine.close(previous))) end })
        coroutine.yield()
      end)
      coroutine.resume(last)
    end
    self.out = coroutine.close(last))");
  EXPECT_EQ(out(), "false");
}

}  // namespace
}  // namespace diorama::test
