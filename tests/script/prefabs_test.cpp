// Scripts that spawn prefabs, give them arguments and move their parts.
#include <fmt/core.h>

#include <diorama/pack.hpp>

#include "script/lua_test.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class LuaPrefabs : public LuaTest {
 protected:
  LuaPrefabs() {
    folder.write("health.lua", R"(return { fields = { hp = 1, first = 0, attaches = 0 },
      attach = function(self) self.first, self.attaches = self.hp, self.attaches + 1 end })");
    folder.write("goblin.json", R"({"diorama": 2, "scripts": {"Health": "health.lua"},
      "params": {"hp": {"type": "integer", "default": 5, "min": 1, "max": 99, "doc": "Hits to take."},
                 "foe": {"type": "ref"}, "hat": {"type": "asset"}},
      "variants": {"size": {"small": {}, "big": {"__root": {"scale": 2}}}},
      "root": {"mesh": {"kind": "box"}, "components": {"Health": {"hp": {"$param": "hp"}}}},
      "nodes": {"hat": {"prefab": {"$param": "hat"}}, "coin": {"position": [0, 1, 0]}}})");
    folder.write("lua/cap.json", R"({"nodes": {"peak": {}}})");
  }

  /// Runs `body` in one frame, from lua/test.lua, beside the instance "g".
  void run(const std::string& body) {
    folder.write("lua/test.lua",
                 "return { fields = { out = { type = 'any' } }, update = function(self)\n"
                 "local g = game.find('g')\n" +
                     body + "\nend }");
    open(R"("a": {"position": [4, 0, 0], "components": {"Test": {}}}, "g": {"prefab": "goblin.json"},
            "sun": {"light": {"kind": "sun", "intensity": {"$param": "light"}}})",
         Mode::Play,
         R"("diorama": 2, "scripts": {"Test": "lua/test.lua"},
            "params": {"light": 2, "hero": {"type": "ref", "default": {"$ref": "a"}}}, )");
    game.step();
  }
};

TEST_F(LuaPrefabs, ASpawnedInstanceHasItsRootsComponentsWithItsArguments) {
  run(R"(local boss = game.spawn({ name = "boss", prefab = "../goblin.json",
           args = { hp = 40, size = "big", foe = self.node, hat = { ["$asset"] = "cap.json" } } })
         self.out = { boss:component("Health").hp, boss.scale[1], boss.args.foe })");
  EXPECT_EQ(out(), R"([40, 2, {"$ref": "a"}])");
  EXPECT_EQ(world.get(at("boss"), "components.Health.first"), Value(40));
  EXPECT_TRUE(world.find("boss/hat/peak"));
}

TEST_F(LuaPrefabs, ASpawnWithAWrongArgumentIsReportedAndKeepsTheDefault) {
  run(R"(game.spawn({ name = "x", prefab = "../goblin.json", args = { hp = 0 } })
         game.spawn({ name = "y", prefab = "../goblin.json", args = {} }))");
  EXPECT_THAT(problems(), isOneProblemWith("lua/test.lua", "bad-value", "hp"));
  EXPECT_EQ(world.get(at("x"), "components.Health.hp"), Value(5));
}

TEST_F(LuaPrefabs, ADefinitionMaySwapAPartAndComputeAField) {
  run(R"(game.spawn({ name = "x", prefab = "../goblin.json", position = { 0, { ["$expr"] = "2 + 1" }, 0 },
                      overrides = { hat = { prefab = "cap.json" } } }))");
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_TRUE(near(placeOf("x/hat/peak"), {0, 3, 0}));
}

TEST_F(LuaPrefabs, SettingArgumentsKeepsTheOthersAndTheAspects) {
  run(R"(g.args = { hp = 7, foe = self.node }
         g:set("args.size", "big")
         g:set("args.foe", nil)
         self.out = g.args)");
  EXPECT_EQ(out(), R"({"hp": 7, "size": "big"})");
  EXPECT_EQ(world.get(at("g"), "components.Health").text(), R"({"hp": 7, "first": 5, "attaches": 1})");
}

TEST_F(LuaPrefabs, AnAssetStartsBesideTheScriptAndCanBePassedOn) {
  run(R"(g.args = { hat = { ["$asset"] = "cap.json" } }
         g.args = g.args
         game.spawn({ name = "x", prefab = "../goblin.json", args = g.args })
         game.spawn({ name = "y", prefab = "../goblin.json" }):set("args.hat", g.args.hat))");
  EXPECT_THAT(problems(), IsEmpty());
  for (const char* address : {"g/hat/peak", "x/hat/peak", "y/hat/peak"})
    EXPECT_TRUE(world.find(address)) << address;
}

