#include <QImage>
#include <QMenu>
#include <QToolButton>
#include <algorithm>
#include <cmath>
#include <string>

#include "building_test.hpp"

namespace diorama::editor {
namespace {

using Arranging = BuildingTest;

constexpr const char* kCartAndTable = R"("cart": { "prefab": "cart.scene.json", "position": [-3, 0.25, 0] },
    "table": { "mesh": { "kind": "box", "size": [2, 1, 2] }, "position": [2, 0.5, 0] },)";

TEST_F(Arranging, AnAddedAssetStandsOnItsLowestPoint) {
  openYard();
  viewport().placeAsset(folder.path("cart.scene.json"));
  EXPECT_FLOAT_EQ(positionOf("cart").y, 0.25F);
}

TEST_F(Arranging, ASecondAddedThingStandsOnTheGroundAndNotOnTheFirst) {
  // The middle of the view passes through (0, 0.5, 0.547).
  openYard(R"("deck": { "mesh": { "kind": "box", "size": [6, 0.5, 6] }, "position": [0, 0.25, 0] },)");
  command("Add Cylinder");
  command("Add Cone");
  EXPECT_NEAR(world().bounds(node("cone")).min.y, 0.5, 1e-3);
  EXPECT_NEAR(positionOf("cone").x, 0, 0.01);
  EXPECT_NEAR(positionOf("cone").z, 0.547, 0.01);
}

TEST_F(Arranging, DroppingKeepsAPileInOrderRaisesWhatHasSunkAndOverridesAPart) {
  openYard(R"("peg": { "mesh": { "kind": "box", "size": [0.5, 1, 0.5] }, "position": [0, 3, 0] },
    "lid": { "mesh": { "kind": "box", "size": [3, 0.2, 3] }, "position": [0, 6, 0] },
    "sunk": { "prefab": "cart.scene.json", "position": [4, 0.1, 0] },
    "lamp": { "prefab": "lamp.scene.json", "position": [-4, 1, 0] },
    "fixed": { "mesh": { "kind": "box" }, "position": [8, 5, 0], "locked": true },)");
  selectNodes({"lid", "peg", "sunk", "lamp/pole", "fixed"});
  press("End");
  EXPECT_EQ(written("peg")["position"].text(), "[0, 0.5, 0]");
  EXPECT_EQ(written("lid")["position"].text(), "[0, 1.1, 0]");
  EXPECT_EQ(written("sunk")["position"].text(), "[4, 0.25, 0]");
  EXPECT_EQ(written("lamp")["overrides"].text(), R"({"pole": {"position": [0, 0, 0]}})");
  EXPECT_EQ(positionOf("fixed").y, 5);
  EXPECT_THAT(notice(), HasSubstr("Locked"));
  press("End");
  clickRow("lid");
  press("End");
  EXPECT_THAT(selection(), ElementsAre("ground")) << "the outliner keeps the key";
  expectUndoneIn(1);
}

TEST_F(Arranging, AComputedHeightIsNotDropped) {
  open(start = R"({"diorama": 2, "params": {"high": 3},
    "nodes": {"box": {"mesh": {"kind": "box"}, "position": [0, {"$param": "high"}, 0]}}})");
  selectNodes({"box"});
  press("End");
  EXPECT_THAT(notice(), HasSubstr("is computed"));
  expectUndoneIn(0);
}

TEST_F(Arranging, NodesAreAlignedWithTheLastAndDistributedBetweenTheOutermost) {
  openYard(R"("a": { "mesh": { "kind": "box" }, "position": [-4, 0, 1] },
    "b": { "mesh": { "kind": "box", "size": [1, 1, 3] }, "position": [5, 0, 2] },
    "c": { "mesh": { "kind": "box", "size": [1, 1, 2] }, "position": [4, 0, -3] },)");
  selectNodes({"a", "b", "c"});
  command("Align Least Z");
  command("Distribute Along X");
  EXPECT_TRUE(near(positionOf("a"), {-4, 0, -3.5}));
  EXPECT_TRUE(near(positionOf("b"), {5, 0, -2.5}));
  EXPECT_TRUE(near(positionOf("c"), {0.5, 0, -3}));
  expectUndoneIn(2);
}

TEST_F(Arranging, CopiesStandInTheOrderOfTheirNumbers) {
  openYard(R"("bush": { "prefab": "cart.scene.json" },)");
  selectNodes({"bush"});
  press("Ctrl+D");
  selectNodes({"bush2", "bush"});
  press("Ctrl+D");
  EXPECT_THAT(selection(), ElementsAre("bush4", "bush3"));
  selectNodes({"bush"});
  press("Ctrl+D");
  EXPECT_THAT(named(""), ElementsAre("view", "bush", "bush2", "bush3", "bush4", "bush5", "ground"));
  expectUndoneIn(3);
}

