#include <cmath>
#include <filesystem>

#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

using Edits = StreetTest;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> childNames(const World& world, NodeId parent) {
  std::vector<std::string> names;
  for (const NodeId child : parent ? world.children(parent) : world.roots())
    names.push_back(world.name(child));
  return names;
}

TEST_F(Edits, SetInsideAnInstanceWritesOneOverrideAndUnsetLeavesNoBraces) {
  const NodeId arm = scene.find("lamp1/arm");
  EXPECT_EQ(apply(Edit::set("lamp1/pole/arm", "position", Vec3(0, 3, 0))).node(), arm);
  EXPECT_EQ(scene.text(), replaced(kStreetText, "[2.50, 0, 0]",
                                   R"([2.50, 0, 0], "overrides": { "arm": { "position": [0, 3, 0] } })"));
  EXPECT_EQ(where("lamp1/bulb"), Vec3(2.5, 3, 0));
  apply(Edit::unset("lamp1/arm", "position"));
  EXPECT_EQ(scene.text(), kStreetText);
  EXPECT_EQ(where("lamp1/bulb"), Vec3(2.5, 2, 0));
}

TEST_F(Edits, SetFindsAnOverrideUnderAnotherSpelling) {
  apply(Edit::set("lamp2/arm", "position.1", 6));
  EXPECT_EQ(scene.text(), replaced(kStreetText, "[0, 5, 0]", "[0, 6, 0]"));
}

TEST_F(Edits, SetFindsANestedOverride) {
  const std::string text =
      R"({"nodes": {"s": {"prefab": "street.scene.json", "overrides": {"lamp1": {"overrides": {"arm": {"scale": 2}}}}}}})";
  openInstead("town.scene.json", text);
  apply(Edit::set("s/lamp1/arm", "scale", 3));
  apply(Edit::rename("lamp1", "first").in("street.scene.json"));
  apply(Edit::rename("arm", "limb").in("lamp.scene.json"));
  EXPECT_EQ(scene.text(), replaced(replaced(replaced(text, "2", "3"), "lamp1", "first"), "arm", "limb"));
}

TEST_F(Edits, OneItemOfAnInheritedArrayKeepsTheOthers) {
  apply(Edit::set("lamp1/arm", "position.0", 7));
  EXPECT_EQ(written("lamp1")["overrides"], json(R"({"arm": {"position": [7, 2, 0]}})"));
  EXPECT_EQ(refusal(Edit::set("lamp1/arm", "position.5", 7)), "bad-value");
}

TEST_F(Edits, EitherRotationReplacesTheOther) {
  apply(Edit::set("route", "eulerAngles", Vec3(0, 90, 0)));
  apply(Edit::set("route", "rotation", Quat(0, 0, 1, 0)));
  EXPECT_EQ(written("route").find("eulerAngles"), nullptr);
  EXPECT_TRUE(near(where("corner"), {-5, 0, 10}));
}

TEST_F(Edits, UnsettingTheLastFieldKeepsAComponentThatIsNotInherited) {
  apply(Edit::set("lamp1/bulb", "components.Flicker.rate", 3));
  apply(Edit::set("lamp1/bulb", "components.Turret.range", 3));
  apply(Edit::unset("lamp1/bulb", "components.Flicker.rate"));
  apply(Edit::unset("lamp1/bulb", "components.Turret.range"));
  EXPECT_EQ(written("lamp1")["overrides"], json(R"({"bulb": {"components": {"Turret": {}}}})"));
  apply(Edit::set("lamp1/bulb", "components.Turret", nullptr));
  apply(Edit::set("lamp1/bulb", "components.Flicker", nullptr));
  EXPECT_EQ(written("lamp1")["overrides"], json(R"({"bulb": {"components": {"Flicker": null}}})"));
}

TEST_F(Edits, AFieldTakesThePlaceOfItsFormerName) {
  apply(Edit::set("route", "components.Turret", json(R"({"reach": 4})")));
  apply(Edit::set("route", "components.Turret.range", 5));
  EXPECT_EQ(written("route")["components"], json(R"({"Turret": {"range": 5}})"));
}

