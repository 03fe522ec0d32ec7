#include <filesystem>

#include "script/lua_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using LuaScript = LuaTest;

constexpr const char* kCounter = R"(return {
  fields = { count = 0, step = 1 },
  update = function(self) self.count = self.count + self.step end,
})";

TEST_F(LuaScript, ItsFieldsAreDescribedLikeThoseOfACppType) {
  openWith(R"(return { fields = {
    speed = 90, on = true, tint = "#f80", axis = { 0, 1, 0 }, label = "x", target = { type = "ref" },
    size = { type = "integer", min = 2, max = 5, was = "width" }, mode = { default = "a", choices = { "a", "b" } },
    stops = { type = "ref", array = true } } })",
           R"("a": {"components": {"Test": {"width": 4}}})");
  std::vector<std::pair<std::string, FieldType>> fields;
  for (const FieldInfo& info : game.components().find("Test")->fields)
    fields.emplace_back(info.name, info.type);
  using enum FieldType;
  using testing::Pair;
  EXPECT_THAT(fields, ElementsAre(Pair("speed", Number), Pair("on", Bool), Pair("tint", Color),
                                  Pair("axis", Vec3), Pair("label", String), Pair("target", Ref),
                                  Pair("size", Integer), Pair("mode", String), Pair("stops", Ref)));
  EXPECT_EQ(field("a", "size"), Value(4));
  EXPECT_EQ(codeOf(world.set(at("a"), "components.Test.size", 6)), "bad-value");
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(LuaScript, FieldsPassBetweenTheScriptTheWorldAndTheFile) {
  openWith(kCounter);
  frames(2);
  EXPECT_EQ(field("a", "count"), Value(2));
  edit(Edit::set("a", "components.Test.step", 10));
  EXPECT_EQ(field("a", "count"), Value(12));
  must(scene.save());
  EXPECT_EQ(json(folder.read("main.scene.json"))["nodes"]["a"]["components"]["Test"],
            json(R"({"step": 10, "count": 12})"));
}

TEST_F(LuaScript, APrefabBringsItsScriptsEvenWhenItComesLater) {
  folder.write("parts/counter.lua", kCounter);
  folder.write("parts/p.scene.json",
               R"({"scripts": {"Test": "counter.lua"}, "nodes": {"n": {"components": {"Test": {}}}}})");
  open("");
  edit(Edit::add("x", json(R"({"prefab": "parts/p.scene.json"})")));
  edit(Edit::duplicate("x", "y"));
  EXPECT_EQ(field("x/n", "count"), Value(2));
  EXPECT_EQ(field("y/n", "count"), Value(1));
  EXPECT_THAT(game.files(), testing::Contains(folder.path("parts/counter.lua")));
}

TEST_F(LuaScript, TheLastInstanceOfAPrefabTakesItsScriptsAlong) {
  folder.write("maker.lua", "return { rebuild = function(self) return { { mesh = { kind = 'box' } } } end }");
  folder.write("p.scene.json", R"({"scripts": {"Test": "maker.lua"}, "nodes": {"n": {}}})");
  open(
      R"("a": {"components": {"Test": {}}}, "x": {"prefab": "p.scene.json"}, "y": {"prefab": "p.scene.json"})",
      Mode::Edit);
  edit(Edit::remove("x"));
  EXPECT_TRUE(world.hasChildren(at("a")));
  edit(Edit::remove("y"));
  EXPECT_FALSE(world.hasChildren(at("a")));
  undo();
  EXPECT_TRUE(world.hasChildren(at("a")));
  edit(Edit::replace("y", json("{}")));
  EXPECT_FALSE(world.hasChildren(at("a")));
}

TEST_F(LuaScript, AScriptThatDoesNotLoadIsOneProblem) {
  openWith("return {");
  EXPECT_THAT(problems(), isOneProblemWith("error[script]"));
}

TEST_F(LuaScript, ReadsAndWritesNodes) {
  openUpdating(R"(
    local b, c = game.find("b"), game.find("c")
    c.worldPosition = { 1, 2, 9 }
    c.scale = 2
    c.visible = false
    c:set("material.color", "#00f")
    b:component("Spin").speed = 0
    self.out = { c.position, c.scale, c.parent == b, b.children[1].address, c.visible, c.material.color,
                 c:get("mesh.kind"), b:component("Spin").speed, c:component("Spin") == nil, game.tagged("t") })",
               R"("b": {"position": [1, 0, 0], "components": {"Spin": {}},
                        "children": {"c": {"mesh": {"kind": "box"}, "tags": ["t"]}}})");
  EXPECT_EQ(out(), R"([[0, 2, 9], [2, 2, 2], true, "c", false, "#00f", "box", 0, true, [{"$ref": "c"}]])");
}

