// `extract`, `unpack`, `apply` and copies in scenes of format version 2.
#include <diorama/game.hpp>
#include <diorama/refactor.hpp>
#include <diorama/script.hpp>

#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class RootedProject : public testing::Test {
 protected:
  RootedProject() {
    enableLua(game);
    folder.write("diorama.project.json", "{}\n");
    file("goblin", R"("root": {"mesh": {"kind": "box"}, "tags": ["enemy"], "scale": 2,
                               "components": {"Health": {"hp": 10, "friend": {"$ref": "torch"}}}},
                      "nodes": {"torch": {"light": {"kind": "point"}, "components": {"Wire": {"to": {"$ref": "__root"}}}}})");
    file("boss", R"("root": {"prefab": "goblin.scene.json", "components": {"Health": {"hp": 200}},
                             "overrides": {"torch": {"light": {"color": "#f30"}}}},
                    "nodes": {"crown": {}})");
    file("gable", R"("nodes": {"ridge": {}})");
    file("flat", R"("nodes": {"slab": {}})");
    file("house", R"("params": {"paint": "#c33", "floors": {"default": 2, "min": 1, "max": 6}},
      "variants": {"roof": {"gable": {},
                            "flat": {"top": {"prefab": "flat.scene.json"}, "chimney": {"removed": true},
                                     "walls": {"castShadows": false, "children": {"ladder": {}}}}}},
      "nodes": {"walls": {"mesh": {"kind": "box", "size": [4, {"$expr": "3 * floors"}, 4]},
                          "material": {"color": {"$param": "paint"}}},
                "top": {"prefab": "gable.scene.json"}, "chimney": {}})");
  }

  std::string path(const std::string& name) const { return folder.path(name + ".scene.json"); }
  void file(const std::string& name, const std::string& members, int version = 2) const {
    folder.write(name + ".scene.json", "{\"diorama\": " + std::to_string(version) + ", " + members + "}\n");
  }
  void open(const std::string& members, int version = 2) {
    file("main", members, version);
    scene = must(game.open(path("main")));
  }
  Value textOf(const std::string& name) const { return json(readText(path(name))); }
  Value node(const std::string& key) const { return json(scene.text())["nodes"][key]; }
  Value get(const std::string& address, const std::string& field) const {
    return world.addressed(world.get(must(world.require(address)), field));
  }
  template <class T>
  static std::string refusal(const Result<T>& result) {
    return result ? "ok" : result.error().text();
  }

  TempFolder folder;
  Game game{{.mode = Mode::Edit}};
  World& world = game.world();
  Scene scene;
};

using ExtractRoot = RootedProject;
using UnpackRoot = RootedProject;
using ApplyRoot = RootedProject;
using CopyRoot = RootedProject;

TEST_F(ExtractRoot, TheNodeBecomesTheRootAndUnpackReversesIt) {
  open(R"("nodes": {"sign": {"position": [1, 0, 0], "mesh": {"kind": "box"}, // wooden
     "tags": ["prop"], "visible": false, "components": {"Wire": {"to": {"$ref": "bolt"}, "from": {"$ref": "post"}}},
     "children": {"bolt": {"components": {"Wire": {"to": {"$ref": "sign"}}}}}}, "post": {}})");
  const Value before = textOf("main");
  EXPECT_THAT(must(extractPrefab(scene, "sign", path("sign"))).warnings, IsEmpty());
  EXPECT_EQ(textOf("sign"), json(R"({"diorama": 2,
     "root": {"mesh": {"kind": "box"}, "tags": ["prop"], "components": {"Wire": {"to": {"$ref": "bolt"}, "from": null}}},
     "nodes": {"bolt": {"components": {"Wire": {"to": {"$ref": "__root"}}}}}})"));
  EXPECT_THAT(readText(path("sign")), HasSubstr("// wooden"));
  EXPECT_EQ(node("sign"), json(R"({"position": [1, 0, 0], "visible": false, "prefab": "sign.scene.json",
                                   "components": {"Wire": {"from": {"$ref": "post"}}}})"));
  must(unpackInstance(scene, "sign"));
  EXPECT_EQ(textOf("main"), before);
}

