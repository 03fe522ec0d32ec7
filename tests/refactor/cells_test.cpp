#include <fmt/core.h>
#include <gmock/gmock.h>

#include <diorama/export.hpp>
#include <diorama/pack.hpp>
#include <set>

#include "streamed_project.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// land streams town, which has a lamp and streams its cellar, which has a lamp too. night is a layer over
/// land.
class CellTools : public StreamedProject {
 protected:
  CellTools() {
    write("lamp", "'params': {'watts': 40}, 'nodes': {'bulb': " + box("[0, 2, 0]") + "}");
    write("cellar", "'nodes': {'light': {'prefab': 'lamp.scene.json'}}");
    write("town", "'nodes': {'lamp': {'prefab': 'lamp.scene.json'}, 'cellar': " + cell("cellar") + "}");
    writeUsers("town/lamp/bulb", "town/cellar/light/bulb");
  }

  void writeUsers(const std::string& near, const std::string& deep) const {
    write("land", landWith(near, deep));
    write("night", nightWith(near, deep));
  }
  static std::string landWith(const std::string& near, const std::string& deep) {
    return "'nodes': {'town': " +
           cell("town", "'overrides': {'" + near.substr(5) + "': {'scale': 2}, '" + deep.substr(5) +
                            "': {'scale': 3}}") +
           ", 'eye': " + linkTo(deep) + "}";
  }
  static std::string nightWith(const std::string& near, const std::string& deep) {
    return "'root': {'prefab': 'land.scene.json', 'overrides': {'" + deep +
           "': {'visible': false}}}, 'nodes': {'owl': " + linkTo(near) + "}";
  }
  void expectUsers(const std::string& near, const std::string& deep) const {
    expectFile("land", landWith(near, deep));
    expectFile("night", nightWith(near, deep));
  }
  void rename(const std::string& name, const std::string& address, const std::string& key) const {
    inScene(name, [&](Scene scene) { must(renameNode(scene, address, key)); });
  }
  Codes uses(const std::string& name, const std::string& key = "") const {
    Codes found;
    for (const Use& use :
         inGame([&](Game& game) { return must(findUses(game.workspace(), path(name), key)); }).list)
      found.push_back(std::filesystem::path(use.where.file).stem().stem().string() + " " + use.written);
    return found;
  }
};

TEST_F(CellTools, CheckFindsStaleAddressesAtEveryDepth) {
  EXPECT_EQ(textOf(checked("night")), "");
  writeUsers("town/lamp/globe", "town/cellar/light/globe");
  EXPECT_THAT(problemsIn("night"), IsEmpty());
  EXPECT_THAT(codesOf(checked("night")),
              UnorderedElementsAre("unresolved-override", "unresolved-override", "unresolved-override",
                                   "unresolved-ref", "unresolved-ref"));
}

TEST_F(CellTools, CheckReadsWhatACellSaysOfTheCellsInIt) {
  write("town", "'nodes': {'lamp': {'prefab': 'lamp.scene.json'}, 'gone': " + cell("gone") +
                    ", 'cellar': " + cell("cellar", "'overrides': {'rat': {'scale': 2}}") +
                    ", 'cat': " + linkTo("cellar/mouse") + "}");
  const Diagnostics found = checked("land");
  EXPECT_THAT(codesOf(found), UnorderedElementsAre("missing-file", "unresolved-override", "unresolved-ref"));
  for (const Diagnostic& problem : found) EXPECT_EQ(problem.where.file, path("town"));
}

TEST_F(CellTools, CheckHoldsOnlyAFewCellsAndLeavesNoneLoaded) {
  std::string nodes;
  for (int i = 0; i < 100; ++i) nodes += "'c" + std::to_string(i) + "': " + cell("cellar") + ",";
  write("many", "'nodes': {" + nodes + "}");
  World world;
  must(world.load(path("many")));
  std::set<NodeId> seen;
  std::size_t most = 0;
  checkCells(world, [&] {
    for (const Cell& each : world.streaming().cells()) {
      if (each.state == CellState::Loaded) seen.insert(each.node);
    }
    most = std::max(most, world.stats().nodes);
    return Diagnostics{};
  });
  EXPECT_EQ(seen.size(), 100);
  EXPECT_LT(most, 100 + 2 * 50);
  EXPECT_EQ(world.stats().nodes, 100);
}