TEST_F(LuaScript, SpawnsPicksAndRemoves) {
  openUpdating(R"(
    local box = game.spawn({ name = "crate", mesh = { kind = "box" }, position = { 0, 0, -5 },
                             components = { Spin = {} }, children = { {} } }, self.node)
    local hit = game.pick({ 0, 0, 0 }, { 0, 0, -1 })
    self.out = { hit.node == box, hit.distance, hit.normal, box.address, #box.children }
    game.remove(box)
    table.insert(self.out, { box.alive, box.position == nil, game.pick({ 0, 0, 0 }, { 0, 0, -1 }) == nil }))");
  EXPECT_EQ(out(), R"([true, 4.5, [0, 0, 1], "crate", 1, [false, true, true]])");
}

TEST_F(LuaScript, SeesTimeAndInput) {
  openUpdating(
      R"(local hit = game.pick(game.input.ray())
                  self.out = { game.time, dt, game.input.down("w"), game.input.pressed("w"), game.input.pointer, hit and hit.node })",
      R"("eye": {"camera": {}}, "wall": {"mesh": {"kind": "box", "size": [9, 9, 1]}, "position": [0, 0, -3]})");
  game.setMode(Mode::Edit);
  game.setMode(Mode::Play);
  game.input().press("W");
  game.input().movePointer({1, 3}, {4, 4});
  game.step(0.25);
  game.step(0.5);
  EXPECT_EQ(out(), R"([0.75, 0.5, true, false, [0.25, 0.75], {"$ref": "wall"}])");
}

TEST_F(LuaScript, AReferenceToARemovedNodeIsNil) {
  openWith(R"(return { fields = { to = { type = "ref" }, seen = "" }, update = function(self)
                self.seen = self.seen .. tostring(self.to) .. " "
                game.remove(self.to)
              end })",
           R"("a": {"components": {"Test": {"to": {"$ref": "b"}}}}, "b": {})");
  frames(2);
  EXPECT_EQ(field("a", "seen"), Value("b nil "));
}

TEST_F(LuaScript, MayRemoveItsOwnNodeAndDetachesThere) {
  openWith(R"(return { update = function(self) game.remove(self.node); self.after = 1 end,
                       detach = function(self) game.spawn({ name = "grave of " .. self.node.name }) end })");
  frames(2);
  EXPECT_EQ(world.roots(), std::vector{at("grave of a")});
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(LuaScript, RandomNumbersDependOnTheAddressAlone) {
  const std::string script =
      "return { fields = { out = 0 }, attach = function(self) self.out = math.random() end }";
  openWith(script, R"("a": {"components": {"Test": {}}}, "b": {"components": {"Test": {}}})");
  const Value first = field("b", "out");
  EXPECT_NE(field("a", "out"), first);
  game.setMode(Mode::Edit);
  edit(Edit::remove("a"));
  game.setMode(Mode::Play);
  EXPECT_EQ(field("b", "out"), first);
}

TEST_F(LuaScript, PairsAndNextGoInSortedOrder) {
  openUpdating(R"(local t, a, b = { z = 1, b = 1, [2] = 1, a = 1, [1] = 1, y = 1 }, "", ""
                  for k in next, t do b = b .. k end
                  for k in pairs(t) do a = a .. k; t.y = nil end
                  self.out = { a, b })");
  EXPECT_EQ(out(), R"(["12abz", "12abyz"])");
}

TEST_F(LuaScript, IsReloadedWithItsFieldsKeptAndSurvivesABadSave) {
  openWith(kCounter, R"("a": {"components": {"Test": {"step": 2}}})");
  frames(2);
  folder.write("test.lua",
               "return { fields = { count = 0, step = 1, fresh = 7 },\n"
               "  update = function(self) self.count = self.count * self.step end }");
  EXPECT_THAT(game.refresh().reloaded, ElementsAre(folder.path("test.lua")));
  game.step();
  EXPECT_EQ(world.get(at("a"), "components.Test"), json(R"({"count": 8, "step": 2, "fresh": 7})"));
  folder.write("test.lua", "return {\n  update = function( }");
  game.refresh();
  game.step();
  EXPECT_EQ(field("a", "count"), Value(16));
  EXPECT_THAT(problems(), isOneProblemWith("test.lua:2:1: error[script]", R"(Test on "a" does not load)"));
  folder.write("test.lua", kCounter);
  game.refresh();
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_THAT(game.refresh().reloaded, IsEmpty());
}

TEST_F(LuaScript, StartsAfreshAfterPlayMode) {
  openWith(
      "local n = 0\nreturn { fields = { out = 0 }, update = function(self) n = n + 1; self.out = n end }");
  frames(3);
  game.setMode(Mode::Edit);
  EXPECT_EQ(out(), "0");
  game.setMode(Mode::Play);
  game.step();
  EXPECT_EQ(out(), "1");
}