TEST_F(ExtractRoot, AnInstanceGivesAVariant) {
  open(R"("nodes": {"g": {"prefab": "goblin.scene.json", "mesh": {"size": 3}, "components": {"Health": null},
     "overrides": {"torch": {"children": {"smoke": {}}}}, "children": {"hat": {}}}})");
  const Value before = textOf("main");
  must(extractPrefab(scene, "g", path("props/hatted")));
  EXPECT_EQ(textOf("props/hatted"), json(R"({"diorama": 2, "nodes": {"hat": {}},
     "root": {"prefab": "../goblin.scene.json", "mesh": {"size": 3}, "components": {"Health": null},
              "overrides": {"torch": {"children": {"smoke": {}}}}}})"));
  EXPECT_EQ(node("g"), json(R"({"prefab": "props/hatted.scene.json"})"));
  EXPECT_EQ(world.address(world.parent(scene.find("g/smoke"))), "g/torch");
  must(unpackInstance(scene, "g"));
  EXPECT_EQ(textOf("main"), before);
}

TEST_F(ExtractRoot, ThePrefabTakesTheParametersThatItNames) {
  open(R"("params": {"tint": "#36c", "n": {"default": 3, "max": 5, "doc": "Steps."}, "unused": 1},
     "nodes": {"stair": {"scale": {"$param": "n"}, "mesh": {"kind": "box"}, "material": {"color": {"$param": "tint"}},
                         "children": {"rail": {"position": [0, {"$expr": "n / 2"}, 0]}}}})");
  const Value before = textOf("main");
  must(extractPrefab(scene, "stair", path("stair")));
  EXPECT_EQ(textOf("stair")["params"],
            json(R"({"tint": "#36c", "n": {"type": "number", "default": 3, "max": 5, "doc": "Steps."}})"));
  EXPECT_EQ(node("stair"), json(R"({"scale": {"$param": "n"}, "prefab": "stair.scene.json",
                                    "args": {"tint": {"$param": "tint"}, "n": {"$param": "n"}}})"));
  EXPECT_EQ(get("stair/rail", "position"), json("[0, 1.5, 0]"));
  must(unpackInstance(scene, "stair"));
  EXPECT_EQ(textOf("main"), before);
}

TEST_F(ExtractRoot, AParameterThatTheBaseHasTooGetsAnotherName) {
  open(R"("params": {"floors": 5}, "nodes": {"h": {"prefab": "house.scene.json",
     "children": {"mast": {"position": [0, {"$expr": "floors * 3"}, 0]}}}})");
  must(extractPrefab(scene, "h", path("masted")));
  EXPECT_EQ(textOf("masted")["nodes"]["mast"]["position"][1], json(R"({"$expr": "floors2 * 3"})"));
  EXPECT_EQ(get("h/mast", "position"), json("[0, 15, 0]"));
  EXPECT_EQ(get("h/walls", "mesh.size"), json("[4, 6, 4]"));
}

TEST_F(ExtractRoot, ChoicesLayersAndMovesFollow) {
  file("night", R"("root": {"prefab": "main.scene.json", "overrides": {"bolt": {"scale": 3}}})");
  open(R"("variants": {"state": {"new": {}, "old": {"bolt": {"visible": false, "children": {"rust": {}}}}}},
     "nodes": {"sign": {"children": {"bolt": {}, "g": {"prefab": "goblin.scene.json", "overrides": {"torch": {"parent": "__root"}}}}},
               "other": {"prefab": "goblin.scene.json", "overrides": {"torch": {"parent": "bolt"}}}})");
  must(extractPrefab(scene, "sign", path("sign")));
  EXPECT_EQ(textOf("main")["variants"]["state"]["old"],
            json(R"({"sign/bolt": {"visible": false, "children": {"rust": {}}}})"));
  EXPECT_EQ(textOf("night")["root"]["overrides"], json(R"({"sign/bolt": {"scale": 3}})"));
  EXPECT_EQ(node("other")["overrides"]["torch"]["parent"], Value("sign/bolt"));
  EXPECT_EQ(node("sign")["overrides"], json(R"({"g/torch": {"parent": "__root"}})"));
  EXPECT_EQ(textOf("sign")["nodes"]["g"], json(R"({"prefab": "goblin.scene.json"})"));
}

