// Assets, problems, history, statistics and play.

#include <QAbstractItemModel>
#include <QApplication>
#include <QDragEnterEvent>
#include <QDragLeaveEvent>
#include <QDropEvent>
#include <QEvent>
#include <QIcon>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QListWidget>
#include <QMenuBar>
#include <QMimeData>
#include <QModelIndex>
#include <QPlainTextEdit>
#include <QPoint>
#include <QString>
#include <QTextBlock>
#include <QTextCursor>
#include <QToolButton>
#include <memory>
#include <string>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

class PanelsTest : public EditorTest {
 protected:
  /// The asset that a search leaves.
  QModelIndex assetNamed(const QString& name) const {
    enter(find("assetSearch"), name);
    const QAbstractItemModel* model = find<QListView>("assets")->model();
    if (!eventually([&] { return model->rowCount() == 1; })) throw std::runtime_error("no such asset");
    return model->index(0, 0);
  }

  /// QTest cannot drive the window system's drag, so the viewport is sent the events of one.
  void dragAsset(const QString& name, QPoint to, bool drop = true) const {
    const QModelIndex asset = assetNamed(name);
    const std::unique_ptr<QMimeData> data(asset.model()->mimeData({asset}));
    QDragEnterEvent entered({5, 5}, Qt::CopyAction, data.get(), Qt::LeftButton, {});
    QDropEvent dropped(to, Qt::CopyAction, data.get(), Qt::LeftButton, {});
    QDragLeaveEvent left;
    QApplication::sendEvent(&viewport(), &entered);
    QApplication::sendEvent(&viewport(), drop ? static_cast<QEvent*>(&dropped) : &left);
  }
};

TEST_F(PanelsTest, AnAssetLandsOnTheSurfaceUnderThePointer) {
  folder.write("scripts/blink.lua", "return { fields = { rate = 2 } }");
  open();
  press("7");
  dragAsset("lamp", pixelOf({0.2, 1, 0.2}), false);
  EXPECT_EQ(text(), kStreet);
  dragAsset("lamp", pixelOf({0.2, 1, 0.2}));
  EXPECT_EQ(written("lamp")["prefab"].asString(), "lamp.scene.json");
  EXPECT_TRUE(near(positionOf("lamp"), {0.2, 1, 0.2}, 0.03F));
  EXPECT_EQ(steps(), 1);

  dragAsset("blink", pixelOf({3, 3, 0}));
  EXPECT_EQ(written("lamp2")["components"].text(), R"({"Blink": {}})");
  EXPECT_EQ(stage().scene().settings()["scripts"].text(), R"({"Blink": "scripts/blink.lua"})");
  dragAsset("street", {50, 50}, false);
  EXPECT_EQ(steps(), 2) << "a scene cannot hold itself";
}

TEST_F(PanelsTest, AVariantsThumbnailFollowsItsBase) {
  const auto paintBall = [&](const std::string& color) {
    must(writeFile(folder.path("ball.scene.json"),
                   R"({"nodes": {"a": {"mesh": {"kind": "sphere"}, "material": {"unlit": true, "color": ")" +
                       color + R"("}}}})"));
  };
  paintBall("#0f0");
  folder.write("marble.scene.json", R"({"diorama": 2, "root": {"prefab": "ball.scene.json"}})");
  open(starterScene());
  const auto middle = [&] {
    return assetNamed("marble")
        .data(Qt::DecorationRole)
        .value<QIcon>()
        .pixmap(64)
        .toImage()
        .pixelColor(32, 32);
  };
  ASSERT_TRUE(eventually([&] { return middle().green() > 200; }));
  paintBall("#ff0000");
  EXPECT_TRUE(eventually([&] { return middle().red() > 200; }));
}