TEST_F(LuaScript, CannotChangeTheFileInEditMode) {
  openWith(R"(return { fields = { n = 1 },
    rebuild = function(self) self.n = 5; return { { name = tostring(pcall(self.node.set, self.node, "scale", 2)) } } end,
    inspector = function(self) self.n = 6; self.node:component("Test").n = 7 end })",
           R"("a": {"components": {"Test": {}}})", Mode::Edit);
  must(game.card(at("a"), "Test"));
  EXPECT_THAT(problems(), isOneProblemWith("test.lua:3:", "possible only in attach, update and detach"));
  EXPECT_TRUE(world.find("a/__generated/Test/false"));
  const std::string text = folder.read("main.scene.json");
  must(scene.save());
  EXPECT_EQ(folder.read("main.scene.json"), text);
}

TEST_F(LuaScript, AFactoryUsesPathsBesideItselfAndFollowsItsFile) {
  folder.write("kit/brick.scene.json", R"({"nodes": {"clay": {"mesh": {"kind": "box"}}}})");
  folder.write("other.scene.json", R"({"nodes": {"stone": {}}})");
  folder.write("kit/wall.lua", R"(return function(args, host)
    return { { name = host.name .. args.n, prefab = "brick.scene.json", overrides = { clay = { scale = 2 } } },
             { name = "given", prefab = args.kind } } end)");
  open(
      R"("w": {"make": {"fn": "kit/wall.lua", "args": {"n": {"$expr": "2 * 2"}, "kind": {"$asset": "other.scene.json"}}}})");
  ASSERT_THAT(problems(), IsEmpty());
  EXPECT_EQ(world.bounds(at("w/__generated/make/w4/clay")).max, Vec3(1));
  EXPECT_TRUE(world.find("w/__generated/make/given/stone"));
  folder.write("kit/wall.lua", "return function() return {} end");
  game.refresh();
  EXPECT_FALSE(world.hasChildren(at("w")));
}

TEST_F(LuaScript, AMissingFileIsReportedUntilItAppears) {
  open(R"("w": {"make": {"fn": "wall.lua"}})", Mode::Edit, R"("scripts": {"Test": "test.lua"}, )");
  EXPECT_THAT(problems(),
              testing::AllOf(testing::SizeIs(2),
                             testing::Each(testing::ContainsRegex("main.scene.json:1:.*missing-file.*lua"))));
  folder.write("wall.lua", "return function() return { {} } end");
  folder.write("test.lua", kCounter);
  game.refresh();
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_TRUE(world.hasChildren(at("w")));
}

TEST_F(LuaScript, ExpressionsAreComputedReadOnlyAndSavedAsWritten) {
  open(
      R"json("a": {"components": {"Spin": {"speed": {"$expr": "math.max(1, #string.rep('x', 3)) * 2"}}}})json");
  frames(2);
  const Widget speed = must(game.card(at("a"), "Spin")).at(1);
  EXPECT_EQ(speed.value, Value(6));
  EXPECT_TRUE(speed.readOnly);
  EXPECT_EQ(codeOf(game.card(at("a"), "Spin", {"field:speed", 1})), "read-only");
  must(scene.save());
  EXPECT_THAT(folder.read("main.scene.json"), testing::HasSubstr("string.rep('x', 3)"));
}

TEST_F(LuaScript, AnExpressionSeesNothingElseAndCannotLoop) {
  open(R"json("a": {"components": {"Spin": {"speed": {"$expr": "game.time"}}}},
          "b": {"components": {"Spin": {"speed": {"$expr": "(function() while true do end end)()"}}}})json");
  EXPECT_THAT(problems(), ElementsAre(testing::ContainsRegex("main.scene.json:1:.*script.*global 'game'"),
                                      testing::ContainsRegex("main.scene.json:2:.*script.*budget")));
}

TEST_F(LuaScript, DrawsACardWithStateOfItsOwn) {
  openWith(R"(return { fields = { n = 1 }, inspector = function(self, ui)
    ui.label(ui.state.note or "none")
    if ui.button("Copy") then ui.state.note = ui.state.side .. self.n .. ui.state.word; ui.state.zoom = 99 end
    ui.number("zoom", 1, 0, 4); ui.text("word", "w"); ui.choice("side", { "left", "right" }); ui.field("n")
  end })",
           R"("a": {"components": {"Test": {}}})", Mode::Edit);
  must(game.card(at("a"), "Test", {"state:side", "right"}));
  must(game.card(at("a"), "Test", {"field:n", 3}));
  const std::vector<Widget> card = must(game.card(at("a"), "Test", {"button:Copy"}));
  ASSERT_EQ(card.size(), 6U);
  EXPECT_EQ(card[0].label, "right3w");
  EXPECT_EQ(card[2].value, Value(4));
}

}  // namespace
}  // namespace diorama::test
