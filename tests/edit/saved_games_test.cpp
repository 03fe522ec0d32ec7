// What code does to a world while arguments change, and what a save keeps of it.
#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class SavedGames : public StreetTest {
 protected:
  SavedGames() {
    folder.write("island.scene.json", R"({"diorama": 2, "params": {"size": 0.1},
      "root": {"components": {"Turret": {"target": {"$ref": "coin"}}}},
      "nodes": {
        "ground": {"children": {"coin": {}, "palm": {"components": {"Turret": {"range": {"$param": "size"}}}}}},
        "dock": {}},
      "variants": {"season": {
        "summer": {"dock": {"children": {"boat": {}}}},
        "winter": {"palm": {"components": {"Turret": {"range": 50}}}},
        "rich": {"coin": {"parent": "dock"}}}}})");
    openInstead("level.scene.json", R"({"diorama": 2,
      "nodes": {"player": {}, "a": {"prefab": "island.scene.json"},
        "rock": {"components": {"Turret": {"target": {"$ref": "a/coin"},
                                           "allies": [{"$ref": "player"}, {"$ref": "a"}]}}}},
      "variants": {"time": {"day": {"rock": {"children": {"nest": {"children": {"egg": {}}}}}},
                            "night": {"__root": {"scale": 2}}}}})");
  }

  NodeId at(const std::string& address) { return must(world.require(address)); }
  void choose(const char* season) { must(world.setArguments(at("a"), Value::Object{{"season", season}})); }
  void setTime(const char* time) { must(world.setSceneArguments(Value::Object{{"time", time}})); }
  float range() { return world.get(at("a/palm"), "components.Turret.range").asFloat(); }
  std::vector<std::string> problems() const {
    std::vector<std::string> lines;
    for (const Diagnostic& diagnostic : world.diagnostics()) lines.push_back(diagnostic.text());
    return lines;
  }
  /// Saves a new layer, and goes on in that.
  void saveAndLoad() {
    const std::string path = folder.path("save" + std::to_string(++saves_) + ".scene.json");
    must(scene.saveLayer(path));
    workspace.close(scene);
    scene = must(workspace.open(path));
    EXPECT_THAT(problems(), IsEmpty()) << scene.text();
  }

 private:
  int saves_ = 0;
};

TEST_F(SavedGames, ASpawnedKeyNeverHidesAPart) {
  const NodeId part = at("a/coin");
  const NodeId spawned = must(world.spawn(Value::Object{}, at("a"), "coin"));
  must(world.spawn(Value::Object{}, {}, "crab"));
  EXPECT_EQ(at("a/coin"), part);
  EXPECT_EQ(at("coin"), spawned);
  EXPECT_FALSE(world.find("a/crab"));
  must(world.reparent(at("crab"), at("a/dock")));
  EXPECT_EQ(at("a/crab"), at("crab"));
  world.remove(part);
  EXPECT_FALSE(world.find("a/coin"));
  must(world.spawn(json(R"({"prefab": "island.scene.json"})"), {}, "b"));
  world.remove(at("b/coin"));
  EXPECT_FALSE(world.find("b/coin"));
}

TEST_F(SavedGames, ArgumentsLeaveAFieldThatCodeWrote) {
  must(world.set(at("a/palm"), "components.Turret.shots", 1));
  must(world.setArguments(at("a"), Value::Object{{"size", 4}}));
  EXPECT_EQ(range(), 4);
  must(world.set(at("a/palm"), "components.Turret.range", 9));
  must(world.setArguments(at("a"), Value::Object{{"size", 5}}));
  EXPECT_EQ(range(), 9);
  choose("winter");
  EXPECT_EQ(range(), 9);
  saveAndLoad();
  EXPECT_EQ(range(), 9);
}

TEST_F(SavedGames, WhatCodeRemovedStaysAwayWhenItsChoiceReturns) {
  world.remove(at("a/boat"));
  choose("winter");
  choose("summer");
  EXPECT_FALSE(world.find("a/boat"));
  choose("winter");
  scene.dropRunTimeChanges();
  EXPECT_TRUE(world.find("a/boat"));
}

TEST_F(SavedGames, ALayerKeepsTheRemovalOfWhatAnotherChoiceHas) {
  world.remove(at("a/boat"));
  world.remove(at("nest"));
  choose("winter");
  setTime("night");
  saveAndLoad();
  choose("summer");
  setTime("day");
  EXPECT_FALSE(world.find("a/boat"));
  EXPECT_FALSE(world.find("nest"));
}

