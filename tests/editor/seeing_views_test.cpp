// Several views, the cameras that they look through, and what is remembered of them.
#include <QColor>
#include <QImage>
#include <QSettings>
#include <QStringList>
#include <array>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <string>

#include "editor_test.hpp"
#include "view/camera_preview.hpp"

namespace diorama::editor {
namespace {

constexpr const char* kTwoCameras = R"({"env": {"background": "#000"}, "nodes": {
  "view": {"camera": {}, "position": [0, 1, 10]},
  "tower": {"camera": {}, "position": [20, 0, 3]},
  "crate": {"mesh": {"kind": "box"}},
  "sign": {"mesh": {"kind": "box"}, "position": [20, 0, 0], "material": {"color": "#f00", "unlit": true}}}})";

class Views : public EditorTest {
 protected:
  /// From 1.
  Viewport& viewNumber(int number) const {
    QCoreApplication::processEvents();
    for (QWidget* view : window->findChildren<QWidget*>("viewport")) {
      if (view->accessibleName() == QString("View %1").arg(number)) return dynamic_cast<Viewport&>(*view);
    }
    throw std::runtime_error("there is no such view");
  }
  static Vec3 forwardOf(const Viewport& view) { return view.view().rotation * Vec3(0, 0, -1); }
};

TEST_F(Views, FourLookAlongTheAxesAndTheCommandsGoToTheOneLastClicked) {
  open();
  press("Ctrl+4");
  EXPECT_TRUE(near(forwardOf(viewNumber(2)), {0, -1, 0}));
  EXPECT_TRUE(near(forwardOf(viewNumber(3)), {0, 0, -1}));
  EXPECT_TRUE(near(forwardOf(viewNumber(4)), {-1, 0, 0}));
  EXPECT_THAT(viewNumber(2).badges(), ElementsAre("Top"));
  EXPECT_NEAR(viewNumber(1).width(), viewNumber(3).width(), 1);
  EXPECT_NEAR(viewNumber(1).height(), viewNumber(3).height(), 1);

  click(&viewNumber(2), QPoint(20, 100));
  ASSERT_EQ(&viewport(), &viewNumber(2));
  click(&viewport(), pixelOf({3, 2.5, 0}));
  EXPECT_THAT(selection(), ElementsAre("lamp2"));
  press("Y");
  const QPoint grip = gripOf({Handle::Kind::Axis, 2});
  const auto frames = viewNumber(4).framesDrawn();
  drag(&viewport(), grip, grip + pixelOf({3, 0, -2}) - pixelOf({3, 0, 0}));
  EXPECT_EQ(written("lamp2")["position"].text(), "[3, 0, -2]");
  EXPECT_TRUE(eventually([&] { return viewNumber(4).framesDrawn() > frames; }));
  EXPECT_TRUE(viewNumber(3).settings().snapping);

  press("0");
  EXPECT_TRUE(near(viewNumber(2).view().position, {0, 1, 10}));
  EXPECT_FALSE(viewNumber(1).settings().throughCamera);
  stage().notice("Once");
  EXPECT_NO_THROW(find("notice", &viewNumber(2)));
  EXPECT_ANY_THROW(find("notice", &viewNumber(1)));

  press("Ctrl+1");
  EXPECT_EQ(&viewport(), &viewNumber(1));
  EXPECT_TRUE(viewport().hasFocus());
  EXPECT_EQ(viewport().size(), window->viewports().size());
  EXPECT_FALSE(window->action("Scene Camera")->isChecked());
}

