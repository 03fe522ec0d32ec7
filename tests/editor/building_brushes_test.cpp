#include <QDockWidget>
#include <QLabel>
#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <set>
#include <string>
#include <vector>

#include "building_test.hpp"

namespace diorama::editor {
namespace {

class Brushes : public BuildingTest {
 protected:
  Brushes() {
    for (const std::string name : {"road", "lawn"}) {
      folder.write(
          name + ".scene.json",
          R"({"nodes": {"slab": {"mesh": {"kind": "box", "size": [2, 0.2, 2]}, "position": [0, 0.1, 0]}}})");
    }
    folder.write("post.scene.json", R"({"diorama": 2,
      "params": {"tall": {"type": "integer", "default": 1, "min": 1, "max": 3}},
      "variants": {"look": {"plain": {}, "bare": {"cap": {"removed": true}}}},
      "nodes": {"cap": {}, "stem": {"mesh": {"kind": "box", "size": [0.1, {"$param": "tall"}, 0.1]}}}})");
  }

  void setBrush(const QString& name, const QString& value) const {
    auto* box = find("brush " + name);
    box->setFocus();
    press("Ctrl+A");
    type(value);
    press("Return");
  }
  void flipBrush(const QString& name) const {
    find("brush " + name)->setFocus();
    press("Space");
  }
  std::size_t linesAdded() const {
    return static_cast<std::size_t>(std::ranges::count(text(), '\n') - std::ranges::count(start, '\n'));
  }
};

TEST_F(Brushes, AStampRestsOnItsLowestPointUnderTheChosenParent) {
  openYard(R"("props": { "position": [1, 2, 0], "scale": 2 },)");
  press("B");
  clickAt({0, 0, 0});
  EXPECT_THAT(notice(), HasSubstr("Click an asset"));
  chooseAsset("cart");
  clickAt({-2, 0, 1}, Qt::ControlModifier);
  EXPECT_EQ(written("cart").text(), R"({"prefab": "cart.scene.json", "position": [-2, 0.25, 1]})");

  clickRow("props");
  click(find("brushUseSelected"));
  press("]");
  clickAt({3, 0, 2}, Qt::ControlModifier);
  EXPECT_EQ(
      written("props")["children"]["cart2"].text(),
      R"({"prefab": "cart.scene.json", "position": [1, -0.875, 1], "eulerAngles": [0, -15, 0], "scale": 0.5})");
  clickAt({-2, 0.5, 1}, Qt::ShiftModifier);
  EXPECT_THAT(named("cart"), ElementsAre("cart2"));
  press("Esc");
  EXPECT_EQ(viewport().settings().tool, Tool::Move);
  EXPECT_FALSE(window->findChild<QDockWidget*>("Brush")->isVisible());
  expectUndoneIn(3);
}

TEST_F(Brushes, AStampKeepsTheTransformOfItsPrefabsRootAndLeansWithASlope) {
  folder.write("log.scene.json", R"({"diorama": 2, "root": {"mesh": {"kind": "box", "size": [0.2, 1, 0.2]},
    "eulerAngles": [0, 0, 90], "scale": 2}})");
  openYard(
      R"("slope": { "mesh": { "kind": "plane", "size": [4, 4] }, "position": [3, 2, 0], "eulerAngles": [0, 0, 30] },)");
  chooseAsset("log");
  press("B");
  clickAt({-2, 0, 0}, Qt::ControlModifier);
  EXPECT_EQ(written("log").text(), R"({"prefab": "log.scene.json", "position": [-2, 0.2, 0]})");
  flipBrush("Lean with the surface");
  clickAt({3, 2, 0});
  EXPECT_TRUE(near(world().worldMatrix(node("log2")).axis(0), {-1, std::sqrt(3.F), 0}, 1e-3F));
  EXPECT_NEAR(glm::dot(positionOf("log2") - Vec3(3, 2, 0), Vec3(-0.5, std::sqrt(0.75), 0)), 0.2, 2e-3);
}