TEST_F(Arranging, DuplicatingAgainRepeatsTheMoveAndTheTurn) {
  openYard(kCartAndTable);
  selectNodes({"cart"});
  press("Ctrl+Shift+D");
  EXPECT_THAT(notice(), HasSubstr("Duplicate something"));
  press("Ctrl+D");
  stage().edit("Move", {Edit::set("cart2", "position", Vec3(-1, 0.25, 0)),
                        Edit::set("cart2", "eulerAngles", Vec3(0, 90, 0))});
  press("Ctrl+Shift+D");
  press("Ctrl+Shift+D");
  EXPECT_TRUE(near(positionOf("cart3"), {-1, 0.25, -2}));
  EXPECT_TRUE(near(positionOf("cart4"), {-3, 0.25, -2}));
  selectNodes({"table"});
  press("Ctrl+Shift+D");
  EXPECT_TRUE(near(positionOf("table2"), {0, 0.5, 0}));
  expectUndoneIn(5);
}

TEST_F(Arranging, ADraggedNodeClimbsOntoSurfacesAndLeansWithShift) {
  openYard(
      std::string(kCartAndTable) +
      R"("slope": { "mesh": { "kind": "plane", "size": [3, 3] }, "position": [0, 1, -4], "eulerAngles": [30, 0, 0] },)");
  press("Shift+V");
  dragBetween({-3, 0, 0}, {2, 1, 0}, Qt::ControlModifier);
  EXPECT_THAT(selection(), ElementsAre("cart"));
  EXPECT_EQ(written("cart")["position"].text(), "[2, 1.25, 0]");
  mouse(QTest::MousePress, &viewport(), pixelOf({2, 1, 0}));
  mouse(QTest::MouseMove, &viewport(), pixelOf({0, 1, -4}), Qt::NoButton, Qt::ShiftModifier);
  mouse(QTest::MouseRelease, &viewport(), pixelOf({0, 1, -4}));
  EXPECT_EQ(written("cart")["eulerAngles"].text(), "[30, 0, 0]");
  EXPECT_NEAR(glm::dot(positionOf("cart") - Vec3(0, 1, -4), Vec3(0, std::sqrt(0.75), 0.5)), 0.25, 2e-3);
  expectUndoneIn(2);
}

TEST_F(Arranging, AVertexMeetsAVertex) {
  openYard(kCartAndTable);
  press("V");
  dragBetween({-2.75, 0.5, 0.25}, {1, 1, 1});
  EXPECT_EQ(written("cart")["position"].text(), "[0.75, 0.75, 0.75]");
  expectUndoneIn(1);
}

TEST_F(Arranging, AnyStepCanBeTyped) {
  openYard(kCartAndTable);
  QAction* other = find<QToolButton>("stepm")->menu()->actions().last();
  willAnswer("-1");
  other->trigger();
  EXPECT_THAT(notice(), HasSubstr("is no step"));
  willAnswer("1.7");
  other->trigger();
  press("Shift+V");
  dragBetween({-3, 0, 0}, {-1.5, 0, 3});
  EXPECT_EQ(written("cart")["position"].text(), "[-1.7, 0.25, 3.4]");
}

TEST_F(Arranging, ARouteIsDrawnEditedAndFollowed) {
  openYard(R"("cart": { "prefab": "cart.scene.json", "position": [-4, 0.25, -4] },
    "cart2": { "prefab": "cart.scene.json", "position": [-3, 0.25, -4] },)");
  press("Y");
  press("P");
  for (const Vec3 point : {Vec3(-2, 0, 0), Vec3(2, 0, 0), Vec3(2, 0, 3), Vec3(0, 0, 0)}) clickAt(point);
  EXPECT_THAT(named("route"), ElementsAre("route1", "route1_1", "route1_4", "route1_2", "route1_3"));
  dragBetween({0, 0, 0}, {0, 0, -2});
  EXPECT_EQ(written("route1")["children"]["route1_4"].text(), R"({"position": [0, 0, -2]})");
  clickAt({0, 0, -2}, Qt::ShiftModifier);
  press("Return");
  EXPECT_TRUE(selection().empty());

  // The triangle has the sides 4, 3 and 5.
  selectNodes({"cart", "route1", "cart2"});
  command("Follow Route");
  EXPECT_EQ(written("cart2")["components"].text(),
            R"({"FollowPath": {"path": {"$ref": "route1"}, "offset": 6}})");
  // They stand where play starts them, and look along the route.
  EXPECT_TRUE(near(positionOf("cart"), {-2, 0.25, 0}));
  EXPECT_EQ(written("cart")["eulerAngles"].text(), "[0, -90, 0]");
  EXPECT_TRUE(near(positionOf("cart2"), {2, 0.25, 2}));
  selectNodes({"cart"});
  clickAt({-2, 0.25, 3});
  EXPECT_TRUE(near(positionOf("route1_4"), {-2, 0.25, 3}));
  expectUndoneIn(8);
}