TEST_F(SavedGames, ASaveInPlaceKeepsTheRemovalOfWhatAnotherChoiceHas) {
  world.remove(at("a/boat"));
  choose("winter");
  must(scene.save());
  EXPECT_EQ(written("a")["overrides"], json(R"({"boat": {"removed": true}})"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(SavedGames, ANodeThatLeftAPartOutlivesItThroughAnyNumberOfSaves) {
  must(world.spawn(json(R"({"children": {"blade": {}}})"), at("a/boat"), "oar"));
  saveAndLoad();
  must(world.reparent(at("oar"), at("player")));
  choose("winter");
  saveAndLoad();
  EXPECT_EQ(world.parent(at("oar")), at("player"));
  world.setPosition(at("oar"), {1, 2, 3});
  must(world.set(at("rock"), "components.Turret.barrel", at("oar")));
  must(world.spawn(Value::Object{}, at("blade"), "weed"));
  saveAndLoad();
  EXPECT_EQ(where("weed"), Vec3(1, 2, 3));
  EXPECT_EQ(world.get(at("rock"), "components.Turret.barrel"), Value(at("oar")));
  world.remove(at("oar"));
  saveAndLoad();
  EXPECT_FALSE(world.find("oar"));
}

TEST_F(SavedGames, ANodeGoesWithItsChoiceWhereverCodePutIt) {
  must(world.reparent(at("egg"), at("player")));
  setTime("night");
  EXPECT_FALSE(world.find("egg"));
  saveAndLoad();
  setTime("day");
  EXPECT_EQ(world.parent(at("egg")), at("nest"));
}

TEST_F(SavedGames, ARootThatOnlyAChoiceGivesKeepsItsChildren) {
  openInstead("dusk.scene.json", R"({"diorama": 2, "nodes": {"hill": {"children": {"tree": {}}}},
    "variants": {"time": {"dusk": {"__root": {"scale": 2}}}}})");
  must(world.spawn(Value::Object{}, {}, "bat"));
  must(world.reparent(at("tree"), {}));
  must(world.set(at("bat"), "components.Turret.target", at("__root")));
  must(scene.save());
  EXPECT_EQ(written("bat"), json(R"({"components": {"Turret": {"target": {"$ref": "__root"}}}})"));
  EXPECT_EQ(reopened(folder.path("dusk.scene.json")), describeWorld(world));
}

TEST_F(SavedGames, ASetThatSwapsTheBaseKeepsItsOwnDefault) {
  openInstead("place.scene.json", R"({"diorama": 2, "root": {"prefab": "level.scene.json"}, "nodes": {},
    "variants": {"season": {"winter": {"__root": {"prefab": "island.scene.json"}}, "summer": {}}}})");
  EXPECT_EQ(world.sceneArguments()["season"], Value("winter"));
  saveAndLoad();
  EXPECT_TRUE(world.find("palm"));
  EXPECT_FALSE(world.find("boat"));
}

TEST_F(SavedGames, ALayerClearsTheReferencesToWhatCodeRemoved) {
  world.remove(at("a/coin"));
  world.remove(at("player"));
  saveAndLoad();
  const Value overrides = json(scene.text())["root"]["overrides"];
  EXPECT_EQ(overrides["a"], json(R"({"components": {"Turret": {"target": null}}})"));
  EXPECT_EQ(overrides["rock"]["components"]["Turret"],
            json(R"({"target": null, "allies": [null, {"$ref": "a"}]})"));
}

TEST_F(SavedGames, AMoveThatAChoiceUndoesIsReported) {
  must(world.reparent(at("a/dock"), at("a/coin")));
  choose("rich");
  EXPECT_EQ(world.parent(at("a/dock")), at("a"));
  EXPECT_THAT(problems(), ElementsAre(HasSubstr(R"(warning[run-time-changes]: code moved "a/dock")")));
  must(world.reparent(at("a/dock"), at("player")));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(SavedGames, DroppingRunTimeChangesReachesAPartUnderANodeOfTheBase) {
  openInstead(
      "more.scene.json",
      R"({"diorama": 2, "root": {"prefab": "level.scene.json"}, "nodes": {"b": {"prefab": "island.scene.json"}}})");
  must(world.reparent(at("b/dock"), at("player")));
  world.setPosition(at("b/dock"), {1, 2, 3});
  world.setVisible(at("player"), false);
  scene.dropRunTimeChanges();
  EXPECT_EQ(describeWorld(world), reopened(folder.path("more.scene.json")));
}

TEST_F(SavedGames, CollectingLeavesTheDefinitionOfANodeThatGainedAComponent) {
  openInstead(
      "plain.scene.json",
      R"({"diorama": 2, "nodes": {"b": {"prefab": "lamp.scene.json", "components": {"Gone": null}}}})");
  must(world.set(at("b"), "components.Turret.range", 3));
  EXPECT_EQ(world.definition(at("b"))["components"], json(R"({"Turret": {"range": 3}})"));
  const std::string before = describeWorld(world);
  must(scene.collect(folder.path("plain.scene.json")));
  EXPECT_EQ(describeWorld(world), before);
}

TEST_F(SavedGames, AnOverrideThatMadeALoopHoldsWhileCodeKeepsThatOpen) {
  openInstead("loop.scene.json",
              R"({"diorama": 2, "nodes": {"a": {"prefab": "island.scene.json", "overrides": {
    "dock": {"parent": "crab", "children": {"crab": {}}}}}}})");
  must(world.reparent(at("crab"), {}));
  EXPECT_EQ(world.parent(at("a/dock")), at("crab"));
  scene.dropRunTimeChanges();
  EXPECT_EQ(describeWorld(world), reopened(folder.path("loop.scene.json")));
  world.remove(at("a/dock"));
  scene.dropRunTimeChanges();
  EXPECT_EQ(describeWorld(world), reopened(folder.path("loop.scene.json")));
}

TEST_F(SavedGames, APartThatIsMovedBackHasItsOldPlace) {
  must(world.reparent(at("a/coin"), at("a/dock")));
  must(world.reparent(at("a/coin"), at("a/ground")));
  EXPECT_THAT(world.children(at("a/ground")), ElementsAre(at("a/coin"), at("a/palm")));
}

}  // namespace
}  // namespace diorama::test
