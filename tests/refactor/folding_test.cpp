// Overrides, keys and transforms that are folded into another file or moved under another parent.
#include <diorama/refactor.hpp>
#include <glm/gtc/quaternion.hpp>

#include "refactor/played_world.hpp"

namespace diorama::test {
namespace {

class Folding : public testing::Test {
 protected:
  Folding() { folder.write("diorama.project.json", "{}\n"); }

  void write(const std::string& name, const std::string& nodes) const {
    folder.write(name + ".scene.json", R"({"nodes": {)" + nodes + "}}\n");
  }
  Scene open(const std::string& nodes) {
    write("main", nodes);
    return editor.emplace(folder.path("main.scene.json"), Mode::Edit).scene;
  }
  Value nodesOf(const std::string& name) const { return json(folder.read(name + ".scene.json"))["nodes"]; }
  Value field(const std::string& address, const std::string& name) const {
    return editor->world.get(must(editor->world.require(address)), name);
  }
  std::vector<std::string> problemsOf(const std::string& name) const {
    std::vector<std::string> codes;
    for (const Diagnostic& problem :
         LuaGame(folder.path(name + ".scene.json"), Mode::Edit).game.diagnostics()) {
      if (problem.code != "unknown-component") codes.push_back(problem.code);
    }
    return codes;
  }

  /// The fan spins at 5, the room removes that, and the scene adds a Spin about X. Its data goes the same
  /// way.
  Scene openFanThatSpinsAgain() {
    write("fan", R"("blade": {"components": {"Spin": {"speed": 5}, "Note": {"deep": {"a": 1}}}})");
    write("room", R"("fan": {"prefab": "fan.scene.json",
                             "overrides": {"blade": {"components": {"Spin": null, "Note": {"deep": 0}}}}})");
    return open(R"("room": {"prefab": "room.scene.json", "overrides": {
      "fan/blade": {"components": {"Spin": {"axis": [1, 0, 0]}, "Note": {"deep": {"b": 2}}}}}})");
  }
  void expectFreshSpin(const std::string& blade) const {
    EXPECT_EQ(field(blade, "components.Spin"), json(R"({"axis": [1, 0, 0], "speed": 90})"));
    EXPECT_EQ(field(blade, "components.Note.deep.a"), Value());
    EXPECT_EQ(field(blade, "components.Note.deep.b"), 2);
    EXPECT_THAT(problemsOf("main"), testing::IsEmpty());
  }

  TempFolder folder;
  std::optional<LuaGame> editor;
};

TEST_F(Folding, TheFieldsOfARemovedComponentStayAwayAfterUnpack) {
  must(unpackInstance(openFanThatSpinsAgain(), "room"));
  expectFreshSpin("fan/blade");
}

TEST_F(Folding, TheFieldsOfARemovedComponentStayAwayInADuplicate) {
  const Scene scene = openFanThatSpinsAgain();
  must(scene.edit(Edit::duplicate("room/fan", "twin")));
  must(scene.save());
  expectFreshSpin("twin/blade");
}

TEST_F(Folding, TheFieldsOfARemovedComponentStayAwayAfterApply) {
  must(applyOverride(openFanThatSpinsAgain(), "room"));
  expectFreshSpin("room/fan/blade");
  EXPECT_EQ(nodesOf("main")["room"].find("overrides"), nullptr);
}

TEST_F(Folding, ApplyGetsPastARemovalThatAFileInBetweenHasUndone) {
  write("fan", R"("blade": {"components": {"Spin": {"speed": 5}}})");
  write("room",
        R"("fan": {"prefab": "fan.scene.json", "overrides": {"blade": {"components": {"Spin": null}}}})");
  write("house",
        R"("room": {"prefab": "room.scene.json", "overrides": {"fan/blade": {"components": {"Spin": {}}}}})");
  must(applyOverride(open(R"("h": {"prefab": "house.scene.json",
                                   "overrides": {"room/fan/blade": {"components": {"Spin": {"axis": [1, 0, 0]}}}}})"),
                     "h"));
  EXPECT_EQ(field("h/room/fan/blade", "components.Spin"), json(R"({"axis": [1, 0, 0], "speed": 90})"));
}

