/// Arguments, variants and layers on the command line, with the files of the guide to prefabs.
#include <filesystem>

#include "edit/edit_fixture.hpp"
#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

class PrefabCommands : public ProgramTest {
 protected:
  PrefabCommands() {
    for (const auto& file : std::filesystem::directory_iterator("examples/prefabs"))
      folder.write(file.path().filename(), readText(file.path()));
  }
};

TEST_F(PrefabCommands, ArgGivesTheOpenedFileItsArguments) {
  EXPECT_EQ(succeed({"query", "house.scene.json", "top", "--arg", "floors=3"}).json()["worldPosition"],
            json("[0, 9, 0]"));
  EXPECT_THAT(succeed({"tree", "house.scene.json", "--arg", "roof=flat"}).out, HasSubstr("slab"));
  for (const auto& [argument, cause] :
       {std::pair{"floors=9", "4"}, {"flors=2", "did you mean"}, {"floors", "="}}) {
    const Outcome outcome = run({"tree", "house.scene.json", "--arg", argument});
    EXPECT_NE(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST_F(PrefabCommands, VariantStartsAFileThatSetFillsAndReplacesNone) {
  succeed({"variant", "house.scene.json", "-o", "tower.scene.json"});
  succeed({"set", "tower.scene.json", "__root", "args.floors", "4"});
  succeed({"set", "tower.scene.json", "goods", "visible", "false"});
  const std::string text = folder.read("tower.scene.json");
  EXPECT_EQ(
      json(text)["root"],
      json(
          R"({"prefab": "house.scene.json", "args": {"floors": 4}, "overrides": {"goods": {"visible": false}}})"));
  EXPECT_EQ(succeed({"query", "tower.scene.json", "top"}).json()["worldPosition"], json("[0, 12, 0]"));
  EXPECT_EQ(run({"variant", "crate.scene.json", "-o", "tower.scene.json"}).status, 1);
  EXPECT_EQ(folder.read("tower.scene.json"), text);
}

TEST_F(PrefabCommands, SaveLayerHoldsWhatAScriptDidAndNamesWhatItCannotKeep) {
  folder.write("thief.lua", R"(return { attach = function(self)
    game.find("v/house1/goods").parent = self.node
    game.find("v/house2").args = { floors = 3 }
    game.remove(game.find("v/cart"))
    game.remove(game.find("hay").children[1])
  end })");
  folder.write("hay.lua", R"(return function() return { { mesh = { kind = "box" } } } end)");
  folder.write("level.scene.json", R"({"diorama": 2, "scripts": {"Thief": "thief.lua"}, "nodes": {
    "v": {"prefab": "village.scene.json"}, "hay": {"make": {"fn": "hay.lua"}}, "thief": {"components": {"Thief": {}}}}})");
  const Outcome outcome =
      succeed({"save", "level.scene.json", "--frames", "1", "--layer", "-o", "slot.scene.json"});
  EXPECT_THAT(outcome.err, HasSubstr("not-saved"));
  EXPECT_EQ(
      json(folder.read("slot.scene.json"))["root"]["overrides"],
      json(
          R"({"v/house2": {"args": {"floors": 3}}, "v/house1/goods": {"parent": "thief"}, "v/cart": {"removed": true}})"));
}

TEST_F(PrefabCommands, SaveLayerNamesANodeThatWasSpawnedUnderAGeneratedOne) {
  folder.write("hen.lua", R"(return { update = function(self)
    game.spawn({ name = "egg" }, game.find("hay").children[1])
  end })");
  folder.write("hay.lua", R"(return function() return { { name = "bale" } } end)");
  folder.write("level.scene.json", R"({"scripts": {"Hen": "hen.lua"}, "nodes": {
    "hay": {"make": {"fn": "hay.lua"}}, "hen": {"components": {"Hen": {}}}}})");
  EXPECT_THAT(succeed({"save", "level.scene.json", "--frames", "1", "--layer", "-o", "slot.scene.json"}).err,
              HasSubstr(R"(warning[not-saved]: code spawned "egg" under the generated node)"));
}

TEST_F(PrefabCommands, CheckFindsAMisspeltNameInAnExpression) {
  const auto problems = [&](const std::string& source) {
    folder.write("s.scene.json",
                 R"({"diorama": 2, "params": {"floors": 1}, "nodes": {"n": {"visible": {"$expr": ")" +
                     source + R"("}}}})");
    const Outcome outcome = run({"check", "s.scene.json"});
    return outcome.out + outcome.err;
  };
  EXPECT_THAT(problems("flors == 1"),
              testing::AllOf(HasSubstr("warning[unknown-param]"), HasSubstr("did you mean")));
  for (const char* source :
       {"math.floor(1e3) == floors or ({ a = 'b' }).a == nil", "(function(x) return x end)(true)"})
    EXPECT_THAT(problems(source), testing::Not(HasSubstr("unknown-param")));
}

TEST_F(PrefabCommands, CheckFindsDefaultsThatDependOnEachOther) {
  const auto check = [&](const std::string& second) {
    folder.write("s.scene.json", R"({"diorama": 2, "nodes": {}, "params": {
      "a": {"type": "string", "default": {"$param": "b"}}, "b": {"type": "string", "default": )" +
                                     second + "}}}");
    return run({"check", "s.scene.json"});
  };
  const Outcome circle = check(R"({"$param": "a"})");
  EXPECT_EQ(circle.status, 1);
  EXPECT_THAT(circle.out + circle.err, HasSubstr("a -> b -> a"));
  EXPECT_EQ(check(R"({"$expr": "'a'"})").status, 0);
}

TEST(DemoTown, ItsNightLayerSwitchesLampsAndWindowsOn) {
  const auto query = [](const char* address) {
    return runDiorama({"query", "examples/town/night.scene.json", address});
  };
  EXPECT_EQ(query("lamp2/glow").json()["light"]["kind"], "point");
  EXPECT_EQ(query("lamp1/glow").status, 1);
  EXPECT_THAT(
      runDiorama({"why", "examples/town/night.scene.json", "house1/upstairs/east/glass", "material.emissive"})
          .out,
      HasSubstr("true"));
}

}  // namespace
}  // namespace diorama::test
