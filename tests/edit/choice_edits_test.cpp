/// Edits that meet formulas and the choices of variant sets.
#include <string>

#include "edit_fixture.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

constexpr const char* kVaryingHouse = R"({
  "diorama": 2,
  "params": { "floors": 1, "side": 0 },
  "nodes": {
    "walls": { "position": [1, { "$expr": "floors * 1.5" }, 0] },
    "porch": { "position": [{ "$param": "side" }, 0, 0] },
    "vane": { "eulerAngles": [0, { "$expr": "floors * 10" }, 0] },
    "tower": { "scale": { "$param": "floors" } },
    "door": { "position": [1, 0, 0] },
    "fox": { "model": "fox.gltf" },
    "plot": {},
    "yard": { "position": [0, 0, 3] },
    "hill": { "position": [0, 2, 0] },
    "bend": { "eulerAngles": [0, 90, 0] },
    "giant": { "scale": 2 }
  },
  "variants": {
    "style": {
      "plain": {},
      "shop": { "door": { "position": [-1, 0, 2] } }
    }
  }
}
)";

class VaryingHouse : public StreetTest {
 protected:
  VaryingHouse() { openInstead("house.scene.json", kVaryingHouse); }
  static Edit keeping(const std::string& node, const std::string& parent) {
    return Edit::move(node, parent, {}, true);
  }
  std::string messageOf(const Edit& edit) {
    EXPECT_EQ(refusal(edit), "bad-edit");
    const Result<Edited> refused = scene.edit(edit);
    return refused ? "" : refused.error().first().message;
  }
  void choose(const std::string& style) { must(world.setSceneArguments(Value::Object{{"style", style}})); }
  Value choice(const std::string& name) const { return json(scene.text())["variants"]["style"][name]; }
};

TEST_F(VaryingHouse, AChoiceThatOutgrowsItsLineGetsOneForEachMember) {
  apply(Edit::set("/", "variants.style.shop.door.scale", 2));
  EXPECT_THAT(scene.text(), HasSubstr(R"("shop": { "door": { "position": [-1, 0, 2], "scale": 2 } })"));
  apply(Edit::set("/", "variants.style.shop.hill.eulerAngles", Vec3(10, 20, 30)));
  apply(Edit::set("/", "variants.style.shop.door.tags", json(R"(["painted", "heavy", "locked at night"])")));
  EXPECT_THAT(scene.text(), HasSubstr(R"(
      "plain": {},
      "shop": {
        "door": {
          "position": [-1, 0, 2],
          "scale": 2,
          "tags": ["painted", "heavy", "locked at night"]
        },
        "hill": { "eulerAngles": [10, 20, 30] }
      }
    }
)"));
}

TEST_F(VaryingHouse, AMoveKeepsAFormulaOnTheAxesThatNeedNoChange) {
  apply(keeping("walls", "yard"));
  EXPECT_EQ(written("yard")["children"]["walls"]["position"], json(R"([1, {"$expr": "floors * 1.5"}, -3])"));
  apply(keeping("walls", "bend"));
  EXPECT_EQ(written("bend")["children"]["walls"]["position"].text(), R"([0, {"$expr": "floors * 1.5"}, 1])");
  apply(keeping("vane", "giant"));
  EXPECT_EQ(written("giant")["children"]["vane"],
            json(R"({"eulerAngles": [0, {"$expr": "floors * 10"}, 0], "scale": 0.5})"));
  apply(keeping("tower", "bend"));
  EXPECT_EQ(written("bend")["children"]["tower"],
            json(R"({"scale": {"$param": "floors"}, "eulerAngles": [0, -90, 0]})"));
}

TEST_F(VaryingHouse, AMoveWritesNothingOfTheArgumentsThatTheSceneWasOpenedWith) {
  must(world.setSceneArguments(Value::Object{{"floors", 3}, {"style", "shop"}}));
  for (const char* key : {"walls", "vane", "tower", "door"}) {
    apply(keeping(key, "plot"));
    EXPECT_EQ(written("plot")["children"][key], json(kVaryingHouse)["nodes"][key]);
  }
}

TEST_F(VaryingHouse, AMoveThatWouldSpoilAFormulaOrAChoiceIsRefused) {
  EXPECT_THAT(messageOf(keeping("walls", "hill")),
              HasSubstr(R"(the position of "walls" is computed as [1, floors * 1.5, 0])"));
  EXPECT_THAT(messageOf(keeping("vane", "bend")), HasSubstr("the rotation of"));
  EXPECT_THAT(messageOf(keeping("tower", "giant")), HasSubstr("is computed as floors"));
  EXPECT_THAT(messageOf(keeping("door", "yard")), HasSubstr(R"(is set by the choice "shop")"));
  // It would be right for the default alone.
  EXPECT_EQ(refusal(keeping("porch", "bend")), "bad-edit");
  apply(Edit::move("walls", "hill"));
}

