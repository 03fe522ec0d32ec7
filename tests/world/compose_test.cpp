#include <fmt/core.h>

#include "world/fixture.hpp"

namespace diorama::test {
namespace {

using Compose = WorldTest;

TEST_F(Compose, PartsComeBeforeChildrenAndHaveCanonicalAddresses) {
  lampPrefab();
  open(R"("a": {"prefab": "lamp", "position": [10, 0, 0], "children": {"sign": {}}}, "b": {})");
  EXPECT_THAT(all(), ElementsAre("a", "a/pole", "a/arm", "a/bulb", "sign", "b"));
  EXPECT_TRUE(near(positionOf("a/bulb"), {11, 1.5F, 0}));
  EXPECT_EQ(world.parent(at("a/pole")), at("a"));
  EXPECT_FALSE(world.parent(at("a")));
  EXPECT_EQ(world.stats().nodes, 6);
  EXPECT_EQ(world.stats().meshes, 2);
}

TEST_F(Compose, LeadingSegmentsOnlyNeedToBeKeys) {
  lampPrefab();
  open(
      R"("g": {}, "a": {"prefab": "lamp", "overrides": {"arm": {"children": {"flag": {}}}}, "children": {"sign": {}}})");
  for (const char* address : {"a/pole/arm", "g/a/arm", "a/bulb/arm"}) EXPECT_EQ(at(address), at("a/arm"));
  EXPECT_EQ(at("a/sign"), at("sign"));
  EXPECT_EQ(at("a/flag"), at("flag"));
  EXPECT_EQ(at("a/pole/arm/flag"), at("flag"));
  for (const char* address : {"a/g", "nothing/a", "a/nothing/flag", "a/", "/a", "", "a//arm"}) {
    EXPECT_FALSE(world.find(address)) << address;
  }
  EXPECT_THAT(world.require("a/arms").error().text(),
              HasSubstr(R"(lamp has no node "arms"; did you mean "arm"?)"));
}

TEST_F(Compose, FormerKeyIsFoundUnlessAKeyMatches) {
  prefab("p", R"("new": {"was": ["old", "other", "mine"]}, "other": {})");
  open(R"("a": {"prefab": "p", "overrides": {"old": {"position": [1, 2, 3]}}, "children": {"mine": {}}})");
  EXPECT_TRUE(near(positionOf("a/new"), {1, 2, 3}));
  EXPECT_EQ(world.address(at("a/other")), "a/other");
  EXPECT_EQ(world.address(at("a/mine")), "mine");
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Compose, RecolouringADeepPartChangesThatPartAlone) {
  prefab("knob", R"("ball": {"mesh": {"kind": "sphere"}, "material": {"color": "#fff"}})");
  prefab("door", R"("knob": {"prefab": "knob"})");
  prefab("house", R"("front": {"prefab": "door"}, "back": {"prefab": "door"})");
  open(R"("one": {"prefab": "house", "overrides": {"front/knob/ball": {"material": {"color": "#f00"}}}},
          "two": {"prefab": "house"})");
  EXPECT_EQ(materialOf("one/front/knob/ball").color, Vec4(1, 0, 0, 1));
  EXPECT_EQ(materialOf("one/back/knob/ball").color, Vec4(1));
  EXPECT_EQ(materialOf("two/front/knob/ball").color, Vec4(1));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Compose, OutermostAndLaterOverridesWinKeyByKey) {
  lampPrefab();
  prefab("block",
         R"("lamp": {"prefab": "lamp", "overrides": {"bulb": {"material": {"color": "#00f", "opacity": 0.50},
                     "rotation": [0, 1, 0, 0]}}})");
  open(R"("b": {"prefab": "block", "overrides": {
    "lamp/bulb": {"material": {"color": "#f00"}, "eulerAngles": [0, 90, 0]},
    "lamp/pole/bulb": {"material": {"color": "#0f0"}}}})");
  EXPECT_EQ(field("b/lamp/bulb", "material"), R"({"color": "#0f0", "roughness": 0.5, "opacity": 0.50})");
  EXPECT_EQ(field("b/lamp/bulb", "rotation"), "null");
  EXPECT_TRUE(near(world.worldMatrix(at("b/lamp/bulb")).axis(0), {0, 0, -1}));
  std::vector<std::string> places;
  for (const Assignment& s : world.why(at("b/lamp/bulb"), "material.color")) {
    places.push_back(fmt::format("{}:{} {}", s.where.file, s.where.line, s.value.asString()));
  }
  EXPECT_THAT(places, ElementsAre("main:3 #0f0", "main:2 #f00", "block:1 #00f", "lamp:3 #ff0"));
}