TEST_F(Brushes, TilesFillEachCellOnceAndAreTurnedReplacedAndErased) {
  openYard(R"("cart": { "prefab": "cart.scene.json", "position": [-4, 0.25, 0] },)");
  chooseAsset("road");
  press("Shift+B");
  dragBetween({-4, 0.5, 0}, {4.3, 0.5, 0.3});
  EXPECT_EQ(written("road").text(), R"({"prefab": "road.scene.json", "position": [-4, 0, 0]})");
  for (const int i : {2, 3, 4, 5})
    EXPECT_TRUE(near(positionOf("road" + std::to_string(i)), {2 * i - 6, 0, 0}));
  EXPECT_EQ(linesAdded(), 5);
  const std::string painted = text();
  dragBetween({4, 0.2, 0}, {0, 0.2, 0});
  EXPECT_EQ(text(), painted);
  EXPECT_EQ(steps(), 1);

  press("[");
  clickAt({2, 0.2, 0});
  EXPECT_EQ(written("road4")["eulerAngles"].text(), "[0, 90, 0]");
  chooseAsset("lawn");
  dragBetween({0, 0.2, 0}, {0, 0.2, 2});
  EXPECT_EQ(notice(), "");
  EXPECT_TRUE(near(positionOf("lawn"), {0, 0, 0}));
  EXPECT_TRUE(near(positionOf("lawn2"), {0, 0, 2}));
  dragBetween({0, 0.2, 0}, {-4, 0.2, 0}, Qt::ShiftModifier);
  EXPECT_THAT(named(""), ElementsAre("view", "cart", "ground", "road4", "road5", "lawn2"));
  expectUndoneIn(4);
}

TEST_F(Brushes, WithCtrlTilesFillOrLeaveARectangle) {
  openYard();
  chooseAsset("road");
  press("Shift+B");
  hold(&viewport(), pixelOf({2, 0, 2}), pixelOf({-2, 0, 0}), Qt::LeftButton, Qt::ControlModifier);
  press("Esc");
  mouse(QTest::MouseRelease, &viewport(), pixelOf({-2, 0, 0}));
  EXPECT_EQ(text(), start);
  dragBetween({2, 0, 2}, {-2, 0, 0}, Qt::ControlModifier);
  ASSERT_EQ(named("road").size(), 6);
  EXPECT_TRUE(near(positionOf("road"), {-2, 0, 0}));
  EXPECT_TRUE(near(positionOf("road4"), {-2, 0, 2}));
  dragBetween({0, 0.2, 0}, {2, 0.2, 2}, Qt::ControlModifier | Qt::ShiftModifier);
  EXPECT_THAT(named("road"), ElementsAre("road", "road4"));
  expectUndoneIn(2);
}

TEST_F(Brushes, ABrushFollowsItsAssetThroughARenameAndItsUndo) {
  folder.write("diorama.project.json", "{}");
  openYard();
  chooseAsset("cart");
  willAnswer("wagon");
  willAnswer("Write Files");
  press("F2");
  viewport().setFocus();
  press("B");
  clickAt({0, 0, 0});
  EXPECT_EQ(written("wagon")["prefab"], Value("wagon.scene.json"));
  press("Ctrl+Z");
  press("Ctrl+Z");
  clickAt({2, 0, 0});
  EXPECT_EQ(written("cart")["prefab"], Value("cart.scene.json"));
}

TEST_F(Brushes, OnlyAPlainTileOnItsCellsCentreIsReplacedOrErased) {
  folder.write("mat.scene.json", R"({"diorama": 2,
    "root": {"mesh": {"kind": "box", "size": [2, 0.2, 2]}, "tags": ["soft"]}})");
  openYard(R"("askew": { "prefab": "lawn.scene.json", "position": [-5.7, 0, 0.2] },
    "tagged": { "prefab": "lawn.scene.json", "position": [-4, 0, 0], "tags": ["goal"] },
    "laden": { "prefab": "lawn.scene.json", "position": [-2, 0, 0], "children": { "spot": {} } },
    "dyed": { "prefab": "lawn.scene.json", "overrides": { "slab": { "material": { "color": "#f00" } } } },
    "plain": { "prefab": "mat.scene.json", "position": [2, 0.1, 0], "eulerAngles": [0, 90, 0] },
    "spun": { "prefab": "lawn.scene.json", "position": [4, 0, 0], "components": { "Spin": {} } },)");
  chooseAsset("road");
  press("Shift+B");
  dragBetween({-6, 0.2, 0}, {4, 0.2, 0});
  EXPECT_THAT(notice(), HasSubstr("spun has children or settings of its own"));
  EXPECT_THAT(named("road"), ElementsAre("road", "road2"));
  EXPECT_TRUE(near(positionOf("road"), {-6, 0, 0}));
  EXPECT_TRUE(near(positionOf("road2"), {2, 0, 0}));
  dragBetween({-6, 0.2, 0}, {4, 0.2, 0}, Qt::ShiftModifier);
  EXPECT_THAT(named(""), ElementsAre("view", "askew", "tagged", "laden", "spot", "dyed", "spun", "ground"));
  expectUndoneIn(2);
}