TEST_F(Edits, TheFileItselfHasFields) {
  apply(Edit::set("/", "env.exposure", 2));
  EXPECT_EQ(world.environment().exposure, 2);
  EXPECT_EQ(scene.settings(), json(R"({"diorama": 1, "env": {"exposure": 2}})"));
  apply(Edit::unset("/", "env.exposure"));
  EXPECT_EQ(scene.text(), kStreetText);
}

TEST_F(Edits, AnOverrideWhoseAddressHoldsADotCanBeUnset) {
  apply(Edit::add("fox", json(R"({"model": "fox.gltf", "overrides": {"Body/Gone.001": {"scale": 2}}})")));
  apply(Edit::unset("fox", "overrides.Body/Gone.001"));
  EXPECT_EQ(written("fox"), json(R"({"model": "fox.gltf"})"));
}

TEST_F(Edits, APrefabEditReachesEveryInstanceAndOverridesStillWin) {
  const NodeId bulb = scene.find("lamp1/bulb");
  apply(Edit::set("arm", "position", Vec3(0, 4, 0)).in("lamp.scene.json"));
  apply(Edit::add("base", json("{}"), "", 0).in("lamp.scene.json"));
  EXPECT_EQ(world.worldMatrix(bulb).position(), Vec3(2.5, 4, 0));
  EXPECT_EQ(where("lamp2/bulb"), Vec3(0, 5, 0));
  EXPECT_THAT(childNames(world, scene.find("lamp2")), ElementsAre("base", "pole"));
  EXPECT_THAT(workspace.unsaved(), ElementsAre(folder.path("lamp.scene.json")));
}

TEST_F(Edits, AddTakesAPlaceAndMakesUpAKey) {
  apply(Edit::add("middle", json("{}"), "route", 1));
  EXPECT_THAT(childNames(world, scene.find("route")), ElementsAre("start", "middle", "corner"));
  EXPECT_THAT(apply(Edit::add("", json(R"({"prefab": "lamp.scene.json"})"))).addresses, ElementsAre("lamp"));
  EXPECT_THAT(apply(Edit::add("", json(R"({"prefab": "lamp.scene.json"})"))).addresses, ElementsAre("lamp3"));
  apply(Edit::add("moth", json("{}"), "lamp2/arm"));
  EXPECT_THAT(childNames(world, scene.find("lamp2/arm")), ElementsAre("bulb", "moth"));
  EXPECT_EQ(written("lamp2")["overrides"].size(), 1);
}

TEST_F(Edits, ARemovedPartIsListedAndComesBack) {
  const NodeId pole = scene.find("lamp1/pole");
  apply(Edit::remove("lamp1/arm"));
  EXPECT_FALSE(scene.find("lamp1/bulb"));
  EXPECT_EQ(refusal(Edit::set("lamp1/bulb", "scale", 2)), "unknown-address");
  ASSERT_EQ(scene.removedParts(pole).size(), 1);
  apply(Edit::unset(scene.removedParts(pole)[0].address, "removed"));
  EXPECT_EQ(scene.text(), kStreetText);
  EXPECT_TRUE(scene.find("lamp1/bulb"));
}

TEST_F(Edits, ACommentMovesWithItsNodeAndGoesWithIt) {
  apply(Edit::move("lamp1", "route", 0));
  EXPECT_THAT(scene.text(), HasSubstr("        // The bent one.\n        \"lamp1\""));
  apply(Edit::remove("lamp1"));
  EXPECT_THAT(scene.text(), testing::Not(HasSubstr("bent")));
}

TEST_F(Edits, MoveKeepsTheWorldTransformInTidyNumbers) {
  apply(Edit::set("route", "eulerAngles", Vec3(0, 90, 0)));
  apply(Edit::set("route", "scale", 2));
  const Affine before = world.worldMatrix(scene.find("lamp1/bulb"));
  apply(Edit::move("lamp1", "route", {}, true));
  EXPECT_TRUE(near(world.worldMatrix(scene.find("lamp1/bulb")), before));
  EXPECT_EQ(
      written("route")["children"]["lamp1"].text(),
      R"({"prefab": "lamp.scene.json", "position": [5, 0, 1.25], "eulerAngles": [0, -90, 0], "scale": 0.5})");
}