TEST_F(Folding, TwoOverridesThatExtractJoinsDoNotBringRemovedFieldsBack) {
  const Scene scene = open(R"("fan": {"children": {"blade": {"components": {"Spin": {"speed": 5}}}}})");
  write("outer", R"("m": {"prefab": "main.scene.json", "overrides": {
    "blade": {"components": {"Spin": null}}, "fan/blade": {"components": {"Spin": {}}}}})");
  must(extractPrefab(scene, "fan", folder.path("fan.scene.json")));
  EXPECT_EQ(nodesOf("outer")["m"]["overrides"],
            json(R"({"fan/blade": {"components": {"Spin": {"speed": 90}}}})"));
}

TEST_F(Folding, FixLeavesTwoOverridesThatWouldBringRemovedFieldsBack) {
  write("fan", R"("blade": {"was": ["vane"], "components": {"Spin": {"speed": 5}}})");
  const Scene scene = open(R"("f": {"prefab": "fan.scene.json", "overrides": {
    "blade": {"components": {"Spin": null}}, "vane": {"components": {"Spin": {}}}}})");
  const Refactored fixed = must(repairAddresses(editor->game.workspace(), std::array{scene.path()}));
  ASSERT_EQ(fixed.warnings.size(), 1);
  EXPECT_EQ(fixed.warnings[0].code, "not-rewritten");
  EXPECT_EQ(field("f/blade", "components.Spin.speed"), 90);
}

TEST_F(Folding, ABoxThatAnOverrideMakesAPlaneCanBeUnpacked) {
  write("slab", R"("top": {"mesh": {"kind": "box", "size": [4, 1, 6]}, "eulerAngles": [0, 90, 0]})");
  must(unpackInstance(open(R"("s": {"prefab": "slab.scene.json",
                                    "overrides": {"top": {"mesh": {"kind": "plane"}, "rotation": [1, 0, 0, 0]}}})"),
                      "s"));
  EXPECT_EQ(nodesOf("main")["s"]["children"]["top"],
            json(R"({"mesh": {"kind": "plane", "size": [4, 6]}, "rotation": [1, 0, 0, 0]})"));
}

TEST_F(Folding, AnOverrideOfASourceThatThePartLacksGivesWayToOneThatHasEffect) {
  write("lamp", R"("bulb": {"light": {"kind": "point"}})");
  write("room", R"("lamp": {"prefab": "lamp.scene.json", "overrides": {"bulb": {"mesh": {"size": 2}}}})");
  must(unpackInstance(
      open(R"("r": {"prefab": "room.scene.json", "overrides": {"lamp/bulb": {"light": {"range": 3}}}})"),
      "r"));
  EXPECT_EQ(field("lamp/bulb", "light.range"), 3);
}

TEST_F(Folding, ApplyClearsAFieldThatAFileInBetweenSetsByAFormerName) {
  write("tower", R"("gun": {})");
  write(
      "fort",
      R"("t": {"prefab": "tower.scene.json", "overrides": {"gun": {"components": {"Turret": {"reach": 3}}}}})");
  must(applyOverride(
      open(
          R"("f": {"prefab": "fort.scene.json", "overrides": {"t/gun": {"components": {"Turret": {"range": 1}}}}})"),
      "f"));
  EXPECT_EQ(field("f/t/gun", "components.Turret.range"), 1);
}

TEST_F(Folding, ADanglingReferenceInADuplicatedPartDoesNotFindTheCopy) {
  write("tower", R"("gun": {})");
  const Scene scene = open(
      R"("t": {"prefab": "tower.scene.json", "overrides": {"gun": {"components": {"Turret": {"target": {"$ref": "gun"}}}}}})");
  must(scene.edit(Edit::duplicate("t/gun", "twin")));
  EXPECT_EQ(editor->world.get<Turret>(scene.find("twin"))->target, NodeId{});
}