TEST_F(ExtractRoot, RefusesTheRootASwappedNodeAndAPathThatWouldChange) {
  open(R"("root": {}, "params": {"file": "flat.scene.json"},
     "variants": {"v": {"a": {}, "b": {"g": {"prefab": "boss.scene.json"}}}},
     "nodes": {"g": {"prefab": "goblin.scene.json"}, "roof": {"prefab": {"$param": "file"}}})");
  EXPECT_THAT(refusal(extractPrefab(scene, "__root", path("x"))), HasSubstr("diorama variant"));
  EXPECT_THAT(refusal(extractPrefab(scene, "g", path("x"))), HasSubstr("main.scene.json:2:"));
  EXPECT_THAT(refusal(extractPrefab(scene, "roof", path("deep/x"))), HasSubstr("this scene's folder"));
  must(extractPrefab(scene, "roof", path("x")));
  EXPECT_TRUE(scene.find("roof/slab"));
}

TEST_F(ExtractRoot, AnOlderSceneCannotMakeAVariant) {
  open(R"("nodes": {"g": {"prefab": "goblin.scene.json"}})", 1);
  EXPECT_EQ(codeOf(extractPrefab(scene, "g", path("x"))), "needs-upgrade");
}

TEST_F(UnpackRoot, ArgumentsAndTheChosenVariantGiveValues) {
  open(R"("nodes": {"h": {"prefab": "house.scene.json", "args": {"floors": 4, "roof": "flat"},
                          "overrides": {"top/slab": {"scale": 2}}}})");
  must(unpackInstance(scene, "h"));
  EXPECT_EQ(node("h"), json(R"({"children": {
     "walls": {"mesh": {"kind": "box", "size": [4, 12, 4]}, "material": {"color": "#c33"}, "castShadows": false,
               "children": {"ladder": {}}},
     "top": {"prefab": "flat.scene.json", "overrides": {"slab": {"scale": 2}}}}})"));
}

TEST_F(UnpackRoot, AnArgumentThatIsAParameterStaysOne) {
  open(R"("params": {"tint": "#36c", "n": 1},
     "nodes": {"h": {"prefab": "house.scene.json", "args": {"paint": {"$param": "tint"}, "floors": {"$expr": "n + 1"}}}})");
  must(unpackInstance(scene, "h"));
  EXPECT_EQ(node("h")["children"]["walls"],
            json(R"J({"mesh": {"kind": "box", "size": [4, {"$expr": "3 * (n + 1)"}, 4]},
                                                     "material": {"color": {"$param": "tint"}}})J"));
}