TEST_F(Edits, MoveKeepsTheWorldTransformInAPrefab) {
  apply(Edit::move("bulb", "", {}, true).in("lamp.scene.json"));
  EXPECT_EQ(where("lamp2/bulb"), Vec3(0, 2, 0));
}

TEST_F(Edits, ADuplicateRefersToItsOwnBarrelAndTheSamePlayer) {
  apply(Edit::add("turret", json(R"({"was": ["gun"], "children": {"barrel": {}},
      "components": {"Turret": {"barrel": {"$ref": "turret/barrel"}, "target": {"$ref": "lamp1/arm"}}}})"),
                  "", 0));
  const NodeId copy = apply(Edit::duplicate("turret")).node();
  EXPECT_THAT(childNames(world, {}), ElementsAre("turret", "turret2", "lamp1", "lamp2", "route"));
  EXPECT_EQ(world.get<Turret>(copy)->barrel, world.children(copy).at(0));
  EXPECT_EQ(world.get<Turret>(copy)->target, scene.find("lamp1/arm"));
  EXPECT_EQ(world.get<Turret>(scene.find("turret"))->barrel, scene.find("barrel"));
  EXPECT_EQ(written("turret2").find("was"), nullptr);
}

TEST_F(Edits, ADuplicateOfAPartIsANodeWithItsOverridesFoldedIn) {
  apply(Edit::duplicate("lamp2/arm", "other"));
  EXPECT_EQ(world.parent(scene.find("other")), scene.find("lamp2/pole"));
  EXPECT_EQ(where("bulb"), Vec3(0, 5, 0));
  EXPECT_EQ(world.definition(scene.find("bulb"))["components"]["Flicker"]["on"].asNode(),
            scene.find("lamp2/pole"));
}

TEST_F(Edits, CopyAndPasteKeepCommentsAndPathsAcrossFolders) {
  const std::array nodes{scene.find("start"), scene.find("route"), scene.find("lamp1")};
  const std::string text = must(scene.copy(nodes));
  openInstead("sub/other.scene.json", "{\n\t\"nodes\": {\n\t\t\"start\": {}\n\t}\n}\n");
  EXPECT_THAT(apply(Edit::paste(text)).addresses, ElementsAre("lamp1", "route"));
  EXPECT_THAT(scene.text(),
              HasSubstr("\t\t// The bent one.\n\t\t\"lamp1\": { \"prefab\": \"../lamp.scene.json\""));
  EXPECT_THAT(scene.text(), HasSubstr("\t\t\t\t\"start2\": {}, // by the gate\n"));
  EXPECT_EQ(refusal(Edit::paste("some words")), "syntax");
}

TEST_F(Edits, RenameRewritesUsesAndRecordsOnlyASavedKey) {
  apply(Edit::set("route", "components.Turret.target", scene.find("lamp1/arm")));
  const NodeId arm = scene.find("lamp1/arm");
  apply(Edit::rename("arm", "limb").in("lamp.scene.json"));
  apply(Edit::rename("limb", "branch").in("lamp.scene.json"));
  apply(Edit::rename("lamp1", "first"));
  EXPECT_EQ(world.address(arm), "first/branch");
  EXPECT_EQ(written("route")["components"]["Turret"]["target"]["$ref"].asString(), "first/branch");
  EXPECT_NE(written("lamp2")["overrides"].find("pole/branch"), nullptr);
  EXPECT_EQ(world.definition(arm)["was"], json(R"(["arm"])"));
  apply(Edit::rename("branch", "arm").in("lamp.scene.json"));
  EXPECT_EQ(must(workspace.text(folder.path("lamp.scene.json"))), kLampText);
}

TEST_F(Edits, RenameDoesNotLetAPartCaptureAReference) {
  apply(Edit::add("moth", json("{}"), "lamp1"));
  apply(Edit::set("route", "components.Turret.target", json(R"({"$ref": "lamp1/moth"})")));
  const NodeId moth = scene.find("moth");
  apply(Edit::rename("moth", "bulb"));
  EXPECT_EQ(world.get<Turret>(scene.find("route"))->target, moth);
}