TEST_F(Folding, AnAddressOutlivesAHelpingKeyThatApplyRemovesOrMoves) {
  write("lamp", R"("pole": {}, "bulb": {}, "nest": {})");
  const Scene scene = open(R"("bird": {}, "l": {"prefab": "lamp.scene.json",
    "overrides": {"pole": {"removed": true}, "bulb": {"children": {"nest": {}}}}},
    "guard": {"components": {"Turret": {"target": {"$ref": "l/pole/bulb"}, "barrel": {"$ref": "l/nest/bird"}}}})");
  must(applyOverride(scene, "l"));
  EXPECT_EQ(nodesOf("main")["guard"]["components"]["Turret"],
            json(R"({"target": {"$ref": "l/bulb"}, "barrel": {"$ref": "bird"}})"));
}

TEST_F(Folding, ADefinitionShowsOnlyTheOverridesThatTakeEffect) {
  write("knob", "");
  write("door", R"("knob": {"prefab": "knob.scene.json"})");
  open(
      R"("d": {"prefab": "door.scene.json", "overrides": {"knob": {"was": ["x"], "light": {"range": 1}, "scale": 2}}})");
  EXPECT_EQ(editor->world.definition(editor->world.find("d/knob")),
            json(R"({"prefab": "knob.scene.json", "scale": 2})"));
}

TEST_F(Folding, UnpackAndApplyWarnOfARemovedPartThatAnOuterSceneBringsBack) {
  write("lamp", R"("pole": {}, "bulb": {})");
  const Scene scene = open(R"("l": {"prefab": "lamp.scene.json", "overrides": {"bulb": {"removed": true}}})");
  write("outer", R"("m": {"prefab": "main.scene.json", "overrides": {"l/bulb": {"removed": false}}})");
  for (const Refactored& plan : {must(unpackInstance(scene, "l", {.dryRun = true})),
                                 must(applyOverride(scene, "l", "", {.dryRun = true}))}) {
    ASSERT_EQ(plan.warnings.size(), 1);
    EXPECT_EQ(plan.warnings[0].where.file, folder.path("outer.scene.json"));
    EXPECT_THAT(plan.warnings[0].message, testing::HasSubstr(R"(brings back "m/l/bulb")"));
  }
}

TEST_F(Folding, UnpackGivesOutNoKeyThatADanglingAddressWouldReach) {
  write(
      "lamp",
      R"("bulb": {"components": {"Turret": {"target": {"$ref": "bulb4"}, "barrel": {"$ref": "bulb/crate"}}}})");
  const Scene scene = open(R"("bulb": {}, "crate": {"was": ["bulb5"]}, "l": {"prefab": "lamp.scene.json"},
    "guard": {"components": {"Turret": {"target": {"$ref": "l/bulb3"}, "barrel": {"$ref": "l/crate"}}}})");
  write(
      "outer",
      R"("m": {"prefab": "main.scene.json", "overrides": {"bulb2": {"scale": 2}, "l/crate": {"scale": 2}}})");
  const std::vector<std::string> dangling = problemsOf("outer");
  ASSERT_EQ(dangling.size(), 6);
  must(unpackInstance(scene, "l"));
  EXPECT_EQ(nodesOf("main")["l"]["children"].members()[0].first, "bulb6");
  EXPECT_THAT(problemsOf("outer"), testing::UnorderedElementsAreArray(dangling));
}

TEST_F(Folding, AnotherBranchsAddressOfARenumberedPartBringsAWarningThatCanBeFixed) {
  write("lamp", R"("bulb": {"was": ["globe", "light"]})");
  must(unpackInstance(open(R"("bulb": {}, "light": {}, "l": {"prefab": "lamp.scene.json"})"), "l"));
  EXPECT_EQ(nodesOf("main")["l"]["children"]["bulb2"]["was"], json(R"(["globe", "l/light", "l/bulb"])"));
  write("theirs", R"("m": {"prefab": "main.scene.json", "overrides": {"l/bulb": {"scale": 2}}})");
  EXPECT_THAT(problemsOf("theirs"), testing::ElementsAre("former-address"));
  must(repairAddresses(editor->game.workspace(), std::array{folder.path("theirs.scene.json")}));
  EXPECT_EQ(nodesOf("theirs")["m"]["overrides"], json(R"({"bulb2": {"scale": 2}})"));
}