TEST_F(Brushes, AGroupedTileIsReplacedInItsGroupAndWhatStandsOnItStays) {
  openYard(R"("a": { "prefab": "lawn.scene.json", "position": [-2, 0, 0] },
    "b": { "prefab": "lawn.scene.json", "position": [2, 0, 0] },
    "decks": { "children": { "deck": { "prefab": "lawn.scene.json", "position": [2, 0.2, 0] } } },)");
  selectNodes({"a", "b"});
  press("Ctrl+G");
  chooseAsset("road");
  press("Shift+B");
  dragBetween({-2, 0.2, 0}, {2, 0.2, 0});
  EXPECT_THAT(named(""), ElementsAre("view", "group", "road", "road3", "decks", "deck", "ground", "road2"));
  EXPECT_EQ(written("group")["children"]["road3"]["position"].text(), "[4, 0, 0]");
  expectUndoneIn(2);
}

TEST_F(Brushes, EachBrushHasItsOwnTurnAndAHalfTurnIs180) {
  openYard();
  chooseAsset("road");
  press("Shift+B");
  press("]");
  press("]");
  clickAt({0, 0, 0});
  EXPECT_EQ(written("road")["eulerAngles"].text(), "[0, 180, 0]");
  press("B");
  clickAt({4, 0, 0});
  EXPECT_FALSE(written("road2").find("eulerAngles"));
  setBrush("Turn", "180");
  clickAt({-4, 0, 0});
  EXPECT_EQ(written("road3")["eulerAngles"].text(), "[0, 180, 0]");
}

TEST_F(Brushes, ALockedTileStaysAndEscapeTakesAStrokeBack) {
  openYard(R"("kept": { "prefab": "lawn.scene.json", "locked": true },)");
  chooseAsset("road");
  press("Shift+B");
  hold(&viewport(), pixelOf({-2, 0, 0}), pixelOf({2, 0, 0}));
  EXPECT_THAT(named("road"), ElementsAre("road", "road2"));
  EXPECT_THAT(notice(), HasSubstr("locked"));
  press("Esc");
  mouse(QTest::MouseRelease, &viewport(), pixelOf({2, 0, 0}));
  EXPECT_EQ(viewport().settings().tool, Tool::Tiles);
  expectUndoneIn(0);
}

TEST_F(Brushes, InALayerABasesTileIsReplacedByAnOverride) {
  const std::string base = R"({"diorama": 2, "nodes": {
    "view": {"camera": {}, "position": [0, 14, 10], "eulerAngles": [-55, 0, 0]},
    "old": {"prefab": "lawn.scene.json"}}})";
  folder.write("base.scene.json", base);
  open(start = R"({"diorama": 2, "root": {"prefab": "base.scene.json"}})");
  chooseAsset("road");
  press("Shift+B");
  dragBetween({0, 0.2, 0}, {2, 0.2, 0});
  EXPECT_FALSE(world().find("old"));
  EXPECT_TRUE(near(positionOf("road"), {0, 0, 0}));
  EXPECT_TRUE(near(positionOf("road2"), {2, 0, 0}));
  EXPECT_EQ(stage().workspace().unsaved().size(), 1);
  expectUndoneIn(1);
}