TEST_F(LuaPrefabs, AWrongArgumentIsAnErrorOnItsLineAndSetsNone) {
  run(R"(g.args = { hp = 7, sise = "big" })");
  EXPECT_THAT(problems(), isOneProblemWith("lua/test.lua:3", "sise", "size"));
  EXPECT_EQ(world.get(at("g"), "args.hp"), Value(5));
}

TEST_F(LuaPrefabs, AWriteToACopyOfAnInstancesArgumentsIsAnError) {
  run("g.args.hp = 7");
  EXPECT_THAT(problems(), isOneProblemWith("lua/test.lua:3", "copy"));
}

TEST_F(LuaPrefabs, AWriteToACopyOfTheScenesArgumentsIsAnError) {
  run("game.args.light = 7");
  EXPECT_THAT(problems(), isOneProblemWith("lua/test.lua:3", "copy"));
}

TEST_F(LuaPrefabs, TheScenesArgumentsAreReadAndSet) {
  run(R"(local before = game.args
         game.args = { light = 0.5 }
         game.setArg("hero", nil)
         game.mine = 3
         self.out = { before, game.args, game.find("sun").light.intensity, game.mine })");
  EXPECT_EQ(out(), R"([{"hero": {"$ref": "a"}, "light": 2}, {"light": 0.5}, 0.5, 3])");
}

TEST_F(LuaPrefabs, ParametersAreListedForAPrefabAnInstanceAndTheScene) {
  run(R"(self.out = { game.parameters("../goblin.json")[1], g.parameters[4].choices, g.parameters[4].variantSet,
                      game.parameters()[2].type, #self.node.parameters })");
  EXPECT_EQ(out(),
            R"([{"array": false, "default": 5, "doc": "Hits to take.", "max": 99, "min": 1, "name": "hp", )"
            R"("type": "integer", "variantSet": false}, ["small", "big"], true, "ref", 0])");
}

TEST_F(LuaPrefabs, APartIsCarriedAndKeepsItsAddress) {
  run(R"(local coin = game.find("g/coin")
         coin.parent = self.node
         self.node.position = { 6, 0, 0 }
         self.out = { coin.address, coin.worldPosition, self.node.children[1] == coin })");
  EXPECT_EQ(out(), R"(["g/coin", [6, 1, 0], true])");
}

TEST_F(LuaPrefabs, AFactoryReturnsInstancesWithArguments) {
  folder.write("lua/camp.lua", R"(return function(args)
    return { { name = "chief", prefab = "../goblin.json", args = { hp = args.hp, hat = args.hat } } } end)");
  open(
      R"("camp": {"make": {"fn": "lua/camp.lua", "args": {"hp": {"$param": "hp"}, "hat": {"$asset": "lua/cap.json"}}}})",
      Mode::Play, R"("diorama": 2, "params": {"hp": 20}, )");
  must(world.setSceneArguments(Value::Object{{"hp", 30}}));
  game.step();
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_EQ(world.get(at("camp/__generated/make/chief"), "components.Health.first"), Value(30));
  EXPECT_TRUE(world.find("camp/__generated/make/chief/hat/peak"));
}

TEST_F(LuaPrefabs, AVariantsScriptReplacesItsBasesAndReloads) {
  const auto script = [&](int first) {
    folder.write(
        "tough.lua",
        fmt::format(
            "return {{ fields = {{ hp = 1, first = 0 }}, attach = function(self) self.first = {} end }}",
            first));
  };
  script(100);
  folder.write("boss.json",
               R"({"diorama": 2, "scripts": {"Health": "tough.lua"}, "root": {"prefab": "goblin.json"}})");
  open(R"("b": {"prefab": "boss.json"})");
  EXPECT_EQ(world.get(at("b"), "components.Health.first"), Value(100));
  script(2000);
  game.refresh();
  EXPECT_EQ(world.get(at("b"), "components.Health.first"), Value(2000));
}

TEST_F(LuaPrefabs, ALayerRunsItsLevelsScriptsAndFollowsItsChanges) {
  folder.write("level.json", R"({"diorama": 2, "nodes": {"g": {"prefab": "goblin.json"}}})");
  open("", Mode::Play,
       R"("diorama": 2, "root": {"prefab": "level.json", "overrides": {"g": {"args": {"hp": 9}}}}, )");
  const NodeId goblin = at("g");
  folder.write("level.json",
               R"({"diorama": 2, "nodes": {"g": {"prefab": "goblin.json", "position": [1, 0, 0]}}})");
  game.refresh();
  game.step();
  EXPECT_TRUE(near(world.worldMatrix(goblin).position(), {1, 0, 0}));
  EXPECT_EQ(world.get(goblin, "components.Health.first"), Value(9));
}

TEST_F(LuaPrefabs, APrefabThatAnArgumentBringsInBringsItsScripts) {
  folder.write("lua/glow.lua", "return { attach = function(self) self.node.position = { 0, 8, 0 } end }");
  folder.write("lua/halo.json",
               R"({"diorama": 2, "scripts": {"Glow": "glow.lua"}, "root": {"components": {"Glow": {}}}})");
  run(R"(g.args = { hat = { ["$asset"] = "halo.json" } })");
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_TRUE(near(placeOf("g/hat"), {0, 8, 0}));
}

/// Each statement runs in a script that a host scene uses from a pack, with `to` leading to the files beside
/// the host.
class LuaInPack : public LuaTest, public testing::WithParamInterface<const char*> {
 protected:
  /// Whether the statement, run from `prefab`, got one of those files into the world.
  bool reaches(const std::string& prefab) {
    open(fmt::format(R"("p": {{"prefab": "{}"}}, "host": {{"prefab": "holder.scene.json"}})", prefab),
         Mode::Play, R"("diorama": 2, )");
    frames(2);
    bool reached = false;
    world.forEach([&](NodeId node) {
      reached =
          reached || world.name(node) == "outside" || world.get(node, "material.roughness") == Value(0.125);
    });
    game.workspace().close(scene);
    return reached;
  }
};

TEST_P(LuaInPack, APathLeadsOutOnlyWhenUnpacked) {
  const std::string holder = R"({"diorama": 2, "params": {"file": {"type": "asset"}, "text": {"type": "any"}},
    "nodes": {"a": {"prefab": {"$param": "file"}}, "b": {"prefab": {"$param": "text"}}}})";
  folder.write("p/diorama.project.json", "{}");
  folder.write("p/holder.scene.json", holder);
  folder.write("holder.scene.json", holder);
  folder.write("p/try.lua", fmt::format(R"(return {{ attach = function(self)
    for _, to in ipairs({{ "{}/", "../" }}) do
      local own, host, path = self.node.children[1], game.find("host"), to .. "outside.json"
      pcall(function() {} end)
    end end }})",
                                        folder.root(), GetParam()));
  folder.write("p/s.json", R"({"diorama": 2, "scripts": {"Try": "try.lua"},
    "nodes": {"n": {"components": {"Try": {}}, "children": {"own": {"prefab": "holder.scene.json"}}}}})");
  folder.write("s.pack", must(makePack(folder.path("p/s.json"))).bytes);
  folder.write("outside.json", R"({"nodes": {"outside": {}}})");
  folder.write("outside.lua", "return function() return { { name = 'outside' } } end");
  folder.write("look.json", R"({"roughness": 0.125})");
  EXPECT_FALSE(reaches("s.pack"));
  EXPECT_TRUE(reaches("p/s.json"));
}