TEST_F(Folding, AnotherBranchsAddressOfAnExtractedNodeKeepsItsMeaningOrDangles) {
  const Scene scene =
      open(R"("crate": {"mesh": {"kind": "box"}, "children": {"lid": {}}}, "cover": {"was": ["lid"]},
                              "guard": {"components": {"Turret": {"target": {"$ref": "crate/source"}}}})");
  must(extractPrefab(scene, "crate", folder.path("crate.scene.json")));
  EXPECT_EQ(editor->world.address(scene.find("crate/lid")), "crate/lid");
  EXPECT_FALSE(scene.find("lid"));
  EXPECT_FALSE(scene.find("crate/source"));
  EXPECT_EQ(editor->world.source(scene.find("crate/source2")), Source::Mesh);
}

TEST_F(Folding, ExtractWarnsWhenAChildTakesTheAddressOfAPart) {
  write("lamp", R"("bulb": {})");
  const Scene scene = open(R"("l": {"prefab": "lamp.scene.json", "children": {"bulb": {}}})");
  const Refactored done = must(extractPrefab(scene, "l", folder.path("made.scene.json")));
  ASSERT_EQ(done.warnings.size(), 1);
  EXPECT_THAT(done.warnings[0].message, testing::HasSubstr(R"(becomes "l/source/bulb")"));
}

TEST_F(Folding, KeepingTheWorldTransformKeepsTheSignsAndZerosOfAScale) {
  const Scene scene = open(R"("turned": {"eulerAngles": [0, 90, 0], "children": {
    "upsideDown": {"scale": [1, -2, 1]}, "twice": {"scale": [-1, -1, 1]}, "flat": {"scale": [-1, 0, 1]}, "gone": {"scale": 0}}})");
  const Value before = nodesOf("main")["turned"]["children"];
  World& world = editor->world;
  for (const auto& [key, node] : before.members()) {
    const Value expected = Value::Object{{"scale", node["scale"]}, {"eulerAngles", Vec3(0, 90, 0)}};
    const CollectOptions alone{.roots = std::vector{scene.find(key)}, .keepWorld = true};
    EXPECT_EQ(json(must(scene.collect(scene.path(), alone)))["nodes"][key], expected) << key;
    must(scene.edit(Edit::move(key, "", {}, true)));
    EXPECT_EQ(world.definition(scene.find(key)), expected) << key;
    const Vec3 scale = world.transform(scene.find(key)).scale;
    must(world.reparent(scene.find(key), scene.find("turned"), true));
    EXPECT_TRUE(near(world.transform(scene.find(key)).scale, scale)) << key;
    EXPECT_TRUE(near(world.transform(scene.find(key)).rotation * Vec3(1, 2, 3), {1, 2, 3})) << key;
  }
}

TEST_F(Folding, ANodeThatLeavesAMirroredParentSpinsTheSameWay) {
  const Scene scene = open(
      R"("mirror": {"scale": [-1, 1, 1], "children": {"still": {}, "fan": {"components": {"Spin": {"speed": 180}}}}})");
  for (const char* key : {"still", "fan"}) must(scene.edit(Edit::move(key, "", {}, true)));
  EXPECT_EQ(field("still", "scale"), Value(Vec3(-1, 1, 1)));
  editor->play();
  // A quarter turn about Y takes Z to X, and the mirror takes that to -X.
  EXPECT_TRUE(near(editor->world.worldMatrix(scene.find("fan")).axis(2), {-1, 0, 0}));
}

}  // namespace
}  // namespace diorama::test
