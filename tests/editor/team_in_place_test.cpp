// Edit Prefab in Place.

#include <QAction>
#include <QLineEdit>
#include <string>

#include "editor_test.hpp"
#include "stage/surroundings.hpp"

namespace diorama::editor {
namespace {

class InPlaceTest : public EditorTest {
 protected:
  void enterAt(const std::string& address) const {
    stage().select({node(address)});
    command("Edit Prefab in Place");
  }
  /// A node of the street, as the lamp's tab shows it.
  NodeId around(const std::string& address) const {
    return world().find("surroundings/" + address, world().scene(stage().surroundings().root()));
  }
  Vec3 placeAround(const std::string& address) const {
    return world().worldMatrix(around(address)).position();
  }
};

TEST_F(InPlaceTest, ThePrefabsFileIsEditedAndTheSceneAroundItCannotBeSelected) {
  open();
  enterAt("lamp1/bulb");
  EXPECT_EQ(window->tabs().title(), "lamp.scene.json");
  EXPECT_THAT(selection(), ElementsAre("bulb"));
  EXPECT_TRUE(near(placeAround("crate"), {3, 0.5F, 0}));
  EXPECT_TRUE(world().visible(around("crate")));
  EXPECT_FALSE(world().visible(around("lamp1/bulb")));

  const QPoint grip = gripOf({Handle::Kind::Axis, 1});
  drag(&viewport(), grip, grip - QPoint(0, 25));
  const float height = positionOf("bulb").y;
  EXPECT_GT(height, 2.6F);
  EXPECT_TRUE(near(placeAround("lamp2/bulb"), {6, height, 0}));

  press("Ctrl+Shift+A");
  press("F");
  clickRow("pole");
  const QPoint crate = pixelOf({3, 0.5F, 0.5F});
  ASSERT_TRUE(viewport().rect().contains(crate));
  ASSERT_EQ(world().pick(viewport().view().ray(toVec(crate), viewport().viewSize())).value().node,
            around("crate"));
  click(&viewport(), crate);
  EXPECT_TRUE(selection().empty());
  drag(&viewport(), {2, 2}, viewport().rect().bottomRight() - QPoint(2, 2));
  EXPECT_THAT(selection(), testing::UnorderedElementsAre("pole", "bulb"));
  stage().select({around("crate")});
  EXPECT_TRUE(selection().empty());

  press("Ctrl+Z");
  EXPECT_EQ(text(), kLamp);
  press("Ctrl+Y");
  press("Ctrl+S");
  EXPECT_EQ(folder.read("lamp.scene.json"), text());
  EXPECT_THAT(text(), Not(HasSubstr("surroundings")));
  EXPECT_TRUE(stage().problems().empty());
  click(find("backToScene"));
  EXPECT_EQ(window->tabs().title(), "street.scene.json");
  EXPECT_EQ(positionOf("lamp1/bulb").y, height);
  EXPECT_EQ(folder.read("street.scene.json"), kStreet);
  window->tabs().setCurrentIndex(1);
  EXPECT_EQ(world().stats().meshes, 2U);
  press("F5");
  press("F8");
  EXPECT_EQ(world().stats().meshes, 2U);
}

TEST_F(InPlaceTest, TheSurroundingsFitATurnedAndStretchedInstanceAndShowUnsavedEdits) {
  open();
  ASSERT_TRUE(stage().edit("Turn", {Edit::set("lamp1", "eulerAngles", Vec3(0, 90, 0)),
                                    Edit::set("lamp1", "scale", Vec3(1, 1, 2))}));
  enterAt("lamp1");
  // The lamp's own Z points along the street's X, and is twice as long.
  EXPECT_TRUE(near(placeAround("crate"), {0, 0.5F, 1.5F}));
  EXPECT_EQ(window->tabs().title(), "lamp.scene.json");
  press("Ctrl+S");
  EXPECT_EQ(folder.read("street.scene.json"), kStreet);

  window->tabs().setCurrentIndex(0);
  ASSERT_TRUE(stage().edit("Move", {Edit::set("lamp1", "position.0", -8)}));
  window->tabs().setCurrentIndex(1);
  EXPECT_TRUE(eventually([&] { return static_cast<bool>(near(placeAround("crate"), {0, 0.5F, 4})); }));
}

TEST_F(InPlaceTest, ANestedInstanceWithARootFitsIntoASceneWithARoot) {
  folder.write("sign.scene.json",
               R"({"diorama": 2, "root": {"mesh": {"kind": "box"}, "position": [0, 2, 0]}})");
  folder.write("shop.scene.json",
               R"({"diorama": 2, "nodes": {"sign": {"prefab": "sign.scene.json", "position": [1, 5, 0]}}})");
  open(
      R"({"diorama": 2, "root": {"position": [100, 0, 0]}, "nodes": {"shop": {"prefab": "shop.scene.json", "position": [0, 0, 4]}, "bin": {}}})");
  enterAt("shop/sign");
  EXPECT_EQ(window->tabs().title(), "sign.scene.json");
  // The bin is [-1, -5, -4] from the sign, whose own file has it at a height of 2.
  EXPECT_TRUE(near(placeAround("bin"), {-1, -3, -4}));
  EXPECT_FALSE(world().visible(around("shop/sign")));
  click(find("backToScene"));
  enterAt("shop/sign");
  EXPECT_TRUE(near(placeAround("bin"), {-1, -3, -4}));
}

TEST_F(InPlaceTest, ThePrefabHasTheArgumentsOfItsInstanceUntilItIsLeft) {
  const std::string shop = R"({"diorama": 2, "params": {"height": 1},
    "nodes": {"roof": {"position": [0, {"$param": "height"}, 0]}, "door": {"mesh": {"kind": "box"}}, "step": {}},
    "variants": {"style": {"plain": {"step": {"position": [1, 0, 0]}}, "grand": {"door": {"position": [0, 0, 2]}}}}})";
  folder.write("shop.scene.json", shop);
  open(
      R"({"diorama": 2, "nodes": {"a": {"prefab": "shop.scene.json", "args": {"height": 3, "style": "grand"}}}})");
  enterAt("a/door");
  EXPECT_TRUE(near(positionOf("roof"), {0, 3, 0}));
  EXPECT_TRUE(near(positionOf("door"), {0, 0, 2}));
  press("F5");
  press("F8");
  press("Ctrl+S");
  EXPECT_EQ(folder.read("shop.scene.json"), shop);
  EXPECT_TRUE(near(positionOf("roof"), {0, 3, 0}));

