#include <cmath>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "spatial/fixture.hpp"
#include "spatial/random.hpp"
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

Vec3 projected(const Mat4& matrix, Vec3 point) {
  const Vec4 clip = matrix * Vec4(point, 1);
  return Vec3(clip) / clip.w;
}

TEST(ViewMatrices, TheViewMatrixTakesTheWorldToTheEye) {
  // The view looks along the world's -X, so its right is the world's -Z.
  const Mat4 matrix = View{{1, 2, 3}, fromEuler({0, 90, 0})}.viewMatrix();
  EXPECT_TRUE(near(toAffine(matrix), Affine{{Vec4(0, 0, -1, 3), Vec4(0, 1, 0, -2), Vec4(1, 0, 0, -1)}}));
  EXPECT_EQ(glm::transpose(matrix)[3], Vec4(0, 0, 0, 1));
}

TEST(ViewMatrices, APerspectiveHasEachRangeOfDepth) {
  View view{.camera = {.fov = 90, .near = 1, .far = 5}};
  const auto depthRow = [&](DepthRange depth) { return glm::transpose(view.projectionMatrix(2, depth))[2]; };
  EXPECT_TRUE(near(projected(view.projectionMatrix(2), {2, 1, -1}), {1, 1, -1}));
  EXPECT_TRUE(near(projected(view.projectionMatrix(2), {-10, 0, -5}), {-1, 0, 1}));
  EXPECT_EQ(depthRow(DepthRange::MinusOneToOne), Vec4(0, 0, -1.5F, -2.5F));
  EXPECT_EQ(depthRow(DepthRange::ZeroToOne), Vec4(0, 0, -1.25F, -1.25F));
  EXPECT_EQ(depthRow(DepthRange::OneToZero), Vec4(0, 0, 0.25F, 1.25F));
  view.camera.far = kInfinity;
  EXPECT_EQ(depthRow(DepthRange::MinusOneToOne), Vec4(0, 0, -1, -2));
  EXPECT_EQ(depthRow(DepthRange::ZeroToOne), Vec4(0, 0, -1, -1));
  EXPECT_EQ(depthRow(DepthRange::OneToZero), Vec4(0, 0, 0, 1));
}

TEST(ViewMatrices, AnOrthographicProjectionAlwaysHasAFarPlane) {
  View view{.camera = {.near = 1, .far = 5, .ortho = 8}};
  EXPECT_EQ(glm::transpose(view.projectionMatrix(2)),
            Mat4(Vec4(0.125F, 0, 0, 0), Vec4(0, 0.25F, 0, 0), Vec4(0, 0, -0.5F, -1.5F), Vec4(0, 0, 0, 1)));
  EXPECT_EQ(projected(view.projectionMatrix(2, DepthRange::ZeroToOne), {8, -4, -2}), Vec3(1, -1, 0.25F));
  EXPECT_EQ(projected(view.projectionMatrix(2, DepthRange::OneToZero), {8, -4, -2}), Vec3(1, -1, 0.75F));
  view.camera.far = kInfinity;
  EXPECT_TRUE(near(projected(view.projectionMatrix(2), {0, 0, -10'001}), {0, 0, 1}));
}

TEST_F(Viewing, WhatAPixelPicksIsProjectedOntoThatPixel) {
  open(R"("room": {"mesh": {"kind": "box", "size": 60}, "material": {"doubleSided": true}})");
  Dice dice(1);
  const Vec2 size{320, 200};
  for (int i = 0; i < 200; ++i) {
    const Camera camera{.fov = dice.between(20, 110), .far = 200, .ortho = i % 2 == 0 ? 0.F : 8.F};
    const View view{dice.point(5), fromEuler(dice.point(180)), camera};
    const Vec2 pixel{dice.between(0, size.x), dice.between(0, size.y)};
    const std::optional<Hit> hit = world.pick(view.ray(pixel, size));
    ASSERT_TRUE(hit) << i;
    const Vec3 seen = projected(view.projectionMatrix(size.x / size.y) * view.viewMatrix(), hit->point);
    EXPECT_LT(glm::distance(Vec2(1 + seen.x, 1 - seen.y) * size / 2.F, pixel), 0.01F) << i;
    EXPECT_LT(std::abs(seen.z), 1) << i;
  }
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

TEST(ViewFrustum, EndsAtTheCamerasSixPlanes) {
  const View view{Vec3(0), {1, 0, 0, 0}, {.fov = 90, .near = 1, .far = 10}};
  const Frustum frustum = Frustum::of(view, 2);
  for (const Vec3 in : {Vec3(9.9F, 4.9F, -5), Vec3(-9.9F, -4.9F, -5), Vec3(0, 0, -1.1F), Vec3(0, 0, -9.9F)}) {
    EXPECT_EQ(frustum.covers({in, in}), Coverage::Inside);
  }
  for (const Vec3 out : {Vec3(10.1F, 0, -5), Vec3(0, -5.1F, -5), Vec3(0, 0, -0.9F), Vec3(0, 0, -10.1F)}) {
    EXPECT_EQ(frustum.covers({out, out}), Coverage::Outside);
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
