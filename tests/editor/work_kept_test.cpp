// Edits whose effects reach beyond what is on show ask, refuse or say so.

#include <QApplication>
#include <QHelpEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QStringList>
#include <QToolTip>
#include <string>

#include "building_test.hpp"
#include "inspector/number_box.hpp"
#include "prefabs/overrides.hpp"
#include "stage/choice_editing.hpp"
#include "stage/node_edits.hpp"
#include "window/refactorings.hpp"

namespace diorama::editor {
namespace {

constexpr const char* kSignedLamp = R"({"diorama": 2, "params": {"h": 2, "w": 1}, "nodes": {
  "bulb": {"position": [0, {"$param": "h"}, 0]}, "arm": {"position": [0, 0, 1]}, "sign": {"position": [1, 1, 0]}},
  "variants": {"look": {"a": {}, "b": {"bulb": {"scale": 2}}}}})";

constexpr const char* kSignedLamps = R"({"diorama": 2, "nodes": {
  "l1": {"prefab": "signed.scene.json", "args": {"h": 3, "look": "b"},
         "overrides": {"bulb": {"position": [0, 3.5, 0]}, "gone": {"position": [9, 0, 0]}}},
  "l2": {"prefab": "signed.scene.json", "position": [2, 0, 0], "overrides": {"sign": {"position": [1, 2, 0]}}}}})";

constexpr const char* kStallChoices = R"({"diorama": 2, "nodes": {
  "view": {"camera": {}, "position": [0, 14, 10], "eulerAngles": [-55, 0, 0]},
  "goods": {"prefab": "cart.scene.json", "position": [2, 0.25, -4]},
  "post": {"position": [-2, 0, 0], "children": {"flag": {"position": [0, 1, 0]}}},
  "g1": {"prefab": "turf.scene.json", "position": [0, 0, 2]},
  "g2": {"prefab": "turf.scene.json", "position": [2, 0, 2]},
  "g3": {"prefab": "turf.scene.json", "position": [4, 0, 2]}},
  "variants": {"style": {"plain": {},
    "shop": {"post": {"position": [-3, 0, 0]}, "g1": {"children": {"bench": {}}}},
    "ruin": {"g2": {"removed": true}, "flag": {"scale": 2}}}}})";

class WorkKept : public BuildingTest {
 protected:
  WorkKept() {
    folder.write("signed.scene.json", kSignedLamp);
    for (const char* tile : {"turf.scene.json", "paving.scene.json"})
      folder.write(
          tile,
          R"({"nodes": {"slab": {"mesh": {"kind": "box", "size": [2, 0.2, 2]}, "position": [0, 0.1, 0]}}})");
  }
  void editLampInPlace() {
    open(kSignedLamps);
    selectNodes({"l1"});
    command("Edit Prefab in Place");
  }
  void dropRow(const std::string& from, const std::string& onto) const {
    drag(window->outliner().viewport(), rowOf(from), rowOf(onto));
  }
};

TEST_F(WorkKept, ANumberThatDoesNotFitEndsInAnEllipsis) {
  open(R"({"diorama": 2, "nodes": {"far": {"position": [5400000.375, 0, 0]}}})");
  selectNodes({"far"});
  auto* x = dynamic_cast<NumberBox*>(field<QLineEdit>("position", "x"));
  ASSERT_NE(x, nullptr);
  EXPECT_TRUE(x->shownText().endsWith(QChar(0x2026)));
  EXPECT_EQ(dynamic_cast<NumberBox&>(*field<QLineEdit>("position", "y")).shownText(), "0");
  QHelpEvent hover(QEvent::ToolTip, {5, 5}, x->mapToGlobal(QPoint(5, 5)));
  QApplication::sendEvent(x, &hover);
  EXPECT_EQ(QToolTip::text(), "5400000.375");
  QToolTip::hideText();
}

