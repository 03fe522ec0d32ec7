#include <fmt/core.h>

#include <clocale>
#include <cstdlib>

#include "script/lua_test.hpp"
#include "script/sandbox/pattern_cost.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

struct BadScript {
  const char* name;
  const char* code;
  const char* message;
};

std::string nameOfCase(const testing::TestParamInfo<BadScript>& info) { return info.param.name; }

class BadUpdate : public LuaTest, public testing::WithParamInterface<BadScript> {};

TEST_P(BadUpdate, StopsThatAspectOnceWithItsLineAndAddress) {
  int heard = 0;
  const Subscription listening = game.onDiagnostic([&](const Diagnostic&) { ++heard; });
  openUpdating(
      fmt::format("if self.node.name == 'a' then {} end\nself.out = #string.rep('x', 1e6) + (self.out or 0)",
                  GetParam().code),
      R"("b": {"components": {"Test": {}}})");
  frames(2);
  EXPECT_THAT(problems(), isOneProblemWith(R"(test.lua:2:1: error[script]: Test on "a" stopped in update: )",
                                           GetParam().message));
  EXPECT_EQ(heard, 1);
  EXPECT_EQ(field("b", "out"), Value(3e6));
}

constexpr BadScript kBadUpdates[] = {
    {"Throws", "error('no luck')", "no luck"},
    {"ThrowsATable", "error({})", "raised a table"},
    {"IndexesNil", "self.x.y = 1", "field 'x'"},
    {"WritesNonsense", "self.node.position = 'up'", "list of 3 finite numbers"},
    {"WritesNotANumber", "self.node.position = { 0 / 0, 0, 0 }", "list of 3 finite numbers"},
    {"WritesIntoAVector", "self.node.position[2] = self.node.position[2] + 5", "`position` gives a copy"},
    {"WritesIntoAVectorByName", "self.node.scale.x = 2", "`scale` gives a copy"},
    {"WritesIntoAList", "self.node.tags[#self.node.tags + 1] = 'new'", "`tags` gives a copy"},
    {"WritesABadField", "self.node.visible = 3", "visible"},
    {"SpawnsNonsense", "game.spawn({ mesh = { kind = 'teapot' } })", "game.spawn: "},
    {"SpawnsALoop", "local t = {}; t.children = { t }; game.spawn(t)", "holds itself"},
    {"Yields", "coroutine.yield()", "yielded outside"},
    {"Loops", "while true do end", "budget"},
    {"LoopsInPcall", "while true do pcall(function() while true do end end) end", "budget"},
    {"LoopsInAHandler", "local function f() while true do end end; xpcall(f, f)", "budget"},
    {"LoopsInACoroutine",
     "while true do coroutine.resume(coroutine.create(function() while true do end end)) end", "budget"},
    {"LoopsWhileClosing",
     "local function f() while true do end end; "
     "pcall(coroutine.wrap(function() local x <close> = setmetatable({}, { __close = f }); f() end))",
     "budget"},
    {"LoopsInAFinalizer", "setmetatable({}, { __gc = function() while true do end end })",
     "__gc is not allowed"},
    {"LoopsInAPattern", "string.rep('a', 500):find('.-.-.-.-.-.-b')", "budget"},
    {"LoopsInAMove", "table.move({}, 1, 1 << 50, 2)", "budget"},
    {"RepeatsNothing", "string.rep('', 1 << 50)", "budget"},
    {"LiesAboutItsLength", "table.insert(setmetatable({}, { __len = function() return 1 << 50 end }), 1, 1)",
     "budget"},
    {"ComparesHugeStrings", "local x, y = ('x'):rep(2e6), ('x'):rep(2e6); while x == y do end", "budget"},
    {"Recurses", "local function f() return 1 + f() end; f()", ""},
    {"HoardsMemory", "for i = 1, 1e9 do self[i] = ('x'):rep(1e5) .. i end", "8 MiB of memory"},
    {"HoardsMemoryInPcall", "for i = 1, 1e9 do pcall(function() self[i] = ('x'):rep(1e5) .. i end) end",
     "8 MiB of memory"},
    {"DoublesAString", "local s = 'x'; while true do s = s .. s end", "8 MiB of memory"},
};
INSTANTIATE_TEST_SUITE_P(Lua, BadUpdate, testing::ValuesIn(kBadUpdates), nameOfCase);

class BadFactory : public LuaTest, public testing::WithParamInterface<BadScript> {};

TEST_P(BadFactory, LeavesItsNodeEmptyAndTheRestLoaded) {
  folder.write("bad.lua", std::string("-- A factory.\n") + GetParam().code);
  open(R"("a": {"make": {"fn": "bad.lua"}}, "b": {})");
  EXPECT_THAT(problems(), isOneProblemWith(R"(bad.lua:2:1: error[script]: the factory "bad.lua" on "a")",
                                           GetParam().message));
  EXPECT_EQ(world.stats().nodes, 2U);
}

