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
  folder.write("thief.lua", R"(return { attach = function(self, node)
    game.find("v/house1/goods").parent = node
    game.find("v/house2").args.floors = 3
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