TEST_F(UnpackRoot, OnlyVariablesOfAnExpressionAreReplaced) {
  file("odd", R"J("params": {"a": 1, "max": 2, "s": "it's"}, "nodes": {"n": {"components": {"Data": {
     "x": {"$expr": "math.max(a, max) + ({a = 5}).a"}, "y": {"$expr": "s..'a'..a..max"},
     "z": {"$expr": "(function(a) return a * 2 end)(max) + a"}}}}})J");
  open(R"("params": {"p": 7}, "nodes": {"o": {"prefab": "odd.scene.json", "args": {"a": {"$param": "p"}}}})");
  must(unpackInstance(scene, "o"));
  EXPECT_EQ(get("n", "components.Data"), json(R"({"x": 12, "y": "it'sa72", "z": 11})"));
  must(scene.edit(Edit::set("/", "params.p", 1)));
  EXPECT_EQ(get("n", "components.Data"), json(R"({"x": 7, "y": "it'sa12", "z": 5})"));
}

TEST_F(UnpackRoot, AVariantLeavesAnInstanceOfItsBase) {
  open(R"("nodes": {"b": {"prefab": "boss.scene.json", "overrides": {"torch": {"scale": 3}}}})");
  must(unpackInstance(scene, "b"));
  EXPECT_EQ(node("b"), json(R"({"prefab": "goblin.scene.json", "components": {"Health": {"hp": 200}},
     "overrides": {"torch": {"light": {"color": "#f30"}, "scale": 3}}, "children": {"crown": {}}})"));
  must(unpackInstance(scene, "b"));
  EXPECT_EQ(node("b")["components"], json(R"({"Health": {"hp": 200, "friend": {"$ref": "torch"}}})"));
  EXPECT_EQ(node("b")["scale"], Value(2));
  EXPECT_EQ(get("torch", "components.Wire.to"), json(R"({"$ref": "b"})"));
}

TEST_F(UnpackRoot, TheDefaultsOfAVariantBecomeArguments) {
  file("tower", R"("params": {"floors": 6}, "variants": {"roof": {"dome": {"top": {"scale": 2}}}},
                   "root": {"prefab": "house.scene.json", "args": {"paint": "#fff"}})");
  open(R"("nodes": {"t": {"prefab": "tower.scene.json", "args": {"roof": "dome"}}})");
  must(unpackInstance(scene, "t"));
  EXPECT_EQ(node("t"),
            json(R"({"prefab": "house.scene.json", "args": {"paint": "#fff", "floors": 6, "roof": "gable"},
                                "overrides": {"top": {"scale": 2}}})"));
}

TEST_F(UnpackRoot, AMovedPartBecomesAChildOfItsNewParent) {
  open(
      R"("nodes": {"g": {"prefab": "goblin.scene.json", "overrides": {"torch": {"parent": "wall"}}}, "wall": {}})");
  must(unpackInstance(scene, "g"));
  EXPECT_EQ(node("wall")["children"]["torch"]["light"], json(R"({"kind": "point"})"));
}

TEST_F(UnpackRoot, RefusesToDropAParentThatNamesNothing) {
  open(R"("nodes": {"g": {"prefab": "goblin.scene.json", "overrides": {"torch": {"parent": "wall"}}}})");
  EXPECT_EQ(codeOf(unpackInstance(scene, "g")), "unresolved-override");
}

TEST_F(UnpackRoot, RefusesArgumentsThatStillVary) {
  open(
      R"("params": {"style": "flat"}, "variants": {"size": {"low": {}, "high": {"b": {"args": {"floors": 5}}}}},
     "nodes": {"a": {"prefab": "house.scene.json", "args": {"roof": {"$param": "style"}}}, "b": {"prefab": "house.scene.json"}})");
  EXPECT_THAT(refusal(unpackInstance(scene, "a")), HasSubstr("set args.roof to that one first"));
  EXPECT_THAT(refusal(unpackInstance(scene, "b")), HasSubstr("main.scene.json:1:"));
}

TEST_F(UnpackRoot, AnOlderSceneTakesWhatNeedsNothingNewer) {
  file("tall", R"("root": {"prefab": "house.scene.json", "args": {"floors": 5}})");
  open(R"("nodes": {"h": {"prefab": "house.scene.json"}, "g": {"prefab": "goblin.scene.json"},
                    "t": {"prefab": "tall.scene.json"}})",
       1);
  must(unpackInstance(scene, "h"));
  must(unpackInstance(scene, "g"));
  EXPECT_EQ(node("h")["children"]["walls"]["mesh"]["size"], json("[4, 6, 4]"));
  EXPECT_EQ(node("g")["tags"], json(R"(["enemy"])"));
  EXPECT_EQ(codeOf(unpackInstance(scene, "t")), "needs-upgrade");
}

TEST_F(ApplyRoot, AVariantTakesAllButTheTransformAndItsBaseStays) {
  open(
      R"("nodes": {"b": {"prefab": "boss.scene.json", "position": [5, 0, 0], "mesh": {"size": 3}, "tags": ["king"],
     "components": {"Health": {"hp": 300}}, "overrides": {"torch": {"scale": 3}},
     "children": {"cape": {"components": {"Wire": {"to": {"$ref": "b"}}}}}}})");
  const Value base = textOf("goblin");
  must(applyOverride(scene, "b"));
  EXPECT_EQ(node("b"), json(R"({"prefab": "boss.scene.json", "position": [5, 0, 0]})"));
  EXPECT_EQ(textOf("boss"), json(R"({"diorama": 2,
     "root": {"prefab": "goblin.scene.json", "mesh": {"size": 3}, "tags": ["king"], "components": {"Health": {"hp": 300}},
              "overrides": {"torch": {"light": {"color": "#f30"}, "scale": 3}}},
     "nodes": {"crown": {}, "cape": {"components": {"Wire": {"to": {"$ref": "__root"}}}}}})"));
  EXPECT_EQ(textOf("goblin"), base);
}

