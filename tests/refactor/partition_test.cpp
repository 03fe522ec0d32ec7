#include <gmock/gmock.h>

#include "streamed_project.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Partition : public StreamedProject {
 protected:
  Codes keysOf(const std::string& name) const {
    const Value top = file(name);
    Codes keys;
    for (const Value::Member& node : top["nodes"].members()) keys.push_back(node.first);
    return keys;
  }
};

TEST_F(Partition, NodesGoToTheirSquaresWithSmallNumbers) {
  write("land", "'nodes': {'a': " + box("[10, 2.50, 20]") + ", 'b': " + box("[10000030.125, 0, -0.3]") + "}");
  EXPECT_THAT(partition("land").warnings, IsEmpty());
  expectFile("land", R"('nodes': {
    'cell_0_0': {'prefab': 'land.cells/0_0.scene.json', 'position': [50, 0, 50],
                 'stream': {'distance': 300, 'bounds': {'min': [-40.5, 2, -30.5], 'max': [-39.5, 3, -29.5]}}},
    'cell_100000_-1': {'prefab': 'land.cells/100000_-1.scene.json', 'position': [10000050, 0, -50],
                 'stream': {'distance': 300, 'bounds': {'min': [-20.38, -0.5, 49.2], 'max': [-19.37, 0.5, 50.2]}}}})");
  expectFile("land.cells/0_0", "'nodes': {'a': " + box("[-40, 2.50, -30]") + "}");
  expectFile("land.cells/100000_-1", "'nodes': {'b': " + box("[-19.875, 0, 49.7]") + "}");
  EXPECT_THAT(checked("land"), IsEmpty());
}

TEST_F(Partition, CommentsPathsAndInheritedPositionsGoAlong) {
  write("post", "'root': " + box("[110, 0, 10]"));
  write("land", "'nodes': {\n// The old post.\n'post': {'prefab': 'post.scene.json'} // Keep it.\n}");
  EXPECT_THAT(partition("land").warnings, IsEmpty());
  expectFile("land.cells/1_0",
             "'nodes': {'post': {'prefab': '../post.scene.json', 'position': [-40, 0, -40]}}");
  EXPECT_THAT(readText(path("land.cells/1_0")), HasSubstr("// The old post."));
  EXPECT_THAT(readText(path("land.cells/1_0")), HasSubstr("// Keep it."));
}

TEST_F(Partition, LargeGroupKeepsItsCellsBelowIt) {
  write("land", "'nodes': {'Dark Wood': {'visible': false, 'scale': 2, 'children': {'a': " +
                    box("[5, 0, 5]") + ", 'b': " + box("[105, 0, 5]") + "}}}");
  EXPECT_THAT(partition("land").warnings, IsEmpty());
  EXPECT_EQ(file("land")["nodes"]["Dark Wood"]["children"]["Dark Wood_2_0"]["position"],
            parsed("[125, 0, 25]"));
  expectFile("land.cells/dark_wood_2_0", "'nodes': {'b': " + box("[-20, 0, -20]") + "}");
}

TEST_F(Partition, ReferencesBetweenCellsBecomeOverridesAndLayersFollow) {
  write("land", "'nodes': {'a': " +
                    box("[1, 0, 1]",
                        "'components': {'Turret': {'barrel': {'$ref': 'b'}, 'allies': [{'$ref': 'b'}, "
                        "{'$ref': 'c'}]}}") +
                    ", 'b': " + box("[2, 0, 2]") + ", 'c': " + box("[101, 0, 1]") +
                    ", 'brain': " + linkTo("c") + "}");
  write("night", "'root': {'prefab': 'land.scene.json', 'overrides': {'c': {'visible': false}}}");
  write("planet", "'nodes': {'l': {'prefab': 'land.scene.json'}, 'eye': " + linkTo("l/b") + "}");
  partition("land");
  EXPECT_EQ(file("land.cells/0_0")["nodes"]["a"]["components"]["Turret"],
            parsed("{'barrel': {'$ref': 'b'}, 'allies': [{'$ref': 'b'}, null]}"));
  EXPECT_EQ(wholeValue("land", "cell_0_0/a", "components.Turret.allies"),
            parsed("[{'$ref': 'cell_0_0/b'}, {'$ref': 'cell_1_0/c'}]"));
  EXPECT_EQ(file("land")["nodes"]["brain"], parsed(linkTo("cell_1_0/c")));
  EXPECT_EQ(file("night")["root"]["overrides"], parsed("{'cell_1_0/c': {'visible': false}}"));
  EXPECT_EQ(file("planet")["nodes"]["eye"], parsed(linkTo("l/cell_0_0/b")));
  for (const char* name : {"land", "night", "planet"}) EXPECT_EQ(textOf(checked(name)), "") << name;
}