TEST_F(Arranging, AFinishedRouteKeepsItsLine) {
  openYard();
  press("P");
  for (const Vec3 point : {Vec3(-3, 0, 2.5), Vec3(3, 0, 2.5)}) clickAt(point);
  press("Return");
  press("Esc");
  const auto showsLine = [&] {
    const QImage patch = viewport().grab(QRect(pixelOf({1.5, 0, 2.5}) - QPoint(0, 2), QSize(1, 5))).toImage();
    int most = 0;
    for (int y = 0; y < patch.height(); ++y)
      most = std::max(most, patch.pixelColor(0, y).red() - patch.pixelColor(0, y).blue());
    return most > 80;
  };
  EXPECT_TRUE(eventually(showsLine));
  selectNodes({"route1"});
  press("H");
  EXPECT_FALSE(showsLine());
}

TEST_F(Arranging, ASmoothedRouteKeepsItsStraights) {
  openYard(R"("lane": { "children": { "a": {}, "b": { "position": [8, 0, 0] }, "c": { "position": [8, 0, 8] },
      "d": { "position": [0, 0, 8] } } },
    "cart": { "prefab": "cart.scene.json", "components": { "FollowPath": { "path": { "$ref": "lane" }, "offset": 4 } } },)");
  selectNodes({"cart"});
  command("Smooth Route");
  EXPECT_EQ(written("cart")["components"]["FollowPath"]["smooth"], Value(true));
  const std::vector<NodeId> points = world().children(node("lane"));
  ASSERT_EQ(points.size(), 12);
  EXPECT_TRUE(near(world().transform(points[1]).position, {1, 0, 0}));
  EXPECT_TRUE(near(world().transform(points[2]).position, {7, 0, 0}));
  EXPECT_TRUE(near(world().transform(points[11]).position, {0, 0, 1}));
  command("Smooth Route");
  EXPECT_EQ(world().children(node("lane")).size(), 12);
  // Through the four corners alone, the curve would pass a metre outside the square here.
  press("F7");
  EXPECT_NEAR(positionOf("cart").x, 4, 0.1);
  EXPECT_NEAR(positionOf("cart").z, 0, 1e-4);
  press("F8");
  expectUndoneIn(1);
}

TEST_F(Arranging, AColliderIsSizedByItsHandles) {
  openYard(
      R"("crate": { "mesh": { "kind": "box" }, "position": [-2, 1, 0], "scale": 2, "components": { "Collider": {} } },
    "ball": { "mesh": { "kind": "sphere", "radius": 1 }, "position": [3, 1, 0], "components": { "Collider": {} } },)");
  press("Y");
  press("C");
  clickAt({-2.5, 2, -0.5});
  dragBetween({-1, 1, 0}, {0, 1, 0});
  EXPECT_EQ(written("crate")["components"]["Collider"].text(),
            R"({"shape": "box", "size": [1.5, 1, 1], "offset": [0.25, 0, 0]})");
  const auto hit = stage().game().cast({}, {1, 1, 0}, {-9, 1, 0});
  ASSERT_TRUE(hit);
  EXPECT_NEAR(hit->point.x, 0, 1e-3);
  selectNodes({"ball"});
  dragBetween({4, 1, 0}, {4.5, 1, 0});
  EXPECT_EQ(written("ball")["components"]["Collider"].text(), R"({"shape": "sphere", "radius": 1.5})");
  expectUndoneIn(2);
}

TEST_F(Arranging, TheSelectionFallsAndSettlesWithoutColliders) {
  openYard(R"("table": { "mesh": { "kind": "cylinder", "radius": 2, "height": 1 }, "position": [4, 0.5, 0] },
    "low": { "mesh": { "kind": "box" }, "position": [4, 2, 0] },
    "high": { "prefab": "cart.scene.json", "position": [4, 3, 0] },
    "tilted": { "mesh": { "kind": "box", "size": [2, 0.4, 1] }, "position": [-3, 2, 0], "eulerAngles": [0, 0, 25] },)");
  selectNodes({"low", "high", "tilted"});
  press("Shift+End");
  EXPECT_TRUE(near(positionOf("low"), {4, 1.5, 0}, 0.03F));
  EXPECT_TRUE(near(positionOf("high"), {4, 2.25, 0}, 0.05F));
  EXPECT_NEAR(positionOf("tilted").y, 0.2, 0.005);
  EXPECT_NEAR(world().worldMatrix(node("tilted")).axis(1).y, 1, 1e-3);
  EXPECT_THAT(text(), Not(HasSubstr("components")));
  EXPECT_EQ(notice(), "");
  expectUndoneIn(1);
}

}  // namespace
}  // namespace diorama::editor