TEST_F(Edits, ReplaceKeepsChildrenAndReferences) {
  apply(Edit::add("moth", json(R"({"position": [1, 0, 0]})"), "lamp2/bulb"));
  apply(Edit::set("route", "components.Turret.target", scene.find("lamp2")));
  const NodeId lamp = scene.find("lamp2");
  const NodeId moth = scene.find("moth");
  const NodeId bulb = scene.find("lamp2/bulb");
  apply(Edit::replace("lamp2", json(R"({"model": "fox.gltf", "position": [0, 0, 3]})")));
  EXPECT_FALSE(world.alive(bulb));
  EXPECT_EQ(world.parent(moth), lamp);
  EXPECT_EQ(where("moth"), Vec3(1, 0, 3));
  EXPECT_EQ(world.get<Turret>(scene.find("route"))->target, lamp);
}

TEST_F(Edits, OddCharactersStayText) {
  const std::string odd = "a\"\\\n*\\/";
  apply(Edit::add("k\"\\\n*", Value::Object{{"tags", Value::Array{odd + "*/"}}}));
  must(scene.save());
  EXPECT_EQ(reopened(scene.path()), describeWorld(world));
  EXPECT_THAT(world.tags(scene.find("k\"\\\n*")), ElementsAre(odd + "*/"));
}

TEST_F(Edits, WhatCannotBeDoneSaysWhyAndChangesNothing) {
  EXPECT_EQ(refusal(Edit::set("lamp1/arms", "scale", 2)), "unknown-address");
  EXPECT_THAT(scene.edit(Edit::remove("lamp1/arms")).error().text(), HasSubstr("did you mean \"arm\""));
  EXPECT_EQ(refusal(Edit::set("lamp1", "position", "far")), "bad-value");
  EXPECT_EQ(refusal(Edit::set("lamp1", "position", Vec3(NAN, 0, 0))), "bad-value");
  EXPECT_EQ(refusal(Edit::set("lamp1", "position.x", 1)), "bad-value");
  EXPECT_EQ(refusal(Edit::set("lamp1", "components.Turret.range", "far")), "bad-value");
  EXPECT_EQ(refusal(Edit::set("lamp1", "mesh.kind", "box")), "multiple-sources");
  EXPECT_EQ(refusal(Edit::set("lamp1/arm", "light.kind", "sun")), "bad-value");
  EXPECT_EQ(refusal(Edit::set("route", "children.x", json("{}"))), "bad-edit");
  EXPECT_EQ(refusal(Edit::set("route", "", 1)), "bad-edit");
  EXPECT_EQ(refusal(Edit::add("start", json("{}"))), "duplicate-key");
  EXPECT_EQ(refusal(Edit::add("new", json(R"({"children": {"start": {}}})"))), "duplicate-key");
  EXPECT_EQ(refusal(Edit::add("a/b", json("{}"))), "bad-value");
  EXPECT_EQ(refusal(Edit::add("new", json(R"({"prefab": "none.scene.json"})"))), "missing-file");
  EXPECT_EQ(refusal(Edit::add("new", json(R"({"prefab": "street.scene.json"})"))), "prefab-cycle");
  EXPECT_EQ(refusal(Edit::add("new", json(R"({"prefab": "street.scene.json"})")).in("lamp.scene.json")),
            "prefab-cycle");
  EXPECT_EQ(refusal(Edit::move("route", "corner")), "bad-edit");
  EXPECT_EQ(refusal(Edit::move("lamp1", "lamp1/arm")), "bad-edit");
  EXPECT_EQ(refusal(Edit::move("lamp1/arm", "")), "bad-edit");
  EXPECT_EQ(refusal(Edit::rename("start", "corner")), "duplicate-key");
  EXPECT_EQ(refusal(Edit::duplicate("route", "start")), "duplicate-key");
  EXPECT_EQ(refusal(Edit::replace("route", json(R"({"scale": 2, "position": "far"})"))), "bad-value");
  EXPECT_EQ(refusal(Edit::undo()), "nothing-to-undo");
  must(scene.spawn(json("{}"), {}, "ghost"));
  EXPECT_EQ(refusal(Edit::add("ghost", json("{}"))), "duplicate-key");
  EXPECT_EQ(refusal(Edit::remove("ghost")), "bad-edit");
}