TEST_F(Brushes, AScatterHasItsDensityAndVariesTurnScaleAndArguments) {
  openYard();
  chooseAsset("post");
  press("Ctrl+B");
  setBrush("Radius", "3");
  setBrush("Density", "4");
  setBrush("Spacing", "0");
  setBrush("Random turn", "90");
  setBrush("argument tall", "2..9");
  clickAt({0, 0, 0});
  EXPECT_THAT(notice(), HasSubstr("cannot give “2..9” to tall"));
  setBrush("argument tall", "2..3");
  setBrush("argument look", "*");
  clickAt({0, 0, 0});

  // The disc has 28.3 square metres. Only the 48 squares on its rim are in doubt, so the count is close.
  const std::vector<std::string> posts = named("post");
  EXPECT_NEAR(static_cast<double>(posts.size()), 113, 20);
  EXPECT_EQ(linesAdded(), posts.size());
  std::set<std::string> arguments;
  Bounds turnsAndScales;
  for (const std::string& post : posts) {
    const Transform place = world().transform(node(post));
    EXPECT_LT(std::hypot(place.position.x, place.position.z), 3.1);
    EXPECT_NEAR(world().bounds(node(post)).min.y, 0, 1e-3);
    arguments.insert(world().arguments(node(post)).text());
    turnsAndScales.add(Vec3(toEuler(place.rotation).y, place.scale.x, 0));
  }
  EXPECT_EQ(arguments.size(), 4);
  EXPECT_NEAR(turnsAndScales.min.x, -37, 8.1);
  EXPECT_NEAR(turnsAndScales.max.x, 37, 8.1);
  EXPECT_NEAR(turnsAndScales.min.y, 0.84, 0.041);
  EXPECT_NEAR(turnsAndScales.max.y, 1.16, 0.041);
  expectUndoneIn(1);
}

TEST_F(Brushes, AScatterKeepsItsSpacingAcrossStrokesAndToItsFirstSurface) {
  openYard(R"("path": { "prefab": "road.scene.json" },)");
  chooseAsset("cart");
  press("Ctrl+B");
  setBrush("Density", "8");
  setBrush("Spacing", "1");
  flipBrush("Keep to the first surface");
  dragBetween({-3, 0, 0}, {3, 0, 0});
  dragBetween({3, 0, 0}, {-3, 0, 0});
  const std::vector<std::string> carts = named("cart");
  EXPECT_GT(carts.size(), 12);
  for (const std::string& cart : carts) {
    const Vec3 at = positionOf(cart);
    EXPECT_GE(std::max(std::abs(at.x), std::abs(at.z)), 0.999) << "on the path";
    EXPECT_NEAR(world().bounds(node(cart)).min.y, 0, 1e-3);
    for (const std::string& other : carts) {
      const Vec3 apart = positionOf(other) - at;
      EXPECT_TRUE(other == cart || std::hypot(apart.x, apart.z) > 0.998);
    }
  }
  press("]");
  press("]");
  dragBetween({-3, 0, 0}, {3, 0, 0}, Qt::ShiftModifier);
  EXPECT_THAT(named(""), ElementsAre("view", "path", "ground"));
}

TEST_F(Brushes, ASceneIsNotPaintedIntoItselfAndHoveringKeepsTheRedo) {
  openYard();
  chooseAsset("cart");
  press("B");
  clickAt({0, 0, 0});
  press("Ctrl+Z");
  chooseAsset("street");
  clickAt({1, 0, 0});
  EXPECT_NE(notice(), "");
  chooseAsset("road");
  mouse(QTest::MouseMove, &viewport(), pixelOf({2, 0, 0}), Qt::NoButton);
  EXPECT_TRUE(stage().workspace().canRedo());
  EXPECT_TRUE(stage().workspace().unsaved().empty());
  press("Ctrl+S");
  EXPECT_EQ(folder.read("street.scene.json"), start);
}

TEST_F(Brushes, NothingIsPaintedOrDroppedWhileTheSceneIsPaused) {
  openYard(R"("high": { "mesh": { "kind": "box" }, "position": [0, 3, 0] },)");
  chooseAsset("cart");
  press("B");
  press("F7");
  clickAt({0, 3.5, 0});
  EXPECT_THAT(selection(), ElementsAre("high"));
  press("End");
  EXPECT_EQ(text(), start);
  press("F8");
  clickAt({0, 3.5, 0}, Qt::ControlModifier);
  EXPECT_TRUE(near(positionOf("cart"), {0, 3.75, 0}));
}

}  // namespace
}  // namespace diorama::editor
