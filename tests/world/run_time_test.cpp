#include "world/fixture.hpp"
#include "world/generate.hpp"

namespace diorama::test {
namespace {

class RunTime : public WorldTest {
 protected:
  void SetUp() override { lampPrefab(); }

  /// The record since the last call, as "ADDRESS KINDS".
  std::vector<std::string> changes() {
    world.update();
    std::vector<std::string> list;
    for (const Change& change : world.changes(cursor).list) {
      list.push_back(world.address(change.node) + " " + std::to_string(change.kinds));
    }
    return list;
  }

  ChangeCursor cursor;
};

TEST_F(RunTime, MatrixIsCurrentBeforeAndAfterUpdate) {
  open(
      R"("g": {"children": {"a": {"prefab": "lamp", "overrides": {"bulb": {"children": {"moth": {"position": [0, 0, 1]}}}}}}})");
  world.setPosition(at("g"), {10, 0, 0});
  world.setRotation(at("a/pole"), fromEuler({0, 90, 0}));
  const Affine before = world.worldMatrix(at("moth"));
  EXPECT_TRUE(near(before.position(), {11, 1.5F, -1}));
  world.update();
  EXPECT_EQ(world.worldMatrix(at("moth")), before);
}

TEST_F(RunTime, WorldMatrixKeepsShear) {
  open(R"("a": {"scale": [2, 1, 1], "children": {"b": {"eulerAngles": [0, 0, 45]}}})");
  EXPECT_TRUE(near(world.worldMatrix(at("b")).axis(0), {1.41421F, 0.70711F, 0}));
  EXPECT_TRUE(near(world.worldMatrix(at("b")).axis(1), {-1.41421F, 0.70711F, 0}));
}

TEST_F(RunTime, WritingOneInstancesPartLeavesTheOthers) {
  open(R"("a": {"prefab": "lamp"}, "b": {"prefab": "lamp"})");
  world.setPosition(at("a/arm"), {3, 0, 0});
  must(world.set(at("a/bulb"), "material.color", "#00f"));
  world.setVisible(at("a/arm"), false);
  EXPECT_TRUE(near(positionOf("a/bulb"), {3, 1.5F, 0}));
  EXPECT_TRUE(near(positionOf("b/bulb"), {1, 1.5F, 0}));
  EXPECT_EQ(field("a/bulb", "material"), R"({"color": "#00f", "roughness": 0.5})");
  EXPECT_EQ(materialOf("b/bulb").color, Vec4(1, 1, 0, 1));
  EXPECT_FALSE(world.visible(at("a/bulb")));
  EXPECT_TRUE(world.visible(at("b/bulb")));
}

TEST_F(RunTime, BadWriteIsRefusedAndChangesNothing) {
  open(R"("a": {"mesh": {"kind": "box"}})");
  EXPECT_EQ(codeOf(world.set(at("a"), "position", "up")), "bad-value");
  EXPECT_EQ(codeOf(world.set(at("a"), "light.range", 2)), "bad-value");
  EXPECT_EQ(codeOf(world.set(at("a"), "prefab", "lamp")), "unknown-field");
  world.setPosition(at("a"), Vec3(std::nanf("")));
  EXPECT_EQ(world.definition(at("a")).text(), R"({"mesh": {"kind": "box"}})");
}

TEST_F(RunTime, StaleIdNeverReachesAnotherNode) {
  open("");
  const NodeId first = must(world.spawnPrefab("lamp"));
  const NodeId part = at("instance-1/arm");
  world.remove(first);
  const NodeId second = must(world.spawnPrefab("lamp", {.position = {4, 0, 0}}));
  ASSERT_EQ(second.slot, first.slot);
  EXPECT_FALSE(world.alive(first));
  EXPECT_FALSE(world.alive(part));
  world.setPosition(first, {9, 9, 9});
  EXPECT_TRUE(near(positionOf("instance-2/arm"), {5, 2, 0}));
}

TEST_F(RunTime, SpawnedDefinitionsGetUniqueKeysAndTheirOwnReferences) {
  open(R"("entity-1": {}, "home": {})");
  const Value car = json(
      R"({"components": {"Car": {"w": {"$ref": "wheel"}, "h": {"$ref": "home"}}}, "children": {"wheel": {}}})");
  must(world.spawn(car));
  must(world.spawn(car, at("home"), "second"));
  EXPECT_THAT(all(), ElementsAre("entity-1", "home", "second", "wheel-3", "entity-2", "wheel"));
  EXPECT_EQ(field("second", "components"), R"({"Car": {"w": {"$ref": "wheel-3"}, "h": {"$ref": "home"}}})");
  EXPECT_EQ(codeOf(world.spawn(car, {}, "home")), "duplicate-key");
  EXPECT_EQ(codeOf(world.spawn(json(R"({"prefab": "gone"})"))), "missing-file");
  EXPECT_EQ(codeOf(world.spawn(json(R"({"position": 1})"))), "bad-value");
}

TEST_F(RunTime, RemovingAPartTakesAllBelowIt) {
  open(R"("a": {"prefab": "lamp"})");
  const NodeId moth = must(world.spawn(Value::Object{}, at("a/bulb")));
  world.remove(at("a/arm"));
  EXPECT_THAT(all(), ElementsAre("a", "a/pole"));
  EXPECT_FALSE(world.alive(moth));
}

TEST_F(RunTime, ReparentKeepsTheWorldTransformOnRequestAndRefusesLoops) {
  open(
      R"("a": {"prefab": "lamp", "scale": 2, "visible": false}, "b": {"position": [4, 0, 0], "children": {"c": {}}})");
  must(world.reparent(at("b"), at("a/arm"), true));
  EXPECT_TRUE(near(positionOf("c"), {4, 0, 0}));
  EXPECT_TRUE(near(world.transform(at("b")).position, {1, -2, 0}));
  EXPECT_FALSE(world.visible(at("c")));
  EXPECT_EQ(codeOf(world.reparent(at("a"), at("c"))), "bad-value");
  EXPECT_EQ(codeOf(world.reparent(at("a/arm"), at("c"))), "bad-value");
  must(world.reparent(at("b"), {}));
  EXPECT_TRUE(near(positionOf("c"), {1, -2, 0}));
  EXPECT_TRUE(world.visible(at("c")));
}

TEST_F(RunTime, RecordListsWhatMovedAndNothingOnAStillFrame) {
  open(R"("a": {"prefab": "lamp", "children": {"c": {}}}, "b": {"prefab": "lamp"})");
  EXPECT_TRUE(world.changes(cursor).everything);
  EXPECT_THAT(changes(), IsEmpty());
  world.setPosition(at("a"), {1, 0, 0});
  world.setPosition(at("a"), {2, 0, 0});
  world.setPosition(at("b/arm"), {2, 0, 0});
  EXPECT_THAT(changes(), ElementsAre("b/arm 4", "a 4", "c 4"));
  EXPECT_THAT(changes(), IsEmpty());
}

TEST_F(RunTime, ReaderThatFallsFarBehindIsToldToLookAtEverything) {
  open(R"("a": {})");
  world.changes(cursor);
  const NodeId node = at("a");
  for (int frame = 0; frame < 20000; ++frame) {
    world.setPosition(node, Vec3(frame));
    world.update();
  }
  EXPECT_LT(world.state().log.size(), 15000);
  EXPECT_TRUE(world.changes(cursor).everything);
}

TEST_F(RunTime, QueriesListNodesInDefinitionOrder) {
  prefab("p", R"("x": {"tags": ["t"]}, "y": {})");
  open(
      R"("a": {"prefab": "p", "overrides": {"y": {"tags": ["t"]}}}, "b": {"tags": ["u", "t"]}, "c": {"prefab": "p"})");
  EXPECT_THAT(addresses(world.withTag("t")), ElementsAre("a/x", "a/y", "b", "c/x"));
  must(world.set(at("a/x"), "tags", Value::Array{}));
  world.remove(at("b"));
  EXPECT_THAT(addresses(world.withTag("t")), ElementsAre("a/y", "c/x"));
}

TEST_F(RunTime, ScenesHaveTheirOwnAddressesAndComeAndGo) {
  const SceneId first = open(R"("a": {"prefab": "lamp"})");
  const SceneId second =
      must(world.load("other", R"({"nodes": {"a": {"prefab": "lamp", "position": [7, 0, 0]}}})"));
  const NodeId arm = world.find("a/arm", second);
  EXPECT_NE(arm, world.find("a/arm", first));
  EXPECT_EQ(codeOf(world.reparent(world.find("a", first), arm)), "bad-value");
  world.unload(first);
  EXPECT_EQ(world.find("a/arm"), arm);
  EXPECT_TRUE(near(positionOf("a/arm"), {8, 2, 0}));
  EXPECT_EQ(world.stats().nodes, 4);
}

TEST_F(RunTime, GeneratedNodesComeLastAndReplaceTheirOwnOutput) {
  open(R"("host": {"children": {"c": {}}})");
  const auto generate = [&](const char* type, const char* list) {
    return setGenerated(world.state(), at("host"), type, json(list), "main");
  };
  must(generate("Z", R"([{"lines": {"points": [[0, 0, 0], [1, 0, 0]]}}])"));
  must(generate("Fence", R"([{"name": "old"}])"));
  must(generate("Fence", R"([{"name": "p", "children": [{"name": "l", "prefab": "lamp"}]}, {"name": "p"}])"));
  EXPECT_EQ(codeOf(generate("Fence", R"([{"scale": "big"}])")), "bad-value");
  must(world.spawn(Value::Object{}, at("host"), "s"));
  const std::string fence = "host/__generated/Fence/";
  EXPECT_THAT(all(), ElementsAre("host", "c", "s", fence + "p[0]", fence + "p[0]/l", fence + "p[0]/l/pole",
                                 fence + "p[0]/l/arm", fence + "p[0]/l/bulb", fence + "p[1]",
                                 "host/__generated/Z/[0]"));
  for (const std::string& address : all()) EXPECT_EQ(world.address(at(address)), address);
  EXPECT_FALSE(world.find("host/__generated/Fence"));
}

TEST_F(RunTime, PrefabChangeKeepsIdsOverridesAndWrites) {
  open(R"("a": {"prefab": "lamp", "overrides": {"arm": {"position": [2, 0, 0]}}})");
  const NodeId bulb = at("a/bulb");
  world.setScale(bulb, Vec3(3));
  rewrite("lamp",
          R"("base": {}, "pole": {"position": [0, 5, 0], "children": {"arm": {"children": {"bulb": {}}}}})");
  EXPECT_EQ(at("a/bulb"), bulb);
  EXPECT_TRUE(near(positionOf("a/bulb"), {2, 5, 0}));
  EXPECT_EQ(world.transform(bulb).scale, Vec3(3));
}

TEST_F(RunTime, PartIdsOfAReplacedPrefabStayStale) {
  prefab("other", R"("x": {}, "y": {})");
  open(R"("a": {"prefab": "lamp"})");
  const NodeId pole = at("a/pole");
  rewrite("main", R"("a": {"prefab": "other"})");
  EXPECT_FALSE(world.alive(pole));
  EXPECT_THAT(all(), ElementsAre("a", "a/x", "a/y"));
}

TEST_F(RunTime, FileWinsWhenItsHierarchyAndAReparentingMakeALoop) {
  open(R"("a": {}, "b": {})");
  must(world.reparent(at("b"), at("a")));
  rewrite("main", R"("b": {"children": {"a": {}}})");
  EXPECT_THAT(all(), ElementsAre("b", "a"));
}

TEST_F(RunTime, RevertUndoesEveryRunTimeChange) {
  open(R"("a": {"prefab": "lamp"}, "b": {"children": {"c": {}}}, "d": {})");
  const auto before = all();
  const NodeId kept = at("d");
  must(world.reparent(kept, must(world.spawnPrefab("lamp"))));
  world.setPosition(at("a/pole"), {9, 9, 9});
  world.remove(at("a/arm"));
  world.remove(at("b"));
  revertScene(world.state(), {});
  EXPECT_EQ(all(), before);
  EXPECT_EQ(at("d"), kept);
  EXPECT_TRUE(near(positionOf("a/bulb"), {1, 1.5F, 0}));
  EXPECT_THAT(writtenSlots(world.state(), {}), IsEmpty());
}

TEST_F(RunTime, WritesListOnlyWhatDiffers) {
  open(R"("a": {"prefab": "lamp"})");
  world.setPosition(at("a/pole"), {0, 2, 0});
  world.setPosition(at("a/arm"), {0, 3, 0});
  must(world.set(at("a/bulb"), "material", json(R"({"color": "#ff0", "opacity": 0.5})")));
  const std::vector<NodeWrites> writes = writesOf(world.state(), at("a").slot);
  ASSERT_EQ(writes.size(), 2);
  EXPECT_EQ(writes[0].fields.text(), R"({"position": [0, 3, 0]})");
  EXPECT_EQ(writes[1].fields.text(), R"({"material": {"opacity": 0.5}})");
}

}  // namespace
}  // namespace diorama::test