TEST_F(Edits, AConfinedEditNamesNoFileOutside) {
  openInstead("game/level.scene.json", R"({"nodes": {"a": {"mesh": {"kind": "box"}}}})");
  std::filesystem::create_symlink(folder.path("lamp.scene.json"), folder.path("game/link.scene.json"));
  folder.write("game/inner.scene.json", "{}");
  workspace.confine(Workspace::inside(folder.path("game")));
  EXPECT_EQ(refusal(Edit::add("b", json(R"({"prefab": "../lamp.scene.json"})"))), "outside-project");
  EXPECT_EQ(refusal(Edit::add("b", json(R"({"prefab": "link.scene.json"})"))), "outside-project");
  EXPECT_EQ(refusal(Edit::set("a", "material.map", "../game2/x.png")), "outside-project");
  EXPECT_EQ(refusal(Edit::set("a", "components.X.y.$asset", "..\\x.png")), "outside-project");
  EXPECT_EQ(refusal(Edit::set("/", "scripts.X", "../x.lua")), "outside-project");
  EXPECT_EQ(refusal(Edit::paste(R"({"nodes": {"c": {"model": "../fox.gltf"}}})")), "outside-project");
  EXPECT_EQ(refusal(Edit::remove("arm").in("../lamp.scene.json")), "outside-project");
  apply(Edit::add("b", json(R"({"prefab": "inner.scene.json"})")));
}

TEST_F(Edits, AnEditOverrulesARunTimeWriteToItsFieldAlone) {
  const NodeId arm = scene.find("lamp1/arm");
  scene.setPosition(arm, {9, 9, 9});
  scene.setScale(arm, Vec3(2));
  apply(Edit::set("lamp1/arm", "position", Vec3(0, 1, 0)));
  EXPECT_EQ(world.transform(arm), (Transform{{0, 1, 0}, {1, 0, 0, 0}, Vec3(2)}));
  scene.dropRunTimeChanges();
  EXPECT_EQ(world.transform(arm), (Transform{{0, 1, 0}}));
}

TEST(EditJson, EveryOpReadsBackFromItsJson) {
  for (const char* text : {
           R"({"op": "set", "address": "a", "field": "x", "value": null, "file": "p.scene.json"})",
           R"({"op": "unset", "address": "a", "field": "x"})",
           R"({"op": "add", "key": "k", "node": {}, "parent": "a", "index": 0})",
           R"({"op": "remove", "address": "a"})",
           R"({"op": "duplicate", "address": "a", "key": "b"})",
           R"({"op": "move", "address": "a", "parent": "b", "index": 2, "keepWorld": true})",
           R"({"op": "rename", "key": "a", "to": "b"})",
           R"({"op": "replace", "address": "a", "node": {"scale": 2}})",
           R"({"op": "paste", "text": "{}"})",
           R"({"op": "undo"})",
           R"({"op": "redo"})",
       }) {
    EXPECT_EQ(must(Edit::fromJson(json(text))).toJson().text(), text);
  }
}

TEST(EditJson, ASlipIsNamed) {
  const auto message = [](const char* text) { return Edit::fromJson(json(text)).error().first().message; };
  EXPECT_THAT(message(R"({"op": "remoev"})"), HasSubstr("did you mean \"remove\""));
  EXPECT_THAT(message(R"({"op": "remove", "adress": "a"})"), HasSubstr("did you mean \"address\""));
  EXPECT_THAT(message(R"({"op": "set", "address": "a", "field": "x"})"), HasSubstr("needs \"value\""));
  EXPECT_THAT(message(R"({"op": "move", "address": "a", "index": -1})"), HasSubstr("whole number"));
  EXPECT_THAT(message("[]"), HasSubstr("an op is an object"));
}

}  // namespace
}  // namespace diorama::test