TEST_F(Partition, WhatCannotMoveStaysAndIsExplained) {
  folder.write("door.lua", "local door = 'gate'\nreturn {}");
  write("hero", "'root': {'components': {'Character': {}}}, 'nodes': {'body': " + box("[0, 0, 0]") + "}");
  write("kit", "'nodes': {'lid': " + box("[0, 0, 0]") + "}");
  write(
      "land",
      R"('params': {'tint': '#c33'}, 'variants': {'time': {'day': {}, 'night': {'lamp': {'visible': false}}}},
    'nodes': {'eye': {'camera': {}}, 'sun': {'light': {'kind': 'sun'}},
      'ground': {'mesh': {'kind': 'plane', 'size': [500, 500]}},
      'camp': {'children': {'hero': {'prefab': 'hero.scene.json'}}},
      'flag': {'mesh': {'kind': 'box'}, 'material': {'color': {'$param': 'tint'}}},
      'lamp': {'light': {'kind': 'point'}}, 'gate': {'mesh': {'kind': 'box'}}, 'spawn': {'tags': ['start']},
      'kit': {'prefab': 'kit.scene.json', 'overrides': {'lid': {'parent': 'table'}}},
      'table': {'mesh': {'kind': 'box'}}, 'cart': {'mesh': {'kind': 'box'}}, 'rock': {'mesh': {'kind': 'box'}}})");
  write("later", "'root': {'prefab': 'land.scene.json', 'overrides': {'cart': {'position': [900, 0, 0]}}}");
  const std::string report = textOf(partition("land").warnings);
  EXPECT_THAT(keysOf("land.cells/0_0"), ElementsAre("rock"));
  for (const char* line :
       {R"("eye" stays in the scene, since a camera)", R"("sun" stays in the scene, since a sun)",
        R"("ground" stays in the scene, since a cell is too small)",
        R"("camp" (for "hero") stays in the scene, since a body)",
        R"("flag" stays in the scene, since a cell does not see)",
        R"("lamp" stays in the scene, since a choice)", R"("gate" stays in the scene, since a script)",
        R"("spawn" stays in the scene, since components and tags)",
        R"("kit", "table" stay in the scene, since a `parent`)",
        R"("cart" stays in the scene, since a formula or another)"})
    EXPECT_THAT(report, HasSubstr(line));
}

TEST_F(Partition, SecondRunMovesOnlyNewNodesAndKeepsKeysApart) {
  write("land", "'nodes': {'rock': " + box("[10, 0, 10]") + ", 'far': " + box("[510, 0, 10]") + "}");
  partition("land");
  EXPECT_THAT(partition("land").files, IsEmpty());
  inScene("land", [&](Scene scene) {
    must(scene.edit(Edit::add("rock", parsed(box("[90, 0, 90]")))));
    must(scene.edit(Edit::add("brain", parsed(linkTo("rock")))));
    must(scene.save());
  });
  const Refactored again = partition("land");
  EXPECT_EQ(again.files.size(), 2);
  EXPECT_THAT(codesOf(again.warnings), ElementsAre("not-moved", "renamed"));
  expectFile("land.cells/0_0", "'nodes': {'rock': " + box("[-40, 0, -40]") +
                                   ", 'rock2': " + box("[40, 0, 40]", "'was': ['../rock']") + "}");
  EXPECT_THAT(keysOf("land"), ElementsAre("cell_0_0", "cell_5_0", "brain"));
  EXPECT_EQ(file("land")["nodes"]["brain"], parsed(linkTo("cell_0_0/rock2")));
  EXPECT_EQ(textOf(checked("land")), "");
}

TEST_F(Partition, FixFindsTheNodesThatAnOlderLayerNames) {
  write("land", "'nodes': {'rock': " + box("[10, 0, 10]", "'children': {'moss': " + box("[0, 1, 0]") + "}") +
                    ", 'far': " + box("[510, 0, 10]") + ", 'pole': " + box("[20, 0, 20]") + "}");
  partition("land");
  const auto night = [](const std::string& overrides, const std::string& target) {
    return "'params': {'x': 1}, 'root': {'prefab': 'land.scene.json', 'overrides': {" + overrides +
           ", 'pole': {'position': [{'$param': 'x'}, 0, 0]}, 'nothing': {'scale': 2}}}, 'nodes': {'owl': " +
           linkTo(target) + "}";
  };
  write("night",
        night("'rock': {'position': [11, 2, 10]}, 'moss': {'position': [0, 3, 0]}, 'far': {'parent': 'owl'}",
              "rock/moss"));
  EXPECT_THAT(checked("night")[0].message, testing::HasSubstr("`diorama check --fix` finds it"));
  EXPECT_THAT(codesOf(tidy(repairAddresses).warnings), testing::Contains("not-rewritten"));
  expectFile("night",
             night("'cell_0_0/rock': {'position': [-39, 2, -40]}, 'cell_0_0/moss': {'position': [0, 3, 0]}, "
                   "'cell_5_0/far': {'parent': 'owl', 'position': [510, 0, 10]}",
                   "cell_0_0/rock/moss"));
}

