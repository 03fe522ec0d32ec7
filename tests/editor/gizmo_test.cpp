// The gizmo as it is drawn, and where snapped drags put nodes.

#include <QApplication>
#include <QColor>
#include <QImage>
#include <QPixmap>
#include <QPoint>
#include <QScreen>
#include <QWheelEvent>
#include <array>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/theme.hpp"
#include "editor_test.hpp"
#include "view/snapping.hpp"

namespace diorama::editor {
namespace {

class GizmoTest : public EditorTest {
 protected:
  /// Opens these nodes under a camera that looks straight down, with a step of 2 m, and selects some.
  void openFromAbove(const std::string& nodes, const std::vector<std::string>& selected) {
    open(
        R"({"nodes": {"view": {"camera": {"ortho": 24}, "position": [0, 20, 0], "eulerAngles": [-90, 0, 0]},)" +
        nodes + "}}");
    ViewSettings settings = viewport().settings();
    settings.snapping = settings.throughCamera = true;
    settings.steps.metres = 2;
    viewport().setSettings(settings);
    for (const std::string& address : selected) stage().toggle(node(address));
  }

  void dragBy(Handle handle, Vec3 offset) const {
    const QPoint grip = gripOf(handle);
    drag(&viewport(), grip, grip + pixelOf(offset) - pixelOf({0, 0, 0}));
  }

  /// What the screen shows. Grabbing the widget would paint it anew, and so hide a stale picture.
  bool screenShows(QPoint pixel, const QColor& color) const {
    const QPoint at = viewport().mapTo(window.get(), pixel);
    const QImage patch =
        window->screen()->grabWindow(window->winId(), at.x() - 1, at.y() - 1, 3, 3).toImage();
    for (int i = 0; i < 9; ++i) {
      if (patch.pixelColor(i % 3, i / 3) == color) return true;
    }
    return false;
  }
};

TEST_F(GizmoTest, ItIsDrawnWhereItCanBeTakenAfterEveryChangeOfTheCamera) {
  open();
  clickRow("lamp1");
  const auto wheel = [&] {
    QWheelEvent turn(QPoint(400, 60), {}, {}, {0, -360}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&viewport(), &turn);
  };
  const std::vector<std::pair<const char*, std::function<void()>>> changes{
      {"nothing", [] {}},
      {"the wheel", wheel},
      {"orthographic", [&] { viewport().toggleOrthographic(); }},
      {"the top view", [&] { viewport().lookFrom({0, 1, 0}); }},
      {"the back view", [&] { viewport().lookFrom({0, 0, -1}); }},
      {"framing", [&] { viewport().frameSelection(); }},
      {"the scene's camera", [&] { command("Scene Camera"); }},
      {"moving that camera",
       [&] { stage().edit("Move", {Edit::set("view", "position", Vec3(-2, 3, 10))}); }}};
  for (const auto& [name, change] : changes) {
    change();
    ASSERT_TRUE(eventually([&] { return screenShows(gripOf({Handle::Kind::Axis, 0}), colors::kRed); }))
        << name;
    QTest::qWait(250);  // Lets the panels settle, whose repainting would bring the overlay along.
  }
}

TEST_F(GizmoTest, TilesThatAreDraggedTogetherStayOnTheGrid) {
  openFromAbove(
      R"("a": {"position": [0, 0, -2]}, "b": {"position": [0, 0, -4]}, "prop": {"position": [0.3, 0, -2.5]})",
      {"a", "b", "prop"});
  dragBy({Handle::Kind::Plane, 1}, {2.4, 0, 6.4});
  EXPECT_EQ(written("a")["position"].text(), "[2, 0, 4]");
  EXPECT_EQ(written("b")["position"].text(), "[2, 0, 2]");
  EXPECT_EQ(written("prop")["position"].text(), "[2.3, 0, 3.5]");
}

TEST_F(GizmoTest, WithNoNodeOnTheGridTheLastOneLandsOnIt) {
  openFromAbove(R"("a": {"position": [0.5, 0, 0]}, "b": {"position": [1.5, 0, 0]})", {"a", "b"});
  dragBy({Handle::Kind::Axis, 0}, {2.8, 0, 0});
  EXPECT_EQ(written("a")["position"].text(), "[3, 0, 0]");
  EXPECT_EQ(written("b")["position"].text(), "[4, 0, 0]");
}

TEST_F(GizmoTest, ASnappedNodeUnderAScaledParentLandsOnTheWorldsGrid) {
  openFromAbove(R"("kit": {"position": [1, 0, 0], "scale": 300, "children": {"a": {}}})", {"a"});
  dragBy({Handle::Kind::Axis, 0}, {4.8, 0, 0});
  EXPECT_TRUE(near(positionOf("a"), {6, 0, 0}, 1e-3F));
}

TEST_F(GizmoTest, TilesThatAreTurnedTogetherByARightAngleStayOnTheGrid) {
  openFromAbove(R"("a": {"position": [4, 0.5, -2]}, "b": {"position": [4, 0.5, -4]})", {"a", "b"});
  press("E");
  const QPoint centre = pixelOf({4, 0.5, -3});
  drag(&viewport(), centre + QPoint(53, -53), centre + QPoint(-53, -53));
  EXPECT_EQ(written("a")["eulerAngles"].text(), "[0, 90, 0]");
  const Vec3 a = positionOf("a");
  EXPECT_TRUE(near(a, {snapTo(a.x, 2), 0.5, snapTo(a.z, 2)}));
  EXPECT_TRUE(near(positionOf("b"), a - Vec3(2, 0, 0)));
}

TEST(GridShift, NoneIsMadeWhereNoOneShiftFitsAllTheNodes) {
  const std::array before{Vec3(0, 0, 0), Vec3(2, 0, 0)};
  EXPECT_EQ(shiftOntoGrid(before, std::array{Vec3(0.3, 0, -0.7), Vec3(1.7, 0, 0.7)}, 2), Vec3(0));
  EXPECT_EQ(shiftOntoGrid(before, std::array{Vec3(-1, 0, 0), Vec3(3, 0, 0)}, 2), Vec3(-1, 0, 0));
}

}  // namespace
}  // namespace diorama::editor