TEST_F(Views, TheGamePlaysInTheFirstWhileTheOthersEditAndNoneDrawsWhenIdle) {
  open();
  press("Ctrl+2");
  click(&viewNumber(2), QPoint(20, 100));
  clickRow("crate");
  press("F5");
  EXPECT_EQ(&viewport(), &viewNumber(1));
  EXPECT_FALSE(viewNumber(1).gizmo());
  EXPECT_TRUE(viewNumber(2).gizmo());
  EXPECT_TRUE(near(forwardOf(viewNumber(2)), {0, -1, 0}));
  press("F8");
  clickRow("view");
  const auto* preview = dynamic_cast<SceneView*>(find("cameraPreview"));
  ASSERT_TRUE(eventually([&] { return !window->assets().busy() && preview->framesDrawn() > 0; }));
  QTest::qWait(200);
  const auto frames = [&] {
    return viewNumber(1).framesDrawn() + viewNumber(2).framesDrawn() + preview->framesDrawn();
  };
  const auto before = frames();
  QTest::qWait(400);
  EXPECT_EQ(frames(), before);
}

TEST_F(Views, ASelectedCameraHasAPreviewThatFollowsIt) {
  open(kTwoCameras);
  EXPECT_ANY_THROW(find("cameraPreview"));
  clickRow("tower");
  auto& preview = dynamic_cast<CameraPreview&>(*find("cameraPreview"));
  const auto middle = [&] { return preview.grabFramebuffer().pixelColor(preview.rect().center()); };
  EXPECT_EQ(middle(), QColor(255, 0, 0));
  const auto frames = preview.framesDrawn();
  stage().edit("Raise", {Edit::set("tower", "position", Vec3(20, 9, 3))});
  EXPECT_TRUE(eventually([&] { return preview.framesDrawn() > frames; }));
  EXPECT_EQ(middle(), QColor(0, 0, 0));
  command("Camera Preview");
  EXPECT_FALSE(preview.isVisible());
  command("Camera Preview");
  EXPECT_TRUE(preview.isVisible());
  press("0");
  EXPECT_FALSE(preview.isVisible()) << "the view itself shows it now";
}

TEST_F(Views, KeyZeroLooksThroughTheSelectedCamera) {
  open(kTwoCameras);
  const View own = viewport().view();
  clickRow("tower");
  press("0");
  EXPECT_TRUE(near(viewport().view().position, {20, 0, 3}));
  clickRow("crate");
  EXPECT_THAT(viewport().badges(), ElementsAre("Through tower"));
  clickRow("view");
  press("0");
  EXPECT_TRUE(near(viewport().view().position, {0, 1, 10}));
  press("0");
  EXPECT_EQ(viewport().view(), own);

  clickRow("tower");
  press("0");
  press("Del");
  EXPECT_TRUE(near(viewport().view().position, {0, 1, 10}));
}

TEST_F(Views, TheFreeCameraTakesTheViewAndTheKeysWhileTheGameRunsOn) {
  folder.write("rise.lua", R"(return { update = function(self)
    self.node.position = { 0, self.node.position[2] + 0.001, 0 } end })");
  open(R"({"scripts": {"Rise": "rise.lua"}, "nodes": {"view": {"camera": {}, "position": [0, 1, 10]},
    "crate": {"mesh": {"kind": "box"}, "components": {"Rise": {}}}}})");
  press("7");
  const View editing = viewport().view();
  press("F5");
  QTest::keyPress(window->windowHandle(), Qt::Key_J);
  press("F9");
  EXPECT_TRUE(near(viewport().view().position, {0, 1, 10}, 1e-3F)) << "it starts where the game's camera is";
  const float height = positionOf("crate").y;
  drag(&viewport(), {30, 200}, {330, 200}, Qt::MiddleButton);
  EXPECT_TRUE(near(forwardOf(viewport()), {1, 0, 0}, 1e-3F));
  EXPECT_TRUE(eventually([&] { return positionOf("crate").y > height + 0.0025F; }));
  QTest::keyPress(window->windowHandle(), Qt::Key_U);
  EXPECT_FALSE(stage().game().input().down("j") || stage().game().input().down("u"));
  EXPECT_TRUE(near(positionOf("view"), {0, 1, 10}));

  press("F9");
  EXPECT_TRUE(near(forwardOf(viewport()), {0, 0, -1}));
  press("F9");
  press("F8");
  EXPECT_EQ(viewport().view(), editing);
  press("F5");
  EXPECT_FALSE(viewport().hasFreeCamera());
}