TEST_F(Compose, OverridesMayNestInsideAnOverride) {
  lampPrefab();
  prefab("block", R"("lamp": {"prefab": "lamp"})");
  open(R"("b": {"prefab": "block", "overrides": {"lamp": {"overrides": {"arm": {"position": [5, 0, 0]}}}}})");
  EXPECT_TRUE(near(positionOf("b/lamp/arm"), {5, 2, 0}));
  EXPECT_EQ(field("b/lamp/arm", "position"), "[5, 0, 0]");
  EXPECT_EQ(world.why(at("b/lamp/arm"), "position").size(), 2);
}

TEST_F(Compose, RemovedPartSilencesOverridesBelowItAndCanBeBroughtBack) {
  lampPrefab();
  prefab("bare", R"("lamp": {"prefab": "lamp", "overrides": {"arm": {"removed": true}}})");
  open(
      R"("a": {"prefab": "bare", "overrides": {"lamp/bulb": {"light": {"range": 1}, "children": {"moth": {}}}}},
          "b": {"prefab": "bare", "overrides": {"lamp/arm": {"removed": false}}})");
  EXPECT_THAT(all(), ElementsAre("a", "a/lamp", "a/lamp/pole", "b", "b/lamp", "b/lamp/pole", "b/lamp/arm",
                                 "b/lamp/bulb"));
  EXPECT_EQ(world.stats().nodes, 8);
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Compose, AddedNodesFollowThePartsOwnAndBelongToTheirFile) {
  lampPrefab();
  prefab(
      "block",
      R"("lamp": {"prefab": "lamp", "overrides": {"pole": {"children": {"flag": {"position": [0, 1, 0]}}}}})");
  open(
      R"("b": {"prefab": "block", "overrides": {"lamp/pole": {"children": {"bird": {}}}, "flag": {"scale": 2}}})");
  EXPECT_THAT(addresses(world.children(at("b/lamp/pole"))), ElementsAre("b/lamp/arm", "b/flag", "bird"));
  EXPECT_TRUE(near(positionOf("b/flag"), {0, 3, 0}));
  EXPECT_EQ(world.transform(at("b/flag")).scale, Vec3(2));
}

TEST_F(Compose, ReferencesResolveFromTheFileThatWroteThemForEachInstance) {
  prefab(
      "gun",
      R"("base": {"components": {"Aim": {"at": {"$ref": "barrel"}, "of": [{"$ref": "base"}]}}}, "barrel": {})");
  prefab(
      "tank",
      R"("gun": {"prefab": "gun", "overrides": {"base": {"components": {"Aim": {"by": {"$ref": "barrel"}}}}}},
                    "barrel": {})");
  open(R"("a": {"prefab": "tank"}, "barrel": {},
          "b": {"prefab": "tank", "overrides": {"gun/base": {"components": {"Aim": {"at": {"$ref": "barrel"}}}}}})");
  EXPECT_EQ(
      field("a/gun/base", "components"),
      R"({"Aim": {"at": {"$ref": "a/gun/barrel"}, "of": [{"$ref": "a/gun/base"}], "by": {"$ref": "a/barrel"}}})");
  EXPECT_EQ(
      field("b/gun/base", "components"),
      R"({"Aim": {"at": {"$ref": "barrel"}, "of": [{"$ref": "b/gun/base"}], "by": {"$ref": "b/barrel"}}})");
}