TEST_F(VaryingHouse, APartKeepsWhatItsPrefabComputes) {
  openInstead("town.scene.json", R"({"diorama": 2, "nodes": {"plot": {}, "yard": {"position": [0, 0, 3]},
    "home": {"prefab": "house.scene.json", "args": {"floors": 2}}}})");
  EXPECT_THAT(messageOf(keeping("home/walls", "yard")), HasSubstr("is computed by its prefab as"));
  apply(keeping("home/walls", "plot"));
  EXPECT_EQ(written("home")["overrides"]["walls"], json(R"({"parent": "plot"})"));
  apply(Edit::set("home/walls", "position", Vec3(1, 3, 0)));
  apply(keeping("home/walls", "yard"));
  EXPECT_TRUE(near(where("home/walls"), {1, 3, 0}));
}

TEST_F(VaryingHouse, NodesAreAddedPastedAndMovedIntoAChoice) {
  apply(Edit::add("sign", json(R"({"prefab": "lamp.scene.json"})"), "/variants/style/shop/door"));
  apply(Edit::add("bell", Value::Object{}, "/variants/style/shop/sign"));
  apply(Edit::paste(R"({"nodes": {"till": {}}})", "/variants/style/shop"));
  EXPECT_TRUE(apply(Edit::move("hill", "/variants/style/shop", 0)).warnings.empty());
  EXPECT_EQ(choice("shop"), json(R"({
    "door": {"position": [-1, 0, 2], "children": {"sign": {"prefab": "lamp.scene.json", "children": {"bell": {}}}}},
    "__root": {"children": {"hill": {"position": [0, 2, 0]}, "till": {}}}})"));
  std::string listed;
  for (const ChoiceNode& node : scene.choiceNodes())
    listed += node.key + " " + node.parent + " " + node.set + "=" + node.choice + "; ";
  EXPECT_EQ(listed, "sign door style=shop; hill __root style=shop; till __root style=shop; ");
  EXPECT_FALSE(world.find("sign"));
  EXPECT_EQ(refusal(Edit::add("", Value::Object{}, "sign")), "unknown-address");

  // Once it is on show, it takes edits as any node does.
  choose("shop");
  apply(Edit::set("sign/pole", "position", Vec3(0, 1, 0)));
  apply(Edit::add("flag", Value::Object{}, "sign/pole"));
  EXPECT_TRUE(near(where("flag"), {-1, 1, 2}));
  for (int step = 0; step < 6; ++step) must(workspace.undo());
  EXPECT_EQ(scene.text(), kVaryingHouse);
}

TEST_F(VaryingHouse, AChoiceThatCannotHoldTheNodeRefusesIt) {
  const auto addTo = [](const std::string& parent) { return Edit::add("", Value::Object{}, parent); };
  EXPECT_EQ(refusal(addTo("/variants/roof/flat")), "unknown-address");
  EXPECT_EQ(refusal(addTo("/variants/style/barn")), "unknown-address");
  EXPECT_EQ(refusal(addTo("/variants/style/shop/cellar")), "unknown-address");
  EXPECT_EQ(refusal(addTo("/variants/style")), "bad-edit");
  EXPECT_EQ(refusal(Edit::move("fox/Body", "/variants/style/shop")), "bad-edit");
  apply(Edit::add("sign", Value::Object{}, "/variants/style/shop"));
  EXPECT_THAT(messageOf(addTo("/variants/style/plain/sign")), HasSubstr(R"(the choice "style.shop")"));
}

TEST_F(VaryingHouse, AnAddressWithADotEntersAChoice) {
  apply(Edit::set("/", "variants.style.shop.fox/Body/Tail.001.position", Vec3(0, 4, 0)));
  apply(Edit::set("/", "variants.style.shop.fox/Body/Tail.001.position.0", 2));
  EXPECT_EQ(choice("shop")["fox/Body/Tail.001"], json(R"({"position": [2, 4, 0]})"));
  apply(Edit::unset("/", "variants.style.shop.fox/Body/Tail.001.position"));
  EXPECT_EQ(json(scene.text()), json(kVaryingHouse));
}

TEST_F(VaryingHouse, ATopLevelNodeThatAChoiceRemovesIsListed) {
  apply(Edit::set("/", "variants.style.plain.yard.removed", true));
  ASSERT_EQ(scene.removedParts({}).size(), 1);
  EXPECT_EQ(scene.removedParts({})[0].address, "yard");
}

TEST_F(VaryingHouse, EachChoiceAndEachOfItsOverridesGetsALine) {
  openInstead("hut.scene.json", "{\n  \"diorama\": 2,\n  \"nodes\": {\n    \"roof\": {}\n  }\n}\n");
  apply(Edit::set("/", "variants.top", json(R"({"flat": {}, "steep": {}})")));
  apply(Edit::set("/", "variants.top.steep.roof.scale", 2));
  EXPECT_THAT(scene.text(), HasSubstr(R"(
  "variants": {
    "top": {
      "flat": {},
      "steep": {
        "roof": {"scale": 2}
      }
    }
  })"));
}

}  // namespace
}  // namespace diorama::test
