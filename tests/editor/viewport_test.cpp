#include <QApplication>
#include <QColor>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPoint>
#include <QTest>
#include <QWheelEvent>
#include <QWindow>
#include <cstdint>
#include <glm/geometric.hpp>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

using ViewportTest = EditorTest;
constexpr Handle kArrowX{Handle::Kind::Axis, 0};

TEST_F(ViewportTest, DraggingAPartAddsOneOverrideAndUndoRestoresTheBytes) {
  open();
  mouse(QTest::MouseDClick, &viewport(), pixelOf({-3, 2.5, 0}));
  ASSERT_THAT(selection(), ElementsAre("lamp1/bulb"));
  press("Y");
  const QPoint grip = gripOf(kArrowX);
  drag(&viewport(), grip, grip + pixelOf({-1, 2.5, 0}) - pixelOf({-3, 2.5, 0}));
  press("Ctrl+S");

  Value expected = must(Value::parse(kStreet));
  expected.find("nodes")->find("lamp1")->set("overrides",
                                             must(Value::parse(R"({"bulb": {"position": [2, 2.5, 0]}})")));
  EXPECT_EQ(must(Value::parse(folder.read("street.scene.json"))).text(), expected.text());
  EXPECT_EQ(folder.read("lamp.scene.json"), kLamp);
  EXPECT_EQ(steps(), 1);

  press("Ctrl+Z");
  press("Ctrl+S");
  EXPECT_EQ(folder.read("street.scene.json"), kStreet);
}

TEST_F(ViewportTest, ClicksAndBoxesSelect) {
  open();
  click(&viewport(), pixelOf({3, 2.5, 0}));
  EXPECT_THAT(selection(), ElementsAre("lamp2"));
  click(&viewport(), pixelOf({0, 0.5, 0}), Qt::ShiftModifier);
  EXPECT_THAT(selection(), ElementsAre("lamp2", "crate"));
  click(&viewport(), QPoint(20, 20));
  EXPECT_THAT(selection(), ElementsAre());
  click(&viewport(), pixelOf({3, 1, 0}), Qt::AltModifier);
  EXPECT_THAT(selection(), ElementsAre("lamp2/pole"));
  drag(&viewport(), pixelOf({-4, 3.5, 0}), pixelOf({1, -0.5, 0}));
  EXPECT_THAT(selection(), testing::UnorderedElementsAre("lamp1", "crate"));
}

TEST_F(ViewportTest, EscapeCancelsADragAndALockedNodeHasNoGizmo) {
  open();
  clickRow("crate");
  const QPoint grip = gripOf(kArrowX);
  hold(&viewport(), grip, grip + QPoint(60, 0));
  EXPECT_GT(positionOf("crate").x, 1);
  EXPECT_THAT(text(), HasSubstr(", 0.50, 0]")) << "numbers that did not move keep their spelling";
  press("Del");
  press("Esc");
  mouse(QTest::MouseRelease, &viewport(), grip + QPoint(60, 0));
  EXPECT_EQ(text(), kStreet);
  EXPECT_EQ(steps(), 0);

  press("L");
  EXPECT_FALSE(viewport().gizmo());
  enter(field<QLineEdit>("position", "x"), "2");
  EXPECT_TRUE(near(positionOf("crate"), {2, 0.5, 0}));
}

TEST_F(ViewportTest, GizmosRotateScaleAndFollowLocalAxes) {
  open();
  clickRow("crate");
  press("E");
  const QPoint centre = pixelOf({0, 0.5, 0});
  // Up and to the right on the ring about Z, then a quarter turn against the clock.
  drag(&viewport(), centre + QPoint(53, -53), centre + QPoint(-53, -53), Qt::LeftButton, Qt::ControlModifier);
  EXPECT_EQ(written("crate")["eulerAngles"].text(), "[0, 0, 90]");

  press("W");
  press("T");
  drag(&viewport(), gripOf(kArrowX), gripOf(kArrowX) + pixelOf({0, 1.5, 0}) - centre, Qt::LeftButton,
       Qt::ControlModifier);
  EXPECT_TRUE(near(positionOf("crate"), {0, 1.5, 0}));

  press("R");
  drag(&viewport(), gripOf(kArrowX), gripOf(kArrowX) + QPoint(0, -88), Qt::LeftButton, Qt::ControlModifier);
  EXPECT_EQ(written("crate")["scale"].text(), "[2, 1, 1]");
  EXPECT_EQ(steps(), 3);
}

TEST_F(ViewportTest, ADragUnderATurnedAndScaledParentFollowsThePointer) {
  open(R"({"nodes": {"view": {"camera": {}, "position": [0, 0, 10]},
    "shelf": {"eulerAngles": [0, 0, 90], "scale": 2, "children": {"cup": {"mesh": {"kind": "box"}}}}}})");
  click(&viewport(), pixelOf({0.8, -0.8, 1}));
  const QPoint grip = gripOf(kArrowX);
  drag(&viewport(), grip, grip + pixelOf({2, 0, 0}) - pixelOf({0, 0, 0}), Qt::LeftButton,
       Qt::ControlModifier);
  EXPECT_EQ(written("shelf")["children"]["cup"]["position"].text(), "[0, -1, 0]");
}

