/// Events, calls, timers and tracebacks, in Lua.
#include "script/project_test.hpp"

namespace diorama::test {
namespace {

using LuaEvents = LuaProject;
constexpr const char* kAAndB = "'a': {'components': {'A': {}}}, 'b': {'components': {'B': {}}}";

struct Bell {
  int rings = 0;
  void onRing(const Context& at, const EventInfo& event) {
    rings += static_cast<int>(event.data["times"].asNumber());
    at.game.send(event.data["from"].asNode(), "rung", Value::Object{{"rings", rings}});
  }
  Value twice(const Context& /*at*/, std::span<const Value> arguments) const {
    return 2 * arguments[0].asNumber() + rings;
  }
};

TEST_F(LuaEvents, CrossBetweenLuaAndCpp) {
  game.addAspect<Bell>("Bell").field("rings", &Bell::rings);
  game.addHandler("ring", &Bell::onRing);
  game.addMethod("twice", &Bell::twice);
  script("A", R"(return {
    start = function(self) self.node:find("bell"):send("ring", { times = 3, from = self.node }) end,
    sum = function(self, x, y) return x + y, self.node end,
    on = { rung = function(self, event) log(event.rings); log(game.find("bell"):component("Bell"):twice(10)) end } })");
  play("'a': {'components': {'A': {}}}, 'bell': {'components': {'Bell': {}}}");
  EXPECT_THAT(logAfter(), ElementsAre("3", "23"));
  const std::vector<Value> terms{1, 2};
  EXPECT_THAT(must(game.call(at("a"), "A", "sum", terms)), ElementsAre(Value(3), Value(at("a"))));
}

TEST_F(LuaEvents, AnEventWithNoDataIsAnEmptyTableAndEachHandlerHasItsOwnCopy) {
  script("A",
         "return { start = function() game.emit('x'); game.emit('x', { n = 1 }) end,"
         "on = { x = function(self, event) log(event.n or 0); event.n = 7 end } }");
  play("'a': {'components': {'A': {}}}, 'b': {'components': {'A': {}}}");
  EXPECT_THAT(logAfter(), ElementsAre("0", "0", "1", "1", "0", "0", "1", "1"));
}

TEST_F(LuaEvents, ACallReachesTheOthersOwnSelfAndMayCallBack) {
  script("A", R"(return { fields = { n = 1 }, get = function(self) return self.n end,
    update = function(self) self.n = 5; log(game.find("b"):component("B"):ask(self.node, vec3(1, 2, 2))) end })");
  script("B", R"(return { attach = function(self) self.secret = 100 end,
    ask = function(self, who, v) return self.secret + who:component("A"):get() + v:length() end })");
  play(kAAndB);
  EXPECT_THAT(logAfter(), ElementsAre("108"));
}

TEST_F(LuaEvents, CallsWithoutEndAreAnError) {
  script(
      "A",
      R"(return { go = function(self) self.node:component("A"):go() end, update = function(self) self:go() end })");
  play();
  game.step();
  EXPECT_THAT(problems(), isOneProblemWith("A.lua:1:", "20 deep"));
}

TEST_F(LuaEvents, AnErrorGivesEveryCallThatLedToIt) {
  folder.write("lib/util.lua",
               "local util = {}\nfunction util.half(x)\n  return x.value / 2\nend\nreturn util");
  script("B",
         "local util = require('lib.util')\nreturn { halve = function(self)\n local half = util.half(nil)\n "
         "return half end }");
  script("A",
         "\nlocal function ask()\n game.find('b'):component('B'):halve()\n end\nreturn { update = "
         "function()\n ask()\n end }");
  play(kAAndB);
  game.step();
  EXPECT_THAT(problems(), isOneProblemWith("lib/util.lua:3:", R"(A on "a" stopped in update)",
                                           "; called from B.lua:3, from A.lua:3, from A.lua:6"));
}

TEST_F(LuaEvents, WaitingPausesOneHookAndNothingElse) {
  script("A", R"(local function at(text) log(text .. math.floor(game.time * 60 + 0.5)) end
    return {
      start = function(self) game.after(0.1, function(me) at(me.node.name); game.wait(0.1); at("later") end)
                             game.after(0.05, function() at("never") end):cancel() end,
      update = function(self) at("update"); game.wait(0.125); at("again") end })");
  play();
  EXPECT_THAT(logAfter(13), ElementsAre("update1", "a6", "again9", "update9", "later12"));
  world.remove(at("a"));
  EXPECT_THAT(logAfter(30), IsEmpty());
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(LuaEvents, AWaitThatCannotBeIsAnError) {
  script("A", "return { update = function() coroutine.wrap(function() game.wait(1) end)() end }");
  script("B", "return { update = function() game.after(0 / 0, print) end }");
  play(kAAndB);
  game.step();
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("use game.after"), HasSubstr("must be finite")));
}

TEST_F(LuaEvents, AnswersWithoutEndStopOneScriptAtItsLine) {
  script("A",
         "return { start = function() game.emit('ping') end, on = {\n ping = function() game.emit('ping') "
         "end } }");
  script("B", "return { update = function() log('runs') end }");
  play(kAAndB);
  EXPECT_THAT(logAfter(2), ElementsAre("runs", "runs"));
  EXPECT_THAT(problems(), isOneProblemWith("A.lua:2:", "without end"));
}

TEST_F(LuaEvents, StartAndOnArePlainMembersForAVersion1File) {
  openWith(
      "return { fields = { n = 0 }, on = true, start = function(self) self.n = self.n + 1 end,"
      "attach = function(self) if self.on then self:start() end end }");
  EXPECT_EQ(field("a", "n"), Value(1));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(LuaEvents, HandlersThatAVersion1FileLeavesIdleAreWarnedOf) {
  openWith("return {\non = { enter = function() end } }");
  EXPECT_THAT(problems(), isOneProblemWith("test.lua:2:1: warning[no-effect]", "version 2"));
}

TEST_F(LuaEvents, FindLooksInsideAnInstanceAndThenAroundIt) {
  script("A",
         "return { start = function(self) log({ self.node:find('lid'), self.node:find('floor'), "
         "self.node:find('x') == nil }) end }");
  level("box.scene.json", "'lid': {}", "'root': {'components': {'A': {}}}, ");
  play("'lid': {}, 'floor': {}, 'box': {'prefab': 'box.scene.json'}");
  EXPECT_THAT(logAfter(), ElementsAre(R"([{"$ref": "box/lid"}, {"$ref": "floor"}, true])"));
}

}  // namespace
}  // namespace diorama::test
