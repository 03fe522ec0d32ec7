#include <cmath>
#include <glm/ext/matrix_clip_space.hpp>

#include "spatial/fixture.hpp"
#include "world/spatial/frustum.hpp"

namespace diorama::test {
namespace {

using Viewing = SpaceTest;
using Extent = SpaceTest;

TEST(ViewRays, PassThroughTheirPixels) {
  View view{{1, 2, 3}, fromEuler({0, 90, 0}), {.fov = 90}};
  const Vec2 size{200, 100};
  EXPECT_TRUE(near(view.ray({100, 50}, size).direction, {-1, 0, 0}));
  EXPECT_TRUE(near(view.ray({200, 0}, size).direction, Vec3(-1, 1, -2) / std::sqrt(6.F)));
  EXPECT_TRUE(near(Vec3(*view.project({-1, 4, -1}, size), 0), {200, 0, 0}));
  EXPECT_FALSE(view.project({2, 2, 3}, size));
  view.camera.ortho = 10;
  EXPECT_TRUE(near(view.ray({200, 0}, size).origin, {1, 7, -7}));
  EXPECT_TRUE(near(view.ray({200, 0}, size).direction, {-1, 0, 0}));
  EXPECT_TRUE(near(Vec3(*view.project({-50, 7, -7}, size), 0), {200, 0, 0}));
}

TEST(ViewFraming, FillsThePictureWithABoxOfAnySize) {
  for (const float scale : {1e-3F, 1.F, 1e4F}) {
    for (const Vec2 size : {Vec2(200, 100), Vec2(50, 100)}) {
      const Bounds box{Vec3(3, 0, -1) * scale, Vec3(9, 1, 2) * scale};
      const View view = View::framing(box, size.x / size.y);
      EXPECT_EQ(Frustum::of(view, size.x / size.y).covers(box), Coverage::Inside);
      EXPECT_EQ(Frustum::of(view, size * 0.1F, size * 0.9F, size).covers(box), Coverage::Partly);
      EXPECT_TRUE(view.position.x > box.center().x && view.position.y > box.max.y &&
                  view.position.z > box.max.z);
    }
  }
  EXPECT_EQ(Frustum::of(View::framing({}, 1), 1).covers({Vec3(-1), Vec3(1)}), Coverage::Inside);
}

TEST(ViewFrustum, IsTheSameFromACameraAndFromItsMatrix) {
  const View view{Vec3(0), {1, 0, 0, 0}, {.fov = 90, .near = 1, .far = 10}};
  for (const Frustum& frustum :
       {Frustum::of(view, 2), Frustum::of(glm::perspective(glm::radians(90.F), 2.F, 1.F, 10.F))}) {
    for (const Vec3 in :
         {Vec3(9.9F, 4.9F, -5), Vec3(-9.9F, -4.9F, -5), Vec3(0, 0, -1.1F), Vec3(0, 0, -9.9F)}) {
      EXPECT_EQ(frustum.covers({in, in}), Coverage::Inside);
    }
    for (const Vec3 out : {Vec3(10.1F, 0, -5), Vec3(0, -5.1F, -5), Vec3(0, 0, -0.9F), Vec3(0, 0, -10.1F)}) {
      EXPECT_EQ(frustum.covers({out, out}), Coverage::Outside);
    }
  }
}

TEST_F(Viewing, TakesTheFirstCameraOfTheFileItself) {
  prefab("car.scene.json", R"("dash": {"camera": {"fov": 10}})");
  open(R"("car": {"prefab": "car.scene.json"},
          "crane": {"position": [0, 5, 0], "scale": 2, "eulerAngles": [0, 90, 0],
                    "children": {"first": {"camera": {"fov": 30}, "position": [0, 1, 0]}}},
          "second": {"camera": {"fov": 70}})");
  const View view = world.view(1.F);
  EXPECT_EQ(view.camera.fov, 30);
  EXPECT_TRUE(near(view.position, {0, 7, 0}));
  EXPECT_TRUE(near(view.ray({1, 1}, {2, 2}).direction, {-1, 0, 0}));
  EXPECT_EQ(world.view(at("car/dash"))->camera.fov, 10);
  EXPECT_FALSE(world.view(at("crane")));
  world.remove(at("crane"));
  EXPECT_EQ(world.view(1.F).camera.fov, 70);
}

TEST_F(Viewing, FallsBackOnTheCameraBlock) {
  must(world.load("top.scene.json", R"({"camera": {"position": [0, 9, 0], "target": [0, 0, 0]}})"));
  EXPECT_EQ(world.view(1.F).position, Vec3(0, 9, 0));
  EXPECT_TRUE(near(world.view(1.F).ray({1, 1}, {2, 2}).direction, {0, -1, 0}));
}

TEST_F(Extent, IsTightAroundATurnedShape) {
  open(R"("drum": {"mesh": {"kind": "cylinder", "radius": 1}, "eulerAngles": [0, 45, 0]})");
  EXPECT_TRUE(near(world.bounds().max, {1, 0.5F, 1}));
  EXPECT_TRUE(near(world.bounds().min, {-1, -0.5F, -1}));
}

TEST_F(Extent, HoldsWhatIsVisibleBelowTheRoot) {
  prefab("pair.scene.json",
         R"("a": {"mesh": {"kind": "box"}}, "b": {"mesh": {"kind": "box"}, "position": [4, 0, 0]})");
  open(R"("pair": {"prefab": "pair.scene.json", "overrides": {"b": {"children": {
            "hat": {"mesh": {"kind": "box"}, "position": [0, 2, 0]}}}}},
          "ghost": {"mesh": {"kind": "box", "size": 50}, "visible": false}, "empty": {"position": [99, 0, 0]})");
  EXPECT_EQ(world.bounds(), (Bounds{Vec3(-0.5F), {4.5F, 2.5F, 0.5F}}));
  EXPECT_EQ(world.bounds(at("pair")), world.bounds());
  EXPECT_EQ(world.bounds(at("pair/a")), (Bounds{Vec3(-0.5F), Vec3(0.5F)}));
  EXPECT_EQ(world.bounds(at("pair/b")), (Bounds{{3.5F, -0.5F, -0.5F}, {4.5F, 2.5F, 0.5F}}));
  EXPECT_TRUE(world.bounds(at("ghost")).empty());
  EXPECT_TRUE(world.bounds(at("empty")).empty());
  world.setVisible(at("pair/b"), false);
  EXPECT_EQ(world.bounds(), (Bounds{Vec3(-0.5F), Vec3(0.5F)}));
}

}  // namespace
}  // namespace diorama::test