TEST_F(ApplyRoot, ToNamesADeeperPrefab) {
  open(R"("nodes": {"b": {"prefab": "boss.scene.json", "components": {"Health": {"hp": 1}},
     "overrides": {"torch": {"light": {"color": "#00f"}}, "crown": {"scale": 2}}}})");
  EXPECT_THAT(refusal(applyOverrideTo(scene, "b/crown", path("goblin"))), HasSubstr("boss.scene.json"));
  must(applyOverrideTo(scene, "b", path("goblin")));
  EXPECT_EQ(textOf("goblin")["root"]["components"]["Health"]["hp"], Value(1));
  EXPECT_EQ(textOf("goblin")["nodes"]["torch"]["light"]["color"], Value("#00f"));
  EXPECT_EQ(textOf("boss")["root"], json(R"({"prefab": "goblin.scene.json"})"));
  EXPECT_EQ(node("b"), json(R"({"prefab": "boss.scene.json", "overrides": {"crown": {"scale": 2}}})"));
}

TEST_F(ApplyRoot, AnOlderSceneWritesWhereThePartIsDefinedUnlessToldOtherwise) {
  open(
      R"("nodes": {"b": {"prefab": "boss.scene.json", "tags": ["mine"], "overrides": {"torch": {"scale": 3, "visible": false}}}})",
      1);
  must(applyOverrideTo(scene, "b/torch", path("boss"), "scale"));
  must(applyOverride(scene, "b"));
  EXPECT_EQ(textOf("boss")["root"]["overrides"]["torch"]["scale"], Value(3));
  EXPECT_EQ(textOf("goblin")["nodes"]["torch"]["visible"], Value(false));
  EXPECT_EQ(node("b"), json(R"({"prefab": "boss.scene.json", "tags": ["mine"]})"));
}

TEST_F(ApplyRoot, ArgumentsBecomeDefaultsAndAChoiceTakesWhatItSets) {
  open(
      R"("nodes": {"h": {"prefab": "house.scene.json", "args": {"paint": "#fff", "floors": 4, "roof": "flat"},
     "overrides": {"walls": {"castShadows": true}, "top/slab": {"scale": 2}}}})");
  EXPECT_THAT(must(applyOverride(scene, "h")).warnings, IsEmpty());
  EXPECT_EQ(node("h"), json(R"({"prefab": "house.scene.json"})"));
  const Value house = textOf("house");
  EXPECT_EQ(house["params"],
            json(R"({"paint": "#fff", "floors": {"default": 4, "min": 1, "max": 6}, "roof": "flat"})"));
  EXPECT_EQ(house["variants"]["roof"]["flat"]["walls"]["castShadows"], Value(true));
  EXPECT_EQ(get("h/top/slab", "scale"), json("[2, 2, 2]"));
}

TEST_F(ApplyRoot, SwapsAndMovesAreCarriedOut) {
  open(R"("nodes": {"h": {"prefab": "house.scene.json",
     "overrides": {"top": {"prefab": "flat.scene.json"}, "chimney": {"parent": "h/top/slab"}}}})");
  must(applyOverride(scene, "h"));
  EXPECT_EQ(textOf("house")["nodes"]["top"],
            json(R"({"prefab": "flat.scene.json", "overrides": {"slab": {"children": {"chimney": {}}}}})"));
}

TEST_F(ApplyRoot, WhatThePrefabCannotHoldStaysWithAWarning) {
  file("old", R"("nodes": {"n": {}})", 1);
  open(R"("params": {"big": 2}, "nodes": {"o": {"prefab": "old.scene.json", "tags": ["x"],
     "overrides": {"n": {"scale": {"$param": "big"}, "visible": false}}}})");
  const Diagnostics warnings = must(applyOverride(scene, "o")).warnings;
  EXPECT_THAT(warnings, ElementsAre(testing::Field(&Diagnostic::code, "unknown-param"),
                                    testing::Field(&Diagnostic::code, "needs-upgrade")));
  EXPECT_EQ(textOf("old")["nodes"]["n"], json(R"({"visible": false})"));
  EXPECT_EQ(node("o")["overrides"], json(R"({"n": {"scale": {"$param": "big"}}})"));
}

