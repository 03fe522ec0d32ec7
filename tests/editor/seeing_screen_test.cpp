// What is on the screen after the view has moved. QWidget::grab would paint everything afresh, and so miss
// what was left stale: these tests read the screen itself.
#include <QApplication>
#include <QDockWidget>
#include <QImage>
#include <QPixmap>
#include <QScreen>
#include <QWheelEvent>
#include <QWindow>
#include <functional>
#include <utility>
#include <vector>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

class OnScreen : public EditorTest {
 protected:
  /// The viewport's pixels, once all that was asked for has been painted.
  QImage shown() const {
    QImage image;
    for (QImage before; image.isNull() || image != before;) {
      QTest::qWait(25);
      const QRect box(viewport().mapTo(window.get(), QPoint()), viewport().size());
      before = std::exchange(image, window->screen()->grabWindow(window->winId()).toImage().copy(box));
    }
    return image;
  }

  void expectFreshAfter(const char* way, const std::function<void()>& move) {
    SCOPED_TRACE(way);
    const QImage before = shown();
    move();
    const QImage after = shown();
    EXPECT_TRUE(after != before) << "nothing moved on the screen";
    viewport().update();
    for (QWidget* child : viewport().findChildren<QWidget*>()) child->update();
    EXPECT_TRUE(shown() == after) << "something on the screen was stale";
  }
};

TEST_F(OnScreen, EachWayOfMovingTheViewLeavesNothingStale) {
  open();
  clickRow("lamp2");
  ASSERT_TRUE(eventually([&] { return viewport().framesDrawn() > 0; }));
  const auto dragging = [&](Qt::MouseButton button, Qt::KeyboardModifiers modifiers) {
    return [=, this] { drag(&viewport(), {30, 200}, {60, 215}, button, modifiers); };
  };
  expectFreshAfter("orbit", dragging(Qt::MiddleButton, {}));
  expectFreshAfter("orbit with Alt", dragging(Qt::LeftButton, Qt::AltModifier));
  expectFreshAfter("pan", dragging(Qt::MiddleButton, Qt::ShiftModifier));
  expectFreshAfter("look", dragging(Qt::RightButton, {}));
  expectFreshAfter("wheel", [&] {
    QWheelEvent wheel(viewport().rect().center(), {}, {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&viewport(), &wheel);
  });
  mouse(QTest::MousePress, &viewport(), {30, 200}, Qt::RightButton);
  expectFreshAfter("fly", [&] {
    const Vec3 start = viewport().view().position;
    QTest::keyPress(window->windowHandle(), Qt::Key_S);
    EXPECT_TRUE(eventually([&] { return viewport().view().position.z > start.z + 0.2F; }));
    QTest::keyRelease(window->windowHandle(), Qt::Key_S);
  });
  mouse(QTest::MouseRelease, &viewport(), {30, 200}, Qt::RightButton);
  for (const char* key : {"F", "7", "3", "5", "1", "0", "0"}) expectFreshAfter(key, [&] { press(key); });
  expectFreshAfter("the axis indicator", [&] { click(&viewport(), QPoint(viewport().width() - 23, 50)); });
  clickRow("crate");
  expectFreshAfter("a double click in the outliner",
                   [&] { mouse(QTest::MouseDClick, window->outliner().viewport(), rowOf("crate")); });
  expectFreshAfter("a second view", [&] { press("Ctrl+2"); });
  expectFreshAfter("another tab", [&] { press("Ctrl+N"); });
  expectFreshAfter("the first tab", [&] { press("Ctrl+Tab"); });
  for (const char* key : {"F5", "F9", "F9", "F6", "F8"}) expectFreshAfter(key, [&] { press(key); });
}

TEST_F(OnScreen, TheGizmoFollowsWhatTheGameMovesUnderAFreeCamera) {
  folder.write("hop.lua", R"(return { fields = { go = { type = "boolean" } },
    update = function(self) if self.go then self.node.position = { 3, 2, 0 } end end })");
  open(R"({"scripts": {"Hop": "hop.lua"}, "nodes": {"view": {"camera": {}, "position": [0, 1, 10]},
    "crate": {"mesh": {"kind": "box"}, "components": {"Hop": {}}}}})");
  clickRow("crate");
  // Whenever a panel is painted, Qt paints the gizmo again too.
  for (QDockWidget* dock : window->findChildren<QDockWidget*>()) dock->hide();
  press("F5");
  press("F9");
  expectFreshAfter("a frame of play", [&] {
    must(world().set(node("crate"), "components.Hop.go", true));
    EXPECT_TRUE(eventually([&] { return positionOf("crate").x == 3; }));
  });
}

}  // namespace
}  // namespace diorama::editor