TEST_F(CellTools, FixWritesBoundsFromTheInsideOutAndNoOtherByte) {
  const auto town = [](const std::string& more) {
    return "'nodes': {'cellar': {'prefab': 'cellar.scene.json', 'position': [0, -10, 0], 'stream': "
           "{'distance': 5" +
           more + "}}}";
  };
  const auto land = [](const std::string& min) {
    return "'nodes': {'town': {'prefab': 'town.scene.json', // Home.\n'stream': {'bounds': {'min': " + min +
           ",  'max': [0.50, 3, 0.5]}}}}";
  };
  write("town", town(""));
  write("land", land("[-0.5, 0, -0.5]"));
  std::filesystem::remove(path("night"));
  EXPECT_THAT(codesOf(checked("land")), ElementsAre("stale-bounds", "stale-bounds"));
  inGame([&](Game& game) { must(updateCellBounds(game.workspace(), std::array{path("land")})); });
  expectFile("town", town(", 'bounds': {'min': [-0.5, 1.5, -0.5], 'max': [0.5, 2.5, 0.5]}"));
  EXPECT_THAT(
      readText(path("land")),
      HasSubstr(
          "// Home.\n\"stream\": {\"bounds\": {\"min\": [-0.5, -10, -0.5],  \"max\": [0.50, -7.5, 0.5]}}"));
  EXPECT_THAT(checked("land"), IsEmpty());
  EXPECT_THAT(tidy(updateCellBounds).files, IsEmpty());
}

TEST_F(CellTools, FixGrowsTheBoundsOfABaseForItsLayer) {
  write("land",
        "'nodes': {'c': {'prefab': 'cellar.scene.json', 'stream': {'bounds': {'min': [-9, -9, -9], 'max': "
        "[9, 9, 9]}}}}");
  write("night", "'root': {'prefab': 'land.scene.json', 'overrides': {'c/light': {'position': [20, 0, 0]}}}");
  EXPECT_THAT(codesOf(checked("night")), ElementsAre("stale-bounds"));
  tidy(updateCellBounds);
  EXPECT_EQ(file("land")["nodes"]["c"]["stream"]["bounds"],
            parsed("{'min': [-9, -9, -9], 'max': [21, 9, 9]}"));
}

TEST_F(CellTools, RenameInAPrefabReachesThroughCells) {
  rename("lamp", "bulb", "globe");
  expectUsers("town/lamp/globe", "town/cellar/light/globe");
}

TEST_F(CellTools, RenameInANestedCellWorksFromItsFileAndFromALayer) {
  rename("cellar", "light", "torch");
  expectUsers("town/lamp/bulb", "town/cellar/torch/bulb");
  rename("night", "town/cellar/torch", "candle");
  expectUsers("town/lamp/bulb", "town/cellar/candle/bulb");
  EXPECT_EQ(file("cellar")["nodes"].members()[0].first, "candle");
}

TEST_F(CellTools, RenameReachesMoreCellsThanItHolds) {
  const auto writeAll = [&](const std::string& key) {
    std::string nodes;
    std::string overrides;
    for (int i = 0; i < 20; ++i) {
      const std::string name = "c" + std::to_string(i);
      write(name, "'nodes': {'l': {'prefab': 'lamp.scene.json'" +
                      (i % 5 == 0 ? ", 'overrides': {'" + key + "': {'scale': 4}}" : "") + "}}");
      nodes += "'" + name + "': " + cell(name, "'overrides': {'l/" + key + "': {'scale': 2}}") + ",";
      overrides += fmt::format("'{}/l/{}': {{'visible': false}},", name, key);
    }
    write("many", "'variants': {'time': {'day': {}, 'dusk': {" + overrides + "}}}, 'nodes': {" + nodes + "}");
    write("dark", "'root': {'prefab': 'many.scene.json', 'overrides': {" + overrides + "}}");
  };
  writeAll("bulb");
  EXPECT_EQ(uses("lamp", "bulb").size(), 5 + 4 + 3 * 20);
  rename("lamp", "bulb", "globe");
  const auto renamed = allFiles();
  writeAll("globe");
  EXPECT_EQ(allFiles(), renamed);
}