TEST_F(ApplyRoot, AComponentThatTheVariantRemovedDoesNotRegainItsBasesFields) {
  file("ghost", R"("root": {"prefab": "goblin.scene.json", "components": {"Health": null}})");
  open(R"("nodes": {"g": {"prefab": "ghost.scene.json", "components": {"Health": {"mana": 3}}}})");
  must(applyOverride(scene, "g"));
  EXPECT_EQ(textOf("ghost")["root"]["components"],
            json(R"({"Health": {"mana": 3, "hp": null, "friend": null}})"));
  EXPECT_EQ(textOf("goblin")["root"]["components"]["Health"]["hp"], Value(10));
}

TEST_F(ApplyRoot, ALayerGivesItsChangesToItsLevel) {
  open(R"("root": {"prefab": "house.scene.json", "args": {"floors": 3},
                   "overrides": {"chimney": {"material": {"color": {"$param": "paint"}}, "components": {"Wire": {"to": {"$ref": "moon"}}}}}},
          "nodes": {"moon": {}})");
  EXPECT_THAT(must(applyOverride(scene, "__root")).warnings, IsEmpty());
  EXPECT_EQ(textOf("main")["root"], json(R"({"prefab": "house.scene.json"})"));
  EXPECT_EQ(textOf("main")["nodes"].size(), 0U);
  EXPECT_EQ(
      textOf("house")["nodes"]["chimney"],
      json(
          R"({"material": {"color": {"$param": "paint"}}, "components": {"Wire": {"to": {"$ref": "moon"}}}})"));
  EXPECT_EQ(get("walls", "mesh.size"), json("[4, 9, 4]"));
  EXPECT_TRUE(scene.find("moon"));
}

TEST_F(CopyRoot, ADuplicateOfAPartHasItsComputedValuesAndItsChoices) {
  open(R"("params": {"tint": "#36c"},
     "nodes": {"h": {"prefab": "house.scene.json", "args": {"paint": {"$param": "tint"}, "floors": 3, "roof": "flat"}}})");
  must(scene.edit(Edit::duplicate("h/walls", "annex")));
  EXPECT_EQ(node("h")["children"]["annex"], json(R"({"mesh": {"kind": "box", "size": [4, 9, 4]},
     "material": {"color": {"$param": "tint"}}, "castShadows": false, "children": {"ladder": {}}})"));
}

TEST_F(CopyRoot, ADuplicateTakesWhatTheChosenVariantSaysOfItsOriginal) {
  open(
      R"("variants": {"v": {"a": {"post": {"scale": 2, "children": {"flag": {}}}, "nail": {"removed": true}}}},
          "nodes": {"post": {"children": {"nail": {}}}})");
  must(scene.edit(Edit::duplicate("post")));
  EXPECT_EQ(node("post2"), json(R"({"scale": 2, "children": {"flag2": {}}})"));
}

TEST_F(CopyRoot, ALayerDuplicatesANodeOfItsLevelBesideIt) {
  open(R"("root": {"prefab": "house.scene.json", "overrides": {"walls": {"visible": false}}})");
  must(scene.edit(Edit::duplicate("walls")));
  EXPECT_EQ(node("walls2"), json(R"({"mesh": {"kind": "box", "size": [4, {"$expr": "3 * floors"}, 4]},
                                     "material": {"color": {"$param": "paint"}}, "visible": false})"));
  EXPECT_EQ(codeOf(scene.edit(Edit::duplicate("__root"))), "bad-edit");
  EXPECT_EQ(codeOf(scene.copy(std::array{scene.find("__root")})), "bad-edit");
}