TEST_F(PanelsTest, AssetsGetThumbnailsAndTheMenuAddsShapesThatStandOnTheGround) {
  folder.write(
      "ball.scene.json",
      R"({"nodes": {"a": {"mesh": {"kind": "sphere"}, "material": {"color": "#0f0", "unlit": true}}}})");
  open(starterScene());
  const QModelIndex ball = assetNamed("ball");
  EXPECT_TRUE(eventually([&] {
    return ball.data(Qt::DecorationRole).value<QIcon>().pixmap(64).toImage().pixelColor(32, 32).green() > 200;
  }));
  click(window->menuBar(), window->menuBar()->actionGeometry(window->menuBar()->actions()[2]).center());
  choose("Box");
  EXPECT_THAT(selection(), ElementsAre("box"));
  EXPECT_TRUE(near(positionOf("box"), {0, 0.5, 0}, 0.01F));
}

TEST_F(PanelsTest, APrefabIsEditedInATabAndTheSceneFollows) {
  open();
  clickRow("lamp2");
  const World& street = world();
  click(find("openPrefab"));
  ASSERT_EQ(window->tabs().count(), 2);
  clickRow("bulb");
  enter(field<QLineEdit>("position", "y"), "4");
  EXPECT_TRUE(near(street.worldMatrix(street.find("lamp1/bulb")).position(), {-3, 4, 0}));
  EXPECT_EQ(folder.read("lamp.scene.json"), kLamp);
  willAnswer("Discard");
  press("Ctrl+W");
  EXPECT_EQ(window->tabs().count(), 1);
  EXPECT_TRUE(eventually([&] { return positionOf("lamp1/bulb").y == 2.5F; }));
}

TEST_F(PanelsTest, ALargeSceneIsCheckedOnceItIsOnShow) {
  open();
  must(window->tabs().open(folder.write(
      "large.scene.json",
      "//" + std::string(300'000, '-') + "\n" + R"({"nodes": {"a": {"prefab": "gone.scene.json"}}})")));
  const QToolButton* count = window->findChild<QToolButton*>("problemCount");
  EXPECT_EQ(count->text(), "No problems");
  EXPECT_TRUE(eventually([&] { return count->text() == "1 problem"; }));
  EXPECT_TRUE(eventually([&] { return window->outliner().markOf(0) == "broken"; }));
}

TEST_F(PanelsTest, AProblemLeadsToItsNodeAndLineAndASaveKeepsWhatDidNotLoad) {
  open(R"({"nodes": {
    "crate": {"mesh": {"kind": "box"}},
    "shed": {"children": {
      "ghost": {"prefab": "gone.scene.json", "overrides": {"arm": {"scale": 2}}}}},
    "last": {}}})");
  click(find("problemCount"));
  auto* list = find<QListWidget>("problems");
  click(list->viewport(), list->visualItemRect(list->item(0)).center());
  EXPECT_THAT(selection(), ElementsAre("ghost"));
  const QTextCursor line = find<QPlainTextEdit>("problemSource")->textCursor();
  EXPECT_THAT(line.block().text().toStdString(), testing::ContainsRegex("^ +4 .*gone.scene.json"));

  clickRow("crate");
  press("Del");
  press("Ctrl+S");
  EXPECT_THAT(folder.read("street.scene.json"),
              HasSubstr(R"("gone.scene.json", "overrides": {"arm": {"scale": 2}})"));
  folder.write("gone.scene.json", R"({"nodes": {"arm": {}}})");
  EXPECT_TRUE(eventually([&] { return list->item(0)->text() == "No problems."; }));
}

TEST_F(PanelsTest, TheHistoryGoesBackAndForth) {
  open();
  clickRow("crate");
  press("Ctrl+D");
  press("Ctrl+H");
  showPanel("History");
  auto* list = find<QListWidget>("history");
  ASSERT_EQ(list->count(), 3);
  EXPECT_EQ(list->item(2)->text(), "Hide crate2");
  click(list->viewport(), list->visualItemRect(list->item(0)).center());
  EXPECT_EQ(text(), kStreet);
  click(list->viewport(), list->visualItemRect(list->item(1)).center());
  EXPECT_TRUE(world().visible(node("crate2")));
}

TEST_F(PanelsTest, StatisticsFollowTheBatchingSwitch) {
  open();
  showPanel("Statistics");
  const auto shows = [&](const char* name, const char* figure) {
    return eventually([&] { return find<QLabel>(name)->text() == figure; });
  };
  EXPECT_TRUE(shows("Nodes", "8"));
  EXPECT_TRUE(shows("Draw calls", "1"));
  click(find("Batching"));
  EXPECT_TRUE(shows("Draw calls", "5"));
  EXPECT_EQ(text(), kStreet);
}

TEST_F(PanelsTest, PlayTakesKeysSurvivesABrokenScriptAndStopRestoresTheWorld) {
  folder.write("walk.lua", R"(return { update = function(self)
    if game.input.down("w") then self.node.position = { 0, 7, 0 } end end })");
  folder.write("broken.lua", "return { update = function(self) error('boom') end }");
  const std::string scene = R"({"scripts": {"Walk": "walk.lua", "Broken": "broken.lua"}, "nodes": {
    "hero": {"mesh": {"kind": "box"}, "components": {"Walk": {}}}, "bad": {"components": {"Broken": {}}}}})";
  open(scene);
  press("Q");
  press("F5");
  press("W");
  EXPECT_TRUE(eventually([&] { return positionOf("hero").y == 7; }));
  EXPECT_EQ(viewport().settings().tool, Tool::Select) << "the key went to the game";
  EXPECT_TRUE(eventually([&] { return find<QToolButton>("problemCount")->text() == "1 problem"; }));

  press("F6");
  const double paused = stage().game().time();
  press("F7");
  EXPECT_NEAR(stage().game().time(), paused + 1.0 / 60, 1e-9);
  press("Ctrl+S");
  EXPECT_EQ(folder.read("street.scene.json"), scene);
  press("F8");
  EXPECT_TRUE(near(positionOf("hero"), {0, 0, 0}));
}

}  // namespace
}  // namespace diorama::editor