constexpr BadScript kBadFactories[] = {
    {"HasASyntaxError", "return function( end", "expected"},
    {"LoopsWhileLoading", "while true do end", "budget"},
    {"IsNoFunction", "return 5", "must return a function"},
    {"ReturnsNothing", "return function() end", "not nothing"},
    {"ReturnsANumber", "return function() return 5 end", "not a number"},
    {"ReturnsOneDefinition", "return function() return { mesh = { kind = 'box' } } end",
     "a list of node definitions"},
    {"ReturnsNumbers", "return function() return { 1, 2 } end", "bad definition"},
    {"ReturnsAFunction", "return function() return { { position = print } } end", "a function cannot"},
    {"ReturnsAGap", "return function() return { {}, nil, {} } end", "gap at item 2"},
    {"ReturnsInfinity", "return function() return { { scale = 1 / 0 } } end", "infinite"},
    {"ReturnsTwoSources", "return function() return { { light = { kind = 'sun' }, camera = {} } } end",
     "bad definition"},
    {"Spawns", "return function() game.spawn({}) end", "only in attach, update and detach"},
    {"MakesItself", "return function() local n = { make = { fn = 'bad.lua' } }; return { n, n } end",
     "without end"},
};
INSTANTIATE_TEST_SUITE_P(Lua, BadFactory, testing::ValuesIn(kBadFactories), nameOfCase);

class BadType : public LuaTest, public testing::WithParamInterface<BadScript> {};

TEST_P(BadType, IsReportedWithItsLine) {
  openWith(std::string("-- A type.\n") + GetParam().code);
  EXPECT_THAT(problems(), testing::Contains(testing::AllOf(
                              HasSubstr(R"(test.lua:2:1: error[script]: Test on "a" does not load)"),
                              HasSubstr(GetParam().message))));
}

constexpr BadScript kBadTypes[] = {
    {"IsNoTable", "return 5", "must return a table"},
    {"HasAHookThatIsNoFunction", "return { update = 5 }", "update must be a function"},
    {"HasAnUnknownFieldType", "return { fields = { x = { type = 'float' } } }", "is no type"},
    {"HasAMisspeltKey", "return { fields = { x = { default = 1, maxx = 2 } } }", R"(did you mean "max")"},
    {"HasADefaultOutOfRange", "return { fields = { x = { default = 3, max = 2 } } }", "does not fit"},
    {"HasAFieldCalledNode", "return { fields = { node = 1 } }", "another name"},
};
INSTANTIATE_TEST_SUITE_P(Lua, BadType, testing::ValuesIn(kBadTypes), nameOfCase);

using LuaSandbox = LuaTest;

TEST_F(LuaSandbox, HasOnlyTheseGlobals) {
  openUpdating("self.out = ''; for name in pairs(_G) do self.out = self.out .. name .. ' ' end");
  EXPECT_EQ(out(),
            "\"_G _VERSION assert coroutine error game getmetatable ipairs load math next pairs pcall print "
            "quat rawequal rawget rawlen rawset select setmetatable string table tonumber tostring type utf8 "
            "vec3 xpcall \"");
}

TEST_F(LuaSandbox, LoadsNoBytecode) {
  openUpdating(
      R"(self.out = { string.dump == nil, select(2, load("\27Lua", "x", "b")), load("return 2")() })");
  EXPECT_EQ(out(), R"json([true, "attempt to load a binary chunk (mode is 't')", 2])json");
  folder.write("test.lua", "\x1bLuaT");
  game.refresh();
  EXPECT_THAT(problems(), isOneProblemWith("binary chunk"));
}

TEST_F(LuaSandbox, TheReplacedFunctionsStillDoTheirWork) {
  openUpdating(R"lua(
    local count = coroutine.wrap(function(n) while true do n = n + coroutine.yield(n) end end)
    local list = { 3, 1 }; table.insert(list, 1, 2); table.sort(list); table.remove(list, 1)
    self.out = { count(1), count(2), select(2, xpcall(error, string.upper, "bad")), table.concat(list, "+"),
                 (("a=1, b=2"):gsub("(%w+)=(%w+)", "%2=%1")), ("f(a(b))"):match("%b()"), ("a.b"):find(".", 1, true) })lua");
  EXPECT_EQ(out(), R"json([1, 3, "BAD", "2+3", "1=a, 2=b", "(a(b))", 2, 2])json");
}

TEST_F(LuaSandbox, AnEndlessLoopInManyInstancesSoonGetsAShortBudget) {
  std::string nodes;
  for (int i = 0; i < 20; ++i) nodes += fmt::format(R"("n{}": {{"components": {{"Test": {{}}}}}},)", i);
  openWith("return { attach = function() while true do end end }", nodes);
  ASSERT_EQ(problems().size(), 20U);
  EXPECT_THAT(problems().back(), HasSubstr("budget of 50000 instructions"));
}

