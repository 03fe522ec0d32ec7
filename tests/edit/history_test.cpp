#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

using History = StreetTest;
using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(History, UndoingTwoRemovalsAmongFiveSiblingsRestoresEveryByte) {
  const std::string text =
      "{\"nodes\": {\r\n \"a\": {},\r\n // two\r\n \"b\": {}, \"c\": {},\r\n \"d\": {} /* four */ ,\r\n "
      "\"e\": {},\r\n}}";
  openInstead("five.scene.json", text);
  apply(Edit::remove("b"));
  apply(Edit::remove("d"));
  must(scene.save());
  must(workspace.undo());
  must(workspace.undo());
  EXPECT_THAT(workspace.unsaved(), ElementsAre(scene.path()));
  must(scene.save());
  EXPECT_EQ(folder.read("five.scene.json"), text);
}

TEST_F(History, OneHistorySpansFilesAndANewEditEndsRedo) {
  apply(Edit::set("lamp1", "scale", 2));
  apply(Edit::remove("bulb").in("lamp.scene.json"));
  EXPECT_THAT(workspace.history(), ElementsAre("Set scale of lamp1", "Remove bulb in lamp.scene.json"));
  must(workspace.undo());
  EXPECT_THAT(workspace.unsaved(), ElementsAre(scene.path()));
  EXPECT_TRUE(scene.find("lamp2/bulb"));
  apply(Edit::set("lamp1", "scale", 2));
  EXPECT_TRUE(workspace.canRedo()) << "an edit that changes nothing is no step";
  apply(Edit::set("lamp1", "scale", 3));
  EXPECT_EQ(codeOf(workspace.redo()), "nothing-to-redo");
}

TEST_F(History, ADragIsOneStepAndCancelTakesItBack) {
  const auto drag = [&] {
    workspace.begin("Drag");
    for (int x = 1; x <= 20; ++x) apply(Edit::set("lamp1/arm", "position", Vec3(x, 0, 0)));
    EXPECT_EQ(where("lamp1/arm"), Vec3(22.5, 0, 0));
    EXPECT_EQ(codeOf(workspace.undo()), "bad-edit");
  };
  drag();
  workspace.cancel();
  EXPECT_EQ(scene.text(), kStreetText);
  EXPECT_THAT(workspace.unsaved(), IsEmpty());
  drag();
  workspace.commit();
  EXPECT_THAT(workspace.history(), ElementsAre("Drag"));
  must(workspace.undo());
  EXPECT_EQ(scene.text(), kStreetText);
  must(workspace.redo());
  EXPECT_EQ(where("lamp1/arm"), Vec3(22.5, 0, 0));
}

TEST_F(History, AFailedInnerTransactionLeavesTheOuterOneWhole) {
  must(workspace.transaction("Outer", [&]() -> Result<> {
    apply(Edit::remove("lamp1"));
    const std::array edits{Edit::remove("lamp2"), Edit::remove("nothing")};
    EXPECT_EQ(codeOf(scene.patch(edits)), "unknown-address");
    return {};
  }));
  EXPECT_FALSE(scene.find("lamp1"));
  EXPECT_TRUE(scene.find("lamp2"));
  EXPECT_THROW((void)workspace.transaction("Throws",
                                           [&]() -> Result<> {
                                             apply(Edit::remove("lamp2"));
                                             throw std::runtime_error("stop");
                                           }),
               std::runtime_error);
  EXPECT_THAT(workspace.history(), ElementsAre("Outer"));
  EXPECT_TRUE(scene.find("lamp2"));
}

TEST_F(History, EditsWithOneMergeKeyAreOneStepUntilItEnds) {
  for (const int scale : {2, 3, 4})
    must(scene.edit(Edit::set("route", "scale", scale), {.label = "Scale", .merge = "s"}));
  workspace.endMerge();
  must(scene.edit(Edit::set("route", "scale", 5), {.label = "Again", .merge = "s"}));
  EXPECT_THAT(workspace.history(), ElementsAre("Scale", "Again"));
  must(workspace.goTo(0));
  EXPECT_EQ(scene.text(), kStreetText);
}

TEST_F(History, AFailedPatchRestoresTheTextAndTheHistory) {
  apply(Edit::remove("lamp1"));
  apply(Edit::remove("lamp2"));
  const std::string last = scene.text();
  must(workspace.undo());
  const std::string before = scene.text();
  const std::array edits{Edit::undo(), Edit::remove("route"),      Edit::remove("arm").in("lamp.scene.json"),
                         Edit::undo(), Edit::add("x", json("{}")), Edit::remove("route")};
  std::size_t failed = 0;
  EXPECT_EQ(codeOf(scene.patch(edits, &failed)), "unknown-address");
  EXPECT_EQ(failed, 5);
  EXPECT_EQ(scene.text(), before);
  EXPECT_THAT(workspace.history(), ElementsAre("Remove lamp1", "Remove lamp2"));
  must(workspace.redo());
  EXPECT_EQ(scene.text(), last);
}

TEST_F(History, ReplacingTheTextIsOneStepAndKeepsIds) {
  const NodeId bulb = scene.find("lamp1/bulb");
  int heard = 0;
  Subscription listening = workspace.onChange([&] { ++heard; });
  must(scene.setText(replaced(kStreetText, "2.50", "7")));
  EXPECT_EQ(world.worldMatrix(bulb).position(), Vec3(7, 2, 0));
  EXPECT_EQ(codeOf(scene.setText("{")), "syntax");
  must(workspace.undo());
  EXPECT_EQ(scene.text(), kStreetText);
  listening.reset();
  must(workspace.redo());
  EXPECT_EQ(heard, 2);
}

TEST_F(History, ClosingASceneTakesItsStepsAlong) {
  const Scene other = must(workspace.create(folder.path("new.scene.json")));
  apply(Edit::remove("bulb").in("lamp.scene.json"));
  must(other.edit(Edit::add("a", json("{}"))));
  workspace.close(scene);
  EXPECT_EQ(codeOf(scene.save()), "closed");
  EXPECT_THAT(workspace.history(), ElementsAre("Add a"));
  must(workspace.undo());
  EXPECT_THAT(other.roots(), IsEmpty());
}

TEST_F(History, AUsingSceneFollowsAPrefabThatIsEditedInALinkedWorld) {
  apply(Edit::set("arm", "scale", 2).in("lamp.scene.json"));
  World tabWorld;
  Workspace tab(tabWorld);
  tab.link(workspace);
  const Scene lamp = must(tab.open(folder.path("lamp.scene.json")));
  EXPECT_EQ(tabWorld.transform(lamp.find("arm")).scale, Vec3(2));

  must(lamp.edit(Edit::set("arm", "position", Vec3(0, 8, 0))));
  EXPECT_EQ(where("lamp1/arm"), Vec3(2.5, 8, 0));
  must(lamp.save());
  EXPECT_THAT(workspace.unsaved(), IsEmpty());
  EXPECT_THAT(workspace.refresh().reloaded, IsEmpty());
  must(tab.undo());
  EXPECT_EQ(where("lamp1/arm"), Vec3(2.5, 2, 0));
  must(workspace.goTo(0));
  EXPECT_EQ(lamp.text(), kLampText);
}

}  // namespace
}  // namespace diorama::test