TEST_F(Compose, ReferenceToAPartThatAnOuterFileRemovesIsNullAndReported) {
  prefab("gun", R"("base": {"components": {"Aim": {"at": {"$ref": "barrel"}}}}, "barrel": {})");
  open(R"("a": {"prefab": "gun", "overrides": {"barrel": {"removed": true}}})");
  EXPECT_EQ(field("a/base", "components"), R"({"Aim": {"at": null}})");
  EXPECT_THAT(problems(),
              testing::Contains(AllOf(StartsWith("gun:1:"), HasSubstr("warning[unresolved-ref]"))));
}

TEST_F(Compose, NearestNodeDecidesShadowsButAnyHiddenOneHides) {
  prefab("p", R"("x": {"castShadows": true, "visible": true, "children": {"y": {}}}, "z": {})");
  open(R"("g": {"castShadows": false, "visible": false, "children": {"a": {"prefab": "p"}}})");
  EXPECT_TRUE(world.get(at("a/y"), "castShadows").asBool());
  EXPECT_FALSE(world.get(at("a/z"), "castShadows").asBool(true));
  EXPECT_FALSE(world.visible(at("a/y")));
}

TEST_F(Compose, ModelPartsWithOneNameHaveDistinctAddresses) {
  files->write("m.gltf", triangleModel(R"([{"name": "Leg"}, {"name": "Leg"}, {}, {"name": "Leg[1]"}])",
                                       "[0, 1, 2, 3]"));
  open(R"("m": {"model": "m.gltf", "overrides": {"Leg[1]": {"position": [0, 7, 0]}}})");
  EXPECT_THAT(all(), ElementsAre("m", "m/Leg[0]", "m/Leg[1]", "m/[0]", "m/Leg%5B1]"));
  for (const std::string& address : all()) EXPECT_EQ(positionOf(address).y, address == "m/Leg[1]" ? 7 : 0);
}

TEST_F(Compose, NearestMaterialDecidesEachKeyOfAModelsParts) {
  files->write("m.gltf",
               triangleModel(R"([{"name": "body", "mesh": 0, "children": [1]}, {"name": "head", "mesh": 0},
                                            {"name": "tail", "mesh": 0}])",
                             "[0, 2]"));
  prefab("pet", R"("m": {"model": "m.gltf", "overrides": {"body": {"material": {"color": "#00f"},
                   "children": {"hat": {"mesh": {"kind": "box"}}}}}})");
  open(R"("a": {"prefab": "pet", "overrides": {"m": {"material": {"color": "#0f0", "metalness": 0.5}}}},
          "plain": {"model": "m.gltf"})");
  EXPECT_EQ(materialOf("a/m/body/head").color, Vec4(0, 0, 1, 1));
  EXPECT_EQ(materialOf("a/m/body/head").metalness, 0.5F);
  EXPECT_EQ(materialOf("a/m/body/head").roughness, 0.25F);
  EXPECT_EQ(materialOf("a/m/tail").color, Vec4(0, 1, 0, 1));
  EXPECT_EQ(materialOf("a/hat").color, Vec4(1));
  EXPECT_EQ(materialOf("plain/tail").color, Vec4(1, 0, 0, 1));
}