TEST_F(WorkKept, AGroupInAPrefabLeavesAnOverriddenPartInPlace) {
  editLampInPlace();
  selectNodes({"sign"});
  press("Ctrl+G");
  EXPECT_THAT(notice(), HasSubstr("street.scene.json overrides the place of l2/sign"));
  click(find("backToScene"));
  ASSERT_TRUE(eventually([&] { return static_cast<bool>(world().find("l2/group")); }));
  EXPECT_TRUE(near(positionOf("l2/sign"), {3, 2, 0}));
}

TEST_F(WorkKept, ANewParentInAPrefabAsksIfAnOpenSceneOverridesThePart) {
  open(kSignedLamps);
  must(window->tabs().open(folder.path("signed.scene.json")));
  willAnswer("Cancel");
  dropRow("sign", "arm");
  EXPECT_THAT(asked, ElementsAre(HasSubstr("street.scene.json overrides the place of l2/sign")));
  EXPECT_EQ(text(), kSignedLamp);
}

TEST_F(WorkKept, AClosedSceneThatOverridesAPartCountsToo) {
  folder.write("square.scene.json", kSignedLamps);
  open(R"({"nodes": {}})");
  must(window->tabs().open(folder.path("signed.scene.json")));
  willAnswer("Cancel");
  dropRow("sign", "arm");
  EXPECT_THAT(asked, ElementsAre(HasSubstr("square.scene.json overrides the place of l2/sign")));
  selectNodes({"sign"});
  press("Ctrl+G");
  EXPECT_EQ(world().transform(node("sign")).position, Vec3(1, 1, 0));
  selectNodes({"arm"});
  press("Ctrl+G");
  EXPECT_EQ(world().transform(node("arm")).position, Vec3(0));
}

TEST_F(WorkKept, AParentThatAChoicePlacesAsks) {
  open(kStallChoices);
  willAnswer("Cancel");
  dropRow("goods", "post");
  EXPECT_THAT(asked, ElementsAre(HasSubstr("The choice shop gives post another place")));
  EXPECT_EQ(text(), kStallChoices);
  willAnswer("Move Anyway");
  moveNodes(stage(), {node("goods")}, node("g2"));
  EXPECT_THAT(asked.back(), HasSubstr("The choice ruin leaves out g2"));
  EXPECT_EQ(world().parent(node("goods")), node("g2"));
}

TEST_F(WorkKept, ASideThatWouldMisplaceARegroupedNodeIsNotOffered) {
  open();
  selectNodes({"lamp1", "lamp2"});
  press("Ctrl+G");
  QStringList offered;
  willAnswer("Use Mine", [&] {
    for (const QPushButton* button : QApplication::activeModalWidget()->findChildren<QPushButton*>())
      offered << button->text();
  });
  folder.write("street.scene.json", qt(kStreet).replace("[3, 0, 0]", "[3, 0, 3]").toStdString());
  ASSERT_TRUE(eventually([&] { return !asked.empty() && QApplication::activeModalWidget() == nullptr; }));
  EXPECT_THAT(asked[0], HasSubstr("give lamp2 different parents"));
  EXPECT_EQ(offered.join(", ").toStdString(), "Use Mine, Reload, Later");
  EXPECT_TRUE(near(positionOf("lamp2"), {3, 0, 0}));
}

TEST_F(WorkKept, ATileThatAChoiceChangesIsNotReplaced) {
  open(kStallChoices);
  chooseAsset("paving");
  press("Shift+B");
  dragBetween({0, 0.2, 2}, {4, 0.2, 2});
  EXPECT_THAT(named("g"), ElementsAre("goods", "g1", "g2"));
  EXPECT_THAT(notice(), HasSubstr("g2 has children or settings of its own"));
  chooseAsset("turf");
  press("B");
  clickAt({0, 0.2, 2}, Qt::ShiftModifier);
  EXPECT_THAT(notice(), HasSubstr("The choice shop changes g1"));
  EXPECT_TRUE(world().find("g1"));
}