TEST_F(CellTools, RenamedParameterFollowsIntoCells) {
  write("night",
        "'root': {'prefab': 'land.scene.json', 'overrides': {'town/cellar/light': {'args': {'watts': 5}}}}");
  inScene("lamp", [](Scene scene) { must(renameParameter(scene, "watts", "power")); });
  EXPECT_EQ(file("night")["root"]["overrides"]["town/cellar/light"]["args"], parsed("{'power': 5}"));
}

TEST_F(CellTools, RepairAndPruneFollowFormerKeysIntoCells) {
  write("cellar", "'nodes': {'torch': {'prefab': 'lamp.scene.json', 'was': ['light']}}");
  EXPECT_THAT(tidy(pruneFormerKeys).files, IsEmpty());
  tidy(repairAddresses);
  expectUsers("town/lamp/bulb", "town/cellar/torch/bulb");
}

TEST_F(CellTools, UsesLooksInAndThroughCells) {
  EXPECT_THAT(uses("lamp"), UnorderedElementsAre("town lamp.scene.json", "cellar lamp.scene.json"));
  EXPECT_THAT(uses("cellar"), ElementsAre("town cellar.scene.json"));
  EXPECT_THAT(uses("cellar", "light"),
              UnorderedElementsAre("land cellar/light/bulb", "land town/cellar/light/bulb",
                                   "night town/cellar/light/bulb"));
}

TEST_F(CellTools, UsesFindsThePartsOfAStreamedModel) {
  folder.write("fox.gltf", triangleModel(1));
  write("cellar", "'nodes': {'fox': {'model': 'fox.gltf', 'stream': {}}}");
  write("land",
        "'nodes': {'town': " + cell("town") + ", 'eye': " + linkTo("town/cellar/fox/Body/Head") + "}");
  const Uses found = inGame(
      [&](Game& game) { return must(findUses(game.workspace(), folder.path("fox.gltf"), "Body/Head")); });
  ASSERT_EQ(found.list.size(), 1);
  EXPECT_EQ(found.list[0].node, "eye");
}

TEST_F(CellTools, MovedFilesAreFollowedByCellsAndTheirScenes) {
  inGame([&](Game& game) {
    must(moveFile(game.workspace(), path("lamp"), path("props/lamp")));
    must(moveFile(game.workspace(), path("town"), path("cells/town")));
  });
  EXPECT_EQ(file("land")["nodes"]["town"]["prefab"], Value("cells/town.scene.json"));
  expectFile("cells/town", "'nodes': {'lamp': {'prefab': '../props/lamp.scene.json'}, 'cellar': " +
                               cell("../cellar") + "}");
  expectFile("cellar", "'nodes': {'light': {'prefab': 'props/lamp.scene.json'}}");
}

TEST_F(CellTools, BrokenCellStopsARefactoring) {
  folder.write("cellar.scene.json", "{\"nodes\": {");
  EXPECT_EQ(refusal("lamp", [](Scene scene) { return renameNode(scene, "bulb", "globe"); }).where.file,
            path("cellar"));
}

TEST_F(CellTools, ExtractAndUnpackInAPrefabReachThroughCells) {
  write("lamp", "'nodes': {'arm': {'children': {'bulb': " + box("[0, 2, 0]") + "}}}");
  inScene("lamp", [&](Scene scene) { must(extractPrefab(scene, "arm", path("arm"))); });
  expectUsers("town/lamp/arm/bulb", "town/cellar/light/arm/bulb");
  inScene("lamp", [&](Scene scene) { must(unpackInstance(scene, "arm")); });
  expectUsers("town/lamp/bulb", "town/cellar/light/bulb");
}

