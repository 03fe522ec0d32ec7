// Edits during play put into the file what the user did, and nothing that the scripts did.

#include <QClipboard>
#include <QGuiApplication>
#include <QLineEdit>
#include <QPoint>
#include <QToolButton>
#include <string>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

class PlayEditsTest : public EditorTest {
 protected:
  /// Pauses with the car selected. Its script has taken it from (1, 0, 0) to (3, 0, -2), and changed the
  /// rest.
  void SetUp() override {
    folder.write("drive.lua", R"(return {
      fields = { aim = { type = "vec3" }, stops = { type = "number", array = true }, notes = { type = "any" } },
      update = function(self)
        self.node.position = { 3, 0, -2 }
        self.node.eulerAngles = { 0, 40, 0 }
        self.node.scale = { 2, 2, 2 }
        self.aim = { 7, 8, 9 }
        self.stops = { 5, 1, 2 }
        self.notes = { laps = 4, name = "red" }
      end })");
    open(R"({"scripts": {"Drive": "drive.lua"}, "nodes": {"view": {"camera": {}, "position": [0, 1, 10]},
      "car": {"mesh": {"kind": "box"}, "position": [1, 0, 0],
              "components": {"Drive": {"stops": [1, 2], "notes": {"laps": 0, "name": "red"}}}},
      "garage": {"position": [-2, 0, 0]}}})");
    press("F7");
    clickRow("car");
    ASSERT_TRUE(near(positionOf("car"), {3, 0, -2}))
        << (stage().problems().empty() ? "" : stage().problems()[0].text());
  }

  Value drive() const { return written("car")["components"]["Drive"]; }
};

TEST_F(PlayEditsTest, ATypedNumberOfAVectorChangesAlone) {
  enter(field<QLineEdit>("position", "y"), "5");
  enter(field<QLineEdit>("rotation", "x"), "10");
  enter(field<QLineEdit>("scale", "z"), "3");
  enter(field<QLineEdit>("Drive/field:aim", "y"), "1");
  EXPECT_TRUE(near(positionOf("car"), {3, 5, -2})) << "the car stays where play has taken it";
  EXPECT_EQ(field<QLineEdit>("Drive/field:aim", "x")->text(), "7");
  press("F8");
  press("Ctrl+S");
  const Value car = must(Value::parse(folder.read("street.scene.json")))["nodes"]["car"];
  EXPECT_EQ(car["position"].text(), "[1, 5, 0]");
  EXPECT_EQ(car["eulerAngles"].text(), "[10, 0, 0]");
  EXPECT_EQ(car["scale"].text(), "[1, 1, 3]");
  EXPECT_EQ(drive()["aim"].text(), "[0, 1, 0]");
  EXPECT_TRUE(near(positionOf("car"), {1, 5, 0}));
}

TEST_F(PlayEditsTest, ADraggedNumberAddsItsAmountToTheFilesValue) {
  auto* x = field<QLineEdit>("position", "x");
  drag(x, {10, 8}, {60, 8});
  EXPECT_EQ(written("car")["position"].text(), "[1.5, 0, 0]");
  EXPECT_TRUE(near(positionOf("car"), {3.5, 0, -2}));
  hold(x, {10, 8}, {40, 8});
  press("Esc");
  mouse(QTest::MouseRelease, x, {40, 8});
  EXPECT_EQ(written("car")["position"].text(), "[1.5, 0, 0]");
  EXPECT_TRUE(near(positionOf("car"), {3.5, 0, -2}));
  EXPECT_EQ(steps(), 1);
  press("Ctrl+Z");
  EXPECT_TRUE(near(positionOf("car"), {1, 0, 0})) << "play's value does not hide the undo";
}

TEST_F(PlayEditsTest, AGizmoWritesItsMotionAlone) {
  const QPoint grip = gripOf({Handle::Kind::Axis, 1});
  const QPoint higher = grip + pixelOf({3, 1, -2}) - pixelOf({3, 0, -2});
  hold(&viewport(), grip, higher, Qt::LeftButton, Qt::ControlModifier);
  press("Esc");
  mouse(QTest::MouseRelease, &viewport(), {9, 9});
  EXPECT_EQ(written("car")["position"].text(), "[1, 0, 0]");
  EXPECT_TRUE(near(positionOf("car"), {3, 0, -2}));
  drag(&viewport(), grip, higher, Qt::LeftButton, Qt::ControlModifier);
  EXPECT_EQ(written("car")["position"].text(), "[1, 1, 0]");
  EXPECT_TRUE(near(positionOf("car"), {3, 1, -2}));

  press("E");
  const QPoint centre = pixelOf({3, 1, -2});
  drag(&viewport(), centre + QPoint(64, -64), centre + QPoint(-64, -64), Qt::LeftButton, Qt::ControlModifier);
  EXPECT_FALSE(written("car").find("rotation")) << "the spelling is the file's too";
  EXPECT_TRUE(written("car").find("eulerAngles"));
  EXPECT_FALSE(written("car").find("scale"));
  EXPECT_EQ(written("car")["position"].text(), "[1, 1, 0]");
}

TEST_F(PlayEditsTest, ListsAndObjectsTakeOnlyWhatWasEdited) {
  const auto stop = [&](int row) { return find("Drive/field:stops")->findChildren<QLineEdit*>().at(row); };
  enter(stop(2), "6");
  EXPECT_EQ(drive()["stops"].text(), "[1, 6]");
  enter(stop(0), "9");
  EXPECT_THAT(notice(), HasSubstr("made in play"));
  click(field<QToolButton>("Drive/field:stops", "addItem"));
  EXPECT_EQ(drive()["stops"].text(), "[1, 6, 0]");
  enter(field<QLineEdit>("Drive/field:notes"), R"({"laps": 4, "name": "blue"})");
  EXPECT_EQ(drive()["notes"].text(), R"({"laps": 0, "name": "blue"})");
}

TEST_F(PlayEditsTest, CopyingGroupingAndReparentingUseTheFilesPlaces) {
  press("Ctrl+C");
  press("Ctrl+V");
  EXPECT_EQ(written("car2"), written("car"));
  clickRow("car");
  drag(window->outliner().viewport(), rowOf("car"), rowOf("garage"));
  press("Ctrl+G");
  EXPECT_TRUE(near(positionOf("car"), {3, 0, -2}));
  press("F8");
  EXPECT_EQ(world().parent(node("car")), node("group"));
  EXPECT_TRUE(near(positionOf("group"), {1, 0, 0}));
  EXPECT_TRUE(near(positionOf("car"), {1, 0, 0}));
  EXPECT_EQ(world().transform(node("car")), Transform{});
}

}  // namespace
}  // namespace diorama::editor