TEST_F(LuaSandbox, HooksThatSetEachOtherOffAreStopped) {
  std::string nodes;
  for (int i = 0; i < 40; ++i)
    nodes +=
        fmt::format(R"("n{}": {{"components": {{"Test": {{"to": {{"$ref": "n{}"}}}}}}}},)", i, (i + 1) % 40);
  openWith("return { fields = { to = { type = 'ref' } }, detach = function(self) game.remove(self.to) end }",
           nodes);
  world.remove(at("n0"));
  EXPECT_THAT(problems(), isOneProblemWith("set each other off"));
}

TEST(PatternCost, IsSmallForWhatMatchesAtOnceAndPastTheLimitForWhatBacktracks) {
  const std::string text(300, 'a');
  const auto cost = [&](std::string_view pattern) {
    return lua::patternCost(text, 0, pattern, lua::Search::First, 1'000'000);
  };
  for (const char* quick :
       {"(.*)(.*)(.*)(.*)", "^%a+$", "[^b]-$", "%f[%w]a?a?", "(a)%1", "[", "%", "(", ")", "%b", "%f", "%9"}) {
    EXPECT_LT(cost(quick), 2000U) << quick;
  }
  for (const char* slow : {".*.*.*b", "[a-z]+[%l]+%a+%d", "(a*)(a*)%1%2b", "()a-a-a-%1"})
    EXPECT_GT(cost(slow), 1'000'000U) << slow;
}

TEST_F(LuaSandbox, SortKeepsEqualItemsInOrderAndSurvivesAnOrderThatContradictsItself) {
  openUpdating(R"(local list, kept = {}, true
    for i = 1, 1000 do list[i] = { key = i * 7 % 3, place = i } end
    table.sort(list, function(a, b) return a.key < b.key end)
    for i = 2, #list do
      local a, b = list[i - 1], list[i]
      kept = kept and (a.key < b.key or a.key == b.key and a.place < b.place)
    end
    table.sort(list, function() return true end)
    local words = { "pear", "Plum", "apple" }
    table.sort(words)
    self.out = { kept, #list, words, (pcall(table.sort, { 1, "a" })) })");
  EXPECT_EQ(out(), R"([true, 1000, ["Plum", "apple", "pear"], false])");
}

TEST_F(LuaSandbox, AWriteIntoACopyThatIsKeptIsNoError) {
  openUpdating(R"(local p = self.node.position; p[2] = 5; self.node.position = p
    local plan = { position = self.node.position }
    plan.position[1] = self.node.position[2] + 1
    self.out = { plan.position, self.node.position })");
  EXPECT_EQ(out(), "[[6, 5, 0], [0, 5, 0]]");
}

TEST_F(LuaSandbox, TheProgramsLocaleChangesNothing) {
  folder.write("source",
               "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
  // It fails for the categories that are left out, and writes the locale all the same.
  EXPECT_NE(std::system(
                fmt::format("cd '{}' && localedef -c -i source ./comma 2>/dev/null", folder.root()).c_str()),
            -1);
  setenv("LOCPATH", folder.root().c_str(), 1);
  const bool set = std::setlocale(LC_NUMERIC, "comma") != nullptr;
  unsetenv("LOCPATH");
  if (!set) GTEST_SKIP() << "skipped: no locale can be made without the package `locales`";
  openUpdating("self.out = 'x' .. 1.5");
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  std::setlocale(LC_NUMERIC, "C");
  EXPECT_EQ(out(), R"("x1.5")");
}

TEST_F(LuaSandbox, PassesOverAFirstLineForTheShell) {
  openWith("#!/usr/bin/lua\nreturn { attach = function() error('here') end }");
  EXPECT_THAT(problems(), isOneProblemWith("test.lua:2:1", "here"));
}

TEST_F(LuaSandbox, APathThatAScriptWritesStartsBesideItAndIsSavedFromTheScene) {
  folder.write("lua/red.json", R"({"roughness": 0.25})");
  folder.write("lua/test.lua", R"(return { attach = function(self)
    self.node:set("material.base", "red.json")
    local material = self.node.material
    self.node.material = { base = material.base, metalness = 1 }
  end })");
  open(R"("a": {"mesh": {"kind": "box"}, "components": {"Test": {}}})", Mode::Play,
       R"("scripts": {"Test": "lua/test.lua"}, )");
  EXPECT_EQ(world.get(at("a"), "material.roughness"), Value(0.25));
  must(scene.save());
  EXPECT_EQ(json(folder.read("main.scene.json"))["nodes"]["a"]["material"].text(),
            R"({"base": "lua/red.json", "metalness": 1})");
}

}  // namespace
}  // namespace diorama::test