TEST_F(WorkKept, DeletingWhatAChoiceChangesAsks) {
  open(kStallChoices);
  selectNodes({"post"});
  willAnswer("Cancel");
  press("Del");
  EXPECT_THAT(asked, ElementsAre(HasSubstr("The choice shop changes post.\nThe choice ruin changes flag.")));
  EXPECT_EQ(text(), kStallChoices);
}

TEST_F(WorkKept, TheInstancesArgumentIsReadOnlyInPlace) {
  editLampInPlace();
  stage().select({});
  EXPECT_TRUE(field<QLineEdit>("args.h")->isReadOnly());
  EXPECT_EQ(field<QLineEdit>("args.h")->text(), "3");
  EXPECT_FALSE(field<QLineEdit>("args.w")->isReadOnly());
}

TEST_F(WorkKept, WhatNoChoiceCanHoldSaysThatItReachesThemAll) {
  open(kStallChoices);
  const ChoiceEditing editing(stage(), "style", "plain");
  ASSERT_TRUE(stage().edit("Expose", {Edit::set("/", "env.exposure", 2)}));
  EXPECT_THAT(notice(), HasSubstr("for every choice"));
  willAnswer("Cancel");
  unpackPrefab(window.get(), stage(), node("goods"));
  EXPECT_THAT(asked, ElementsAre(HasSubstr("Unpack goods for every choice?")));
  EXPECT_EQ(steps(), 1U);
}

TEST_F(WorkKept, ApplyNamesTheFormulaThatItReplaces) {
  open(kSignedLamps);
  willAnswer("Cancel");
  applyOverrides(window.get(), stage(), node("l1/bulb"), "position");
  EXPECT_THAT(asked, ElementsAre(HasSubstr("nodes.bulb.position.1: h becomes 3.5")));
}

TEST_F(WorkKept, RetargetAsksBeforeItReplacesAnOverride) {
  open(kSignedLamps);
  const Override stale{Override::Kind::Stale, "l1/gone", "overrides.gone",
                       written("l1")["overrides"]["gone"]};
  willAnswer("Cancel");
  retargetOverride(stage(), node("l1"), stale, node("l1/bulb"));
  EXPECT_THAT(asked, ElementsAre(HasSubstr("l1/bulb, position: [0, 3.5, 0] becomes [9, 0, 0]")));
  EXPECT_EQ(text(), kSignedLamps);
}

TEST_F(WorkKept, ACutNodeIsPastedWhereItStood) {
  openYard(R"("post": {"position": [-2, 0, 0], "children": {"flag": {"position": [0, 1, 0]}}},)");
  selectNodes({"flag"});
  press("Ctrl+X");
  press("Ctrl+V");
  EXPECT_FALSE(world().parent(node("flag")));
  EXPECT_TRUE(near(positionOf("flag"), {-2, 1, 0}));
  EXPECT_THAT(selection(), ElementsAre("flag"));
  selectNodes({"post"});
  press("Del");
  press("Ctrl+V");
  EXPECT_THAT(notice(), HasSubstr("keep their local positions"));
  expectUndoneIn(4);
}

TEST_F(WorkKept, AMoveThatShearsSaysSo) {
  openYard(
      R"("wide": {"scale": [3, 1, 1]}, "square": {"eulerAngles": [0, 90, 0]}, "askew": {"eulerAngles": [0, 45, 0]},)");
  dropRow("square", "wide");
  EXPECT_EQ(notice(), "");
  dropRow("askew", "wide");
  EXPECT_THAT(notice(), HasSubstr("askew has changed its shape"));
}

TEST_F(WorkKept, ACopyThatLacksTheChoiceOnShowSaysSo) {
  editLampInPlace();
  selectNodes({"bulb"});
  press("Ctrl+D");
  EXPECT_EQ(world().transform(node("bulb2")).scale, Vec3(1));
  EXPECT_THAT(notice(), HasSubstr("The choice b changes bulb. A copy does not get"));
}

}  // namespace
}  // namespace diorama::editor