TEST_F(Partition, FixDoesNotChooseBetweenTwoNodesThatHadOneKey) {
  write("land", "'nodes': {'rock': " + box("[10, 0, 10]") + "}");
  partition("land");
  inScene("land", [&](Scene scene) {
    must(scene.edit(Edit::add("rock", parsed(box("[90, 0, 90]")))));
    must(scene.save());
  });
  partition("land");
  write("night", "'root': {'prefab': 'land.scene.json', 'overrides': {'rock': {'scale': 2}}}");
  const Refactored fixed = tidy(repairAddresses);
  EXPECT_THAT(fixed.files, IsEmpty());
  EXPECT_THAT(codesOf(fixed.warnings), ElementsAre("not-rewritten"));
}

TEST_F(Partition, NewBoundsInASharedPrefabFitAllItsUsers) {
  write("room", "'nodes': {'chair': " + box("[0, 0, 0]") + "}");
  write("house", "'nodes': {'room': {'prefab': 'room.scene.json', 'stream': {'distance': 5}}}");
  for (const auto& [name, x] : {std::pair("east", "4"), std::pair("west", "-4")}) {
    write(name,
          std::string(
              "'nodes': {'h': {'prefab': 'house.scene.json', 'overrides': {'room/chair': {'position': [") +
              x + ", 3, 0]}}}}");
  }
  inGame([&](Game& game) { must(updateCellBounds(game.workspace(), std::array{path("east")})); });
  EXPECT_EQ(file("house")["nodes"]["room"]["stream"]["bounds"],
            parsed("{'min': [-4.5, -0.5, -0.5], 'max': [4.5, 3.5, 0.5]}"));
}

TEST_F(Partition, BoundsReachAsFarAsALightWithARange) {
  write("land",
        "'nodes': {'lamp': {'light': {'kind': 'point', 'range': 20}, 'position': [50, 4, 50], 'scale': 3}, "
        "'glow': {'light': {'kind': 'point'}, 'position': [80, 0, 50]}}");
  partition("land");
  EXPECT_EQ(file("land")["nodes"]["cell_0_0"]["stream"]["bounds"],
            parsed("{'min': [-20, -16, -20], 'max': [30, 24, 20]}"));
}

TEST_F(Partition, TypeOfAPrefabStaysKnownWhileItsCellIsAway) {
  folder.write("glow.lua", "return { update = function(self) end }");
  write("gem", "'scripts': {'Glow': 'glow.lua'}, 'root': " + box("[0, 0, 0]", "'components': {'Glow': {}}"));
  write("land", "'nodes': {'gem': {'prefab': 'gem.scene.json'}, 'rules': {'components': {'Glow': {}}}}");
  EXPECT_THAT(codesOf(partition("land").warnings), ElementsAre("not-moved", "play-changed"));
  EXPECT_EQ(file("land")["scripts"], parsed("{'Glow': 'glow.lua'}"));
}

TEST_F(Partition, DryRunAndUndoLeaveEveryByte) {
  write("land", "'nodes': {'a': " + box("[1, 0, 1]") + ", 'b': " + box("[201, 0, 1]") + "}");
  const auto before = allFiles();
  inScene("land", [&](Scene scene) {
    EXPECT_THAT(must(partitionScene(scene, {}, {.dryRun = true})).diff(),
                HasSubstr("land.cells/2_0.scene.json"));
    EXPECT_EQ(allFiles(), before);
    must(partitionScene(scene, {}));
    EXPECT_TRUE(scene.world().streaming().reach("cell_2_0/b"));
    must(scene.workspace().undo());
    EXPECT_TRUE(scene.find("b"));
  });
  EXPECT_EQ(allFiles(), before);
}

TEST_F(Partition, RefusesAnOldSceneAndBadLengths) {
  write("old", "'nodes': {'a': " + box("[1, 0, 1]") + "}", 1);
  write("land", "'nodes': {'a': " + box("[1, 0, 1]") + "}");
  EXPECT_EQ(refusal("old", [](Scene scene) { return partitionScene(scene, {}); }).code, "needs-upgrade");
  EXPECT_EQ(refusal("land", [](Scene scene) { return partitionScene(scene, {.cellSize = 0}); }).code,
            "bad-value");
  EXPECT_EQ(refusal("land", [](Scene scene) { return partitionScene(scene, {.distance = -1}); }).code,
            "bad-value");
}

}  // namespace
}  // namespace diorama::test