  // A value is changed where the one on show comes from.
  enter(field<QLineEdit>("position", "x"), "5");
  EXPECT_THAT(text(), HasSubstr(R"("grand": {"door": {"position": [5, 0, 2]}})"));
  clickRow("step");
  enter(field<QLineEdit>("position", "x"), "5");
  EXPECT_THAT(notice(), HasSubstr("The choice plain, which is not on show"));

  window->tabs().setCurrentIndex(0);
  ASSERT_TRUE(stage().edit("Lower", {Edit::unset("a", "args.height")}));
  window->tabs().setCurrentIndex(1);
  EXPECT_TRUE(eventually([&] { return positionOf("roof").y == 1; }));
  EXPECT_TRUE(near(positionOf("door"), {5, 0, 2}));

  press("Ctrl+K");
  type("back to scene");
  press("Return");
  EXPECT_EQ(window->tabs().currentIndex(), 0);
  EXPECT_FALSE(window->action("Back to Scene")->isEnabled());
  window->tabs().setCurrentIndex(1);
  EXPECT_TRUE(near(positionOf("door"), {0, 0, 0}));
}

TEST_F(InPlaceTest, PlayRunsThePrefabAloneAndARenameLeavesTheSurroundings) {
  open();
  enterAt("lamp2/bulb");
  press("F5");
  EXPECT_EQ(world().stats().meshes, 2U);
  press("F8");
  EXPECT_TRUE(near(placeAround("crate"), {-3, 0.5F, 0}));
  press("F2");
  press("Ctrl+A");
  type("globe");
  press("Return");
  EXPECT_EQ(world().name(around("lamp1/globe")), "globe");
  EXPECT_FALSE(world().visible(around("lamp2/globe")));
  EXPECT_TRUE(stage().problems().empty());

  willAnswer(qt(folder.path("tall")));
  press("Ctrl+Shift+S");
  EXPECT_EQ(window->tabs().title(), "tall.scene.json");
  EXPECT_EQ(world().stats().meshes, 2U);
}

}  // namespace
}  // namespace diorama::editor