TEST_F(CellTools, ExtractedCellStaysOneAndUnpackedCellDoesNot) {
  inScene("land", [&](Scene scene) { must(extractPrefab(scene, "town", path("old_town"))); });
  EXPECT_EQ(file("land")["nodes"]["town"], parsed("{'prefab': 'old_town.scene.json', 'stream': {}}"));
  const auto unpack = [&] {
    return codesOf(inScene("land", [](Scene scene) { return must(unpackInstance(scene, "town")); }).warnings);
  };
  EXPECT_EQ(unpack(), Codes{"play-changed"});
  EXPECT_THAT(unpack(), IsEmpty());
  EXPECT_EQ(file("land")["nodes"]["town"].find("stream"), nullptr);
  EXPECT_EQ(file("land")["nodes"]["town"]["children"]["cellar"],
            parsed(cell("cellar", "'overrides': {'light/bulb': {'scale': 3}}")));
  expectFile("night", nightWith("lamp/bulb", "cellar/light/bulb"));
  EXPECT_EQ(textOf(checked("night")), "");
}

TEST_F(CellTools, ApplyWritesIntoCellsAndLeavesTheStream) {
  inScene("night",
          [&](Scene scene) { must(applyOverrideTo(scene, "town/cellar/light/bulb", path("cellar"))); });
  EXPECT_EQ(file("cellar")["nodes"]["light"]["overrides"], parsed("{'bulb': {'visible': false}}"));
  inScene("land", [&](Scene scene) { must(applyOverride(scene, "town")); });
  EXPECT_EQ(file("land")["nodes"]["town"], parsed(cell("town")));
  EXPECT_EQ(file("town")["nodes"]["cellar"],
            parsed(cell("cellar", "'overrides': {'light/bulb': {'scale': 3}}")));
}

TEST_F(CellTools, ExposeTakesAValueFromInsideCells) {
  inScene("land",
          [](Scene scene) { must(exposeField(scene, "town/cellar/light/bulb", "position", "hook")); });
  EXPECT_EQ(wholeValue("land", "town/cellar/light/bulb", "position"), parsed("[0, 2, 0]"));
  EXPECT_NE(file("land")["params"].find("hook"), nullptr);
}

TEST_F(CellTools, ScriptThatRefersIntoACellIsToldOfARename) {
  folder.write(
      "log.lua",
      "return { update = function(self) print(self.to.address) end, fields = { to = { type = 'ref' } } }");
  write("cellar", "'nodes': {'light': {'prefab': 'lamp.scene.json'}}");
  write("land", "'scripts': {'Log': 'log.lua'}, 'nodes': {'town': " + cell("town") +
                    ", 'eye': {'components': {'Log': {'to': {'$ref': 'town/cellar/light/bulb'}}}}}");
  const Refactored done =
      inScene("lamp", [](Scene scene) { return must(renameNode(scene, "bulb", "globe")); });
  EXPECT_THAT(codesOf(done.warnings), testing::Contains("play-changed"));
}

TEST_F(CellTools, PackAndKeyedAssetHoldEveryCellAndStream) {
  folder.write("out/night.pack", must(makePack(path("night"))).bytes);
  inScene("land", [&](Scene scene) { must(scene.saveTo(folder.path("keyed.json"), {.keyed = true})); });
  for (const char* name : {"out/night.pack", "keyed.json"}) {
    World world;
    must(world.load(folder.path(name)));
    EXPECT_FALSE(world.find("town/lamp")) << name;
    EXPECT_EQ(world.transform(must(world.streaming().reach("town/cellar/light/bulb"))).scale, Vec3(3))
        << name;
  }
}

TEST_F(CellTools, ExportSaysWhichCellsItLacks) {
  World world;
  must(world.load(path("land")));
  EXPECT_THAT(textOf(must(exportGlb(world)).warnings), HasSubstr(R"(exported empty: "town";)"));
  must(world.streaming().reach("town/lamp"));
  EXPECT_THAT(textOf(must(exportGlb(world)).warnings), HasSubstr(R"(exported empty: "town/cellar";)"));
  must(world.streaming().reach("town/cellar/light"));
  EXPECT_THAT(textOf(must(exportGlb(world)).warnings), testing::Not(HasSubstr("exported empty")));
}

}  // namespace
}  // namespace diorama::test