TEST_F(ViewportTest, GeneratorsFollowADragAndTheirOutputSelectsItsHost) {
  folder.write("marker.lua", R"(return { fields = { at = { type = "ref" } },
    rebuild = function(self) local p = self.at.worldPosition
      return { { name = "pin", mesh = { kind = "box" }, position = { p[1], 3, 0 } } } end })");
  open(R"({"scripts": {"Marker": "marker.lua"}, "nodes": {"view": {"camera": {}, "position": [0, 1, 10]},
    "crate": {"mesh": {"kind": "box"}},
    "host": {"components": {"Marker": {"at": {"$ref": "crate"}}}}}})");
  click(&viewport(), pixelOf({0, 3, 0}));
  EXPECT_THAT(selection(), ElementsAre("host"));
  EXPECT_FALSE(window->outliner().rows().expandable(2));
  clickRow("crate");
  hold(&viewport(), gripOf(kArrowX), gripOf(kArrowX) + QPoint(60, 0));
  EXPECT_GT(positionOf("crate").x, 1);
  EXPECT_TRUE(near(positionOf("host/__generated/Marker/pin"), {positionOf("crate").x, 3, 0}));
  mouse(QTest::MouseRelease, &viewport(), {9, 9});
}

TEST_F(ViewportTest, TheCameraMovesWithoutTouchingTheScene) {
  open();
  clickRow("crate");
  press("F");
  EXPECT_LT((pixelOf({0, 0.5, 0}) - viewport().rect().center()).manhattanLength(), 3);
  const auto away = [&] { return glm::distance(viewport().view().position, Vec3(0, 0.5, 0)); };
  const float framed = away();
  drag(&viewport(), {30, 200}, {330, 200}, Qt::MiddleButton);
  EXPECT_TRUE(near(viewport().view().position, {-framed, 0.5, 0}, 1e-3F));

  QWheelEvent wheel(viewport().rect().center(), {}, {}, {0, 120}, {}, {}, Qt::NoScrollPhase, false);
  QApplication::sendEvent(&viewport(), &wheel);
  EXPECT_LT(away(), framed * 0.95F);
  const QPoint before = pixelOf({0, 0.5, 0});
  drag(&viewport(), {30, 200}, {80, 200}, Qt::MiddleButton, Qt::ShiftModifier);
  EXPECT_NEAR(pixelOf({0, 0.5, 0}).x() - before.x(), 50, 2);

  const float x = viewport().view().position.x;
  mouse(QTest::MousePress, &viewport(), {30, 200}, Qt::RightButton);
  QTest::keyPress(window->windowHandle(), Qt::Key_S);
  EXPECT_TRUE(eventually([&] { return viewport().view().position.x < x - 0.05F; }));
  QTest::keyRelease(window->windowHandle(), Qt::Key_S);
  mouse(QTest::MouseRelease, &viewport(), {30, 200}, Qt::RightButton);

  press("0");
  EXPECT_TRUE(near(viewport().view().position, {0, 1, 10}));
  EXPECT_EQ(text(), kStreet);
}

TEST_F(ViewportTest, TheFlyKeysGoByPosition) {
  open();
  const float z = viewport().view().position.z;
  mouse(QTest::MousePress, &viewport(), {30, 200}, Qt::RightButton);
  // On a Russian layout, the key in the place of W has the scan code 25 and means Ц.
  QKeyEvent forward(QEvent::KeyPress, 0x426, {}, 25, 0, 0);
  QApplication::sendEvent(&viewport(), &forward);
  EXPECT_TRUE(eventually([&] { return viewport().view().position.z < z - 0.05F; }));
  mouse(QTest::MouseRelease, &viewport(), {30, 200}, Qt::RightButton);
}

TEST_F(ViewportTest, ItShowsTheSceneAndDrawsNothingWhenIdle) {
  open(R"({"camera": {"position": [0, 0, 5], "target": [0, 0, 0]}, "env": {"background": "#000"},
    "nodes": {"wall": {"mesh": {"kind": "box"}, "material": {"color": "#f00", "unlit": true}}}})");
  const QColor middle = viewport().grabFramebuffer().pixelColor(pixelOf({0.2, 0.2, 0.5}));
  EXPECT_GT(middle.red(), 200);
  EXPECT_LT(middle.green(), 60);
  ASSERT_TRUE(eventually([&] { return !window->assets().busy(); }));
  QTest::qWait(100);
  const std::uint64_t frames = viewport().framesDrawn();
  mouse(QTest::MouseMove, &viewport(), {40, 40}, Qt::NoButton);
  QTest::qWait(400);
  EXPECT_EQ(viewport().framesDrawn(), frames);
  clickRow("wall");
  EXPECT_TRUE(eventually([&] { return viewport().framesDrawn() > frames; }));
}

}  // namespace
}  // namespace diorama::editor