TEST_F(Views, EachSceneOpensWithItsViewsAsTheyWereLeft) {
  open();
  const View start = viewport().view();
  drag(&viewport(), {30, 200}, {130, 260}, Qt::MiddleButton);
  const View street = viewport().view();
  must(window->tabs().open(folder.path("lamp.scene.json")));
  press("3");
  press("5");
  const View lamp = viewport().view();
  press("Ctrl+W");
  press("Ctrl+2");
  drag(&viewNumber(2), {30, 200}, {90, 200}, Qt::MiddleButton, Qt::ShiftModifier);
  const View second = viewNumber(2).view();
  ASSERT_TRUE(window->close());

  reopen();
  EXPECT_EQ(viewNumber(1).view(), street);
  EXPECT_EQ(viewNumber(2).view(), second);
  must(window->tabs().open(folder.path("lamp.scene.json")));
  EXPECT_EQ(viewNumber(1).view(), lamp);
  EXPECT_EQ(folder.read("street.scene.json"), kStreet);

  for (const char* damaged : {"1 2 3", "0 0 0 nan 0 0 50 0", "0 0 0 5 0 0 500 0", "a b c d e f g h"}) {
    const QString path = QFileInfo(qt(folder.path("street.scene.json"))).canonicalFilePath();
    QSettings().setValue("view/cameras", QStringList{"0 " + path + "\n" + damaged});
    QSettings().setValue("view/count", -3);
    reopen();
    EXPECT_TRUE(near(viewport().view().position, start.position)) << damaged;
  }
}

TEST_F(Views, FFramesACarAndNotItsRoute) {
  open(R"({"nodes": {"view": {"camera": {}, "position": [0, 1, 10]},
    "lane": {"children": {"a": {}, "b": {"position": [100, 0, 0]}, "c": {"position": [100, 0, 60]}}},
    "car": {"mesh": {"kind": "box", "size": [2, 2, 4]}, "components": {"FollowPath": {"path": {"$ref": "lane"}}}}}})");
  ASSERT_GT(world().bounds(node("car")).size().x, 99);
  clickRow("car");
  press("F");
  // Its near side is 2 m from its middle and 2 m high, and the view has 50 degrees and a fifth to spare.
  EXPECT_TRUE(near(viewport().view().position, {0, 0, 4.5734F}, 1e-2F));
  clickRow("lane");
  press("F");
  EXPECT_LT((pixelOf({50, 0, 30}) - viewport().rect().center()).manhattanLength(), 3);
}

TEST_F(Views, EachDoubleClickGoesOneInstanceFurtherIn) {
  const std::array<float, 9> corners{-2, -2, 0, 2, -2, 0, 0, 2, 0};
  folder.write("sign.bin", std::string(reinterpret_cast<const char*>(corners.data()), sizeof corners));
  folder.write("sign.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "board", "mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "buffers": [{"uri": "sign.bin", "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                   "min": [-2, -2, 0], "max": [2, 2, 0]}]})");
  folder.write("shop.scene.json", R"({"nodes": {"props": {"children": {
    "left": {"model": "sign.gltf", "position": [-3, 0, 0]}, "right": {"model": "sign.gltf", "position": [3, 0, 0]}}}}})");
  open(
      R"({"nodes": {"view": {"camera": {}, "position": [0, 0, 12]}, "shop": {"prefab": "shop.scene.json"}}})");
  mouse(QTest::MouseDClick, &viewport(), pixelOf({-4, -1.5, 0}));
  ASSERT_EQ(selection().size(), 1);
  EXPECT_EQ(world().name(stage().primary()), "left");
  click(&viewport(), pixelOf({2, -1.5, 0}));
  EXPECT_EQ(world().name(stage().primary()), "right");
  mouse(QTest::MouseDClick, &viewport(), pixelOf({4, -1.5, 0}));
  EXPECT_EQ(world().name(stage().primary()), "board");
  click(&viewport(), pixelOf({-4, -1.5, 0}));
  EXPECT_EQ(world().name(stage().primary()), "left");
}

}  // namespace
}  // namespace diorama::editor