TEST_F(CopyRoot, APastedParameterStaysOnlyWhereItHasTheSameValue) {
  const Scene house = must(game.open(path("house")));
  const std::string text = must(house.copy(std::array{house.find("walls")}));
  open(R"("params": {"paint": "#c33", "floors": 5})");
  must(scene.edit(Edit::paste(text)));
  EXPECT_EQ(
      node("walls"),
      json(R"({"mesh": {"kind": "box", "size": [4, 6, 4]}, "material": {"color": {"$param": "paint"}}})"));
  EXPECT_EQ(codeOf(scene.edit(Edit::paste(readText(path("goblin"))))), "bad-edit");
}

TEST_F(CopyRoot, AnOlderSceneTakesTheValuesOfPastedParameters) {
  const Scene house = must(game.open(path("house")));
  const std::string text = must(house.copy(std::array{house.find("walls")}));
  open(R"("nodes": {})", 1);
  must(scene.edit(Edit::paste(text)));
  EXPECT_EQ(node("walls"),
            json(R"({"mesh": {"kind": "box", "size": [4, 6, 4]}, "material": {"color": "#c33"}})"));
}

TEST_F(CopyRoot, ACollectedSubtreeHasTheParametersAndTheEnvInForce) {
  file("level", R"("env": {"exposure": 2, "ambient": "#111"}, "params": {"size": 1},
                   "nodes": {"rock": {"scale": {"$param": "size"}}, "g": {"prefab": "goblin.scene.json"}})");
  open(R"("env": {"exposure": 3},
          "root": {"prefab": "level.scene.json", "args": {"size": 4}, "overrides": {"g/torch": {"parent": "rock", "components": {"Wire": null}}}})");
  EXPECT_EQ(json(must(scene.collect(path("out"), {.roots = {{scene.find("rock")}}}))), json(R"({"diorama": 2,
     "params": {"size": 4}, "env": {"exposure": 3, "ambient": "#111"},
     "nodes": {"rock": {"scale": {"$param": "size"}, "children": {"torch": {"light": {"kind": "point"}}}}}})"));
  EXPECT_EQ(codeOf(scene.collect(path("out"), {.roots = {{scene.find("g")}}})), "ref-out-of-closure");
  EXPECT_EQ(must(scene.collect(path("out"), {.roots = {{scene.find("__root")}}})), scene.text());
}

TEST_F(CopyRoot, ACollectedSubtreeHasTheArgumentsThatTheSceneWasOpenedWith) {
  scene = must(game.openWith(path("house"), json(R"({"floors": 5, "roof": "flat"})")));
  const Value collected = json(must(scene.collect(path("out"), {.roots = {{scene.find("walls")}}})));
  EXPECT_EQ(collected["params"]["floors"]["default"], Value(5));
  EXPECT_EQ(collected["nodes"]["walls"]["children"], json(R"({"ladder": {}})"));
}

TEST_F(CopyRoot, KeepingTheWorldTransformOverridesThatOfTheRoot) {
  open(R"("nodes": {"small": {"scale": 0.5, "children": {"g": {"prefab": "goblin.scene.json"}}}})");
  const Value collected =
      json(must(scene.collect(path("out"), {.roots = {{scene.find("g")}}, .keepWorld = true})));
  EXPECT_EQ(collected["nodes"]["g"]["scale"], json("[1, 1, 1]"));
}

TEST_F(CopyRoot, AnEditOfOneItemStartsFromTheArrayInForce) {
  open(R"("variants": {"v": {"a": {"n": {"position": [1, 2, 3]}}}},
          "nodes": {"n": {}, "g": {"prefab": "goblin.scene.json"}, "h": {"prefab": "house.scene.json", "args": {"floors": 3}}})");
  must(scene.edit(Edit::set("g", "tags.1", "small")));
  must(scene.edit(Edit::set("h/walls", "mesh.size.0", 7)));
  must(scene.edit(Edit::set("n", "position.0", 9)));
  EXPECT_EQ(node("g")["tags"], json(R"(["enemy", "small"])"));
  EXPECT_EQ(node("h")["overrides"]["walls"]["mesh"]["size"], json("[7, 9, 4]"));
  EXPECT_EQ(get("n", "position"), json("[9, 2, 3]"));
}

}  // namespace
}  // namespace diorama::test