TEST_F(Compose, MaterialLiesOverItsBaseFile) {
  files->write("looks/metal.json", R"({"metalness": 1, "roughness": 0.1})");
  files->write("looks/gold.json", R"({"base": "metal.json", "color": "#ff0", "roughness": 0.2})");
  files->write("loop.json", R"({"base": "loop.json"})");
  open(R"("a": {"mesh": {"kind": "box"}, "material": {"base": "looks/gold.json", "color": "#00f"}},
          "b": {"mesh": {"kind": "box"}, "material": {"base": "loop.json"}})");
  EXPECT_EQ(materialOf("a").color, Vec4(0, 0, 1, 1));
  EXPECT_EQ(materialOf("a").roughness, 0.2F);
  EXPECT_EQ(materialOf("a").metalness, 1);
  EXPECT_THAT(problems(), ElementsAre(AllOf(StartsWith("main:2:"), HasSubstr("bad-asset"))));
}

TEST_F(Compose, LightTakesTheDefaultIntensityOfItsFinalKind) {
  prefab("p", R"("l": {"light": {"kind": "point"}})");
  open(R"("a": {"prefab": "p"}, "b": {"prefab": "p", "overrides": {"l": {"light": {"kind": "sun"}}}})");
  EXPECT_EQ(world.light(at("a/l"))->intensity, 10);
  EXPECT_EQ(world.light(at("b/l"))->intensity, 3);
}

TEST_F(Compose, OneRunReportsEveryProblemAtItsLine) {
  lampPrefab();
  files->write("broken", "{\n\"nodes\": 3}");
  open(R"("a": {"prefab": "gone", "overrides": {"x": {}}},
          "b": {"prefab": "broken"},
          "c": {"prefab": "lamp", "overrides": {"arms": {},
                "arm": {"material": {"color": "#000"}},
                "bulb": {"light": {"range": 2}}}},
          "d": {"components": {"Odd": {"to": {"$ref": "e"}}}})");
  EXPECT_THAT(
      problems(),
      ElementsAre(StartsWith("main:1:18: error[missing-file]"),
                  AllOf(StartsWith("main:3:49: warning[unresolved-override]"), HasSubstr(R"(mean "arm"?)")),
                  StartsWith("main:4:25: warning[no-effect]"), StartsWith("main:5:26: warning[no-effect]"),
                  StartsWith("main:6:32: warning[unknown-component]"),
                  StartsWith("main:6:40: warning[unresolved-ref]"), StartsWith("broken:2:")));
  EXPECT_EQ(world.stats().nodes, 7);
}

TEST_F(Compose, CycleIsReportedWithItsChainAndTwoUsesAreNone) {
  prefab("room", R"("wall": {}, "closet": {"prefab": "closet"})");
  prefab("closet", R"("inner": {"prefab": "room"})");
  open(R"("a": {"prefab": "room"}, "b": {"prefab": "room"})");
  EXPECT_THAT(problems(), ElementsAre(AllOf(StartsWith("closet:1:"), HasSubstr("error[prefab-cycle]"),
                                            HasSubstr("room -> closet -> room"))));
  EXPECT_EQ(world.stats().nodes, 8);
}

TEST_F(Compose, ChainThatMultipliesPastTheLimitIsRefused) {
  prefab("level0", R"("leaf": {})");
  for (int level = 1; level <= 40; ++level) {
    prefab(fmt::format("level{}", level),
           fmt::format(R"("a": {{"prefab": "level{0}"}}, "b": {{"prefab": "level{0}"}})", level - 1));
  }
  EXPECT_EQ(codeOf(world.load("level40")), "limit");
  must(world.load("level3"));
  EXPECT_EQ(world.stats().nodes, 22);
}

TEST_F(Compose, PrefabsNest64DeepAndNoDeeper) {
  prefab("level0", R"("leaf": {})");
  for (int level = 1; level <= 500; ++level) {
    prefab(fmt::format("level{}", level), fmt::format(R"("a": {{"prefab": "level{}"}})", level - 1));
  }
  EXPECT_EQ(codeOf(World({files}).load("level500")), "limit");
  EXPECT_EQ(codeOf(world.load("level65")), "limit");
  must(world.load("level64"));
  EXPECT_EQ(world.stats().nodes, 65);
}

}  // namespace
}  // namespace diorama::test