INSTANTIATE_TEST_SUITE_P(
    Statements, LuaInPack,
    testing::Values(
        R"(own.args = { file = { ["$asset"] = path } })", R"(host:set("args.file", { ["$asset"] = path }))",
        R"(own.args = { text = path })", R"(host.args = { text = "outside.json" })",
        R"(game.spawn({ prefab = "holder.scene.json", args = { file = { ["$asset"] = path } } }))",
        R"(game.spawn({ prefab = "holder.scene.json", overrides = { a = { prefab = path } } }))",
        R"(game.spawn({ prefab = { ["$expr"] = string.format("%q", path) } }))",
        R"(game.spawn({ make = { fn = { ["$expr"] = string.format("%q", to .. "outside.lua") } } }))",
        R"(game.spawn({ mesh = { kind = "box" }, material = { ["$expr"] = "{ base = '" .. to .. "look.json' }" } }))",
        R"(game.parameters(path); game.spawn({ name = "outside" }))"));

TEST_F(LuaPrefabs, AWriteCannotComputeAPathOrReachIntoAnAsset) {
  run(R"(self.out = {}
         for field, value in pairs({ ["material.base"] = { ["$expr"] = "'x'" }, ["material.map.$expr"] = "'x'",
                                     ["args.hat.$asset"] = "x" }) do
           table.insert(self.out, (select(2, pcall(g.set, g, field, value))))
         end)");
  const Value errors = field("a", "out");
  EXPECT_THAT(errors.items().at(0).asString(), HasSubstr("set it whole"));
  EXPECT_THAT(errors.items().at(1).asString(), HasSubstr("needs a value"));
  EXPECT_THAT(errors.items().at(2).asString(), HasSubstr("needs a value"));
}

}  // namespace
}  // namespace diorama::test
