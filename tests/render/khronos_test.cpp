/// The Khronos sample models that show a mark where a renderer gets something wrong.
#include <fmt/core.h>

#include <filesystem>
#include <glm/geometric.hpp>

#include "drawing.hpp"

namespace diorama::test {
namespace {

bool isRedMark(Rgb color) { return color.r > 100 && color.g < 50 && color.b < 50; }
bool isGreenMark(Rgb color) { return color.g > 100 && color.r < 80 && color.b < 80; }
bool isBlackMark(Rgb color) { return color.sum() < 150; }

class Khronos : public DrawingTest {
 protected:
  void SetUp() override { SKIP_WITHOUT_SHARED(); }

  /// From the front, with no perspective, so that `height` metres fill the picture.
  void show(const std::string& name, const std::string& form, float height) {
    world = std::make_unique<World>();
    must(world->load(sharedPath(fmt::format("models/khronos-sample-assets/{0}/{1}/{0}.{2}", name, form,
                                            form == "glTF" ? "gltf" : "glb"))));
    view = viewFrom({0, 0, 20}, {0, 0, 0}, {.ortho = height});
    options = {.width = 256, .height = 256, .shadows = false};
    draw();
  }

  /// Of 81 points in a square of the plane Z = 0.
  int countAround(Vec2 center, float halfSize, bool (*matches)(Rgb)) const {
    int count = 0;
    for (int point = 0; point < 81; ++point)
      count += matches(at({center + Vec2(point % 9 - 4, point / 9 - 4) * (halfSize / 4), 0})) ? 1 : 0;
    return count;
  }

  std::size_t placeOf(Vec3 point) const {
    const Vec2 place = view.project(point, {256, 256}).value();
    return static_cast<std::size_t>(place.y) * 256 + static_cast<std::size_t>(place.x);
  }
};

TEST_F(Khronos, EachArrowOfOrientationTestPointsAtItsTarget) {
  show("OrientationTest", "glTF-Binary", 12);
  for (const std::string face : {"X1", "X2", "Y1", "Y2", "Z1", "Z2"}) {
    Vec3 outward(0);
    outward[face[0] - 'X'] = face[1] == '1' ? 1 : -1;
    view = {outward * 20.F, lookRotation(-outward, face[0] == 'Y' ? Vec3(0, 0, 1) : Vec3(0, 1, 0)),
            view.camera};
    const Surfaces surfaces = must(sharedRenderer().surfaces(*world, view, options));
    const auto nameAt = [&](Vec3 point) {
      return world->name(surfaces.nodes.at(surfaces.ids[placeOf(point)] - 1));
    };
    const Vec3 target = world->bounds(node("model/Target" + face)).center();
    EXPECT_EQ(nameAt(target), "Target" + face);
    EXPECT_EQ(nameAt(glm::mix(outward * 5.F, target, 0.75F)), "Arrow" + face);
  }
}

TEST_F(Khronos, NegativeScaleTestShowsSixTicksAndSpheresLitAlike) {
  show("NegativeScaleTest", "glTF-Binary", 11);
  EXPECT_EQ(countPixels(picture, isRedMark), 0U);
  for (const float y : {2.68F, 1.52F}) {
    for (const float x : {0.F, 1.9F, 3.83F})
      EXPECT_GT(countAround({x, y}, 0.4F, isGreenMark), 4) << x << ", " << y;
  }
  // The model's nodes mirror the spheres of the second column, and their parents those of the lower rows.
  const Surfaces surfaces = must(sharedRenderer().surfaces(*world, view, options));
  for (const float y : {-1.F, -2.25F, -3.5F}) {
    for (const float x : {1.F, 3.F}) {
      EXPECT_TRUE(near(surfaces.normals[placeOf({x, y + 0.3F, 0})], {0, 0.6F, 0.8F}, 0.1F)) << x << ", " << y;
    }
    EXPECT_LE(at({1, y - 0.3F, 0}).from(at({3, y - 0.3F, 0})), 12) << y;
  }
}

TEST_F(Khronos, TextureTransformTestPointsAtItsGreenMarks) {
  show("TextureTransformTest", "glTF", 3.4F);
  const Rgb u = at({-1.5F, 0.95F, 0});
  const Rgb v = at({-0.4F, 0.95F, 0});
  const Rgb both = at({0.7F, 0.95F, 0});
  EXPECT_TRUE(isGreenMark(u)) << u;
  EXPECT_TRUE(v.b > 100 && v.g < 80) << v;
  EXPECT_TRUE(both.b > 100 && both.g > 100 && both.r < 80) << both;
  // On each arrow's shaft, and where the shaft of an untransformed one would be.
  for (const Vec2 shaft : {Vec2(-1.4F, -0.53F), Vec2(-0.27F, -0.28F), Vec2(0.87F, -0.47F)}) {
    EXPECT_GT(countAround(shaft, 0.03F, isBlackMark), 30) << shaft.x;
  }
  for (const float x : {-1.1F, 0.F, 1.1F})
    EXPECT_EQ(countAround({x + 0.13F, -0.68F}, 0.02F, isBlackMark), 0) << x;
}

TEST_F(Khronos, TextureCoordinateTestHasItsChequersInTheOuterCorners) {
  show("TextureCoordinateTest", "glTF-Binary", 2.6F);
  for (const Vec2 corner : {Vec2(-1, 1), Vec2(1, 1), Vec2(-1, -1), Vec2(1, -1)}) {
    const int outer = countAround(corner * 1.08F, 0.1F, isBlackMark);
    EXPECT_GT(outer, 5);
    EXPECT_LT(countAround(corner * Vec2(1.08F, 0.32F), 0.1F, isBlackMark), outer / 2);
    EXPECT_LT(countAround(corner * Vec2(0.32F, 1.08F), 0.1F, isBlackMark), outer / 2);
  }
}

TEST_F(Khronos, TextureEncodingTestHasRowsOfEqualSpheres) {
  show("TextureEncodingTest", "glTF-Binary", 16);
  for (const float y : {2.F, -1.F, -4.F}) {
    const Rgb factors = at({-2.72F, y - 0.22F, 0});
    EXPECT_GT(factors.g, 60);
    for (const float x : {0.28F, 3.28F, 6.28F})
      EXPECT_LE(at({x, y - 0.22F, 0}).from(factors), 2) << x << ", " << y;
  }
}

TEST_F(Khronos, AlphaBlendModeTestBlendsAndCutsWhereItSays) {
  show("AlphaBlendModeTest", "glTF-Binary", 8.8F);
  view = viewFrom({0, 8, 12}, {0, 0, 0}, view.camera);
  EXPECT_EQ(countPixels(draw(), isRedMark), 0U);
  EXPECT_GT(countPixels(picture, isGreenMark), 5U);

  view = viewFrom({0, 0, 20}, {0, 0, 0}, view.camera);
  const Picture with = draw();
  for (const char* name : {"TestOpaque", "TestBlend", "TestCutoff25", "TestCutoffDefault", "TestCutoff75"}) {
    world->setVisible(node(std::string("model/") + name), false);
  }
  const Picture without = draw();
  const auto covering = [&](float x, float y) {
    int sum = 0;
    const int place = static_cast<int>(placeOf({x + 0.1F, y, 0}));
    for (int step = -8; step < 8; ++step) {
      sum += pixelOf(with, place % 256 + step, place / 256)
                 .from(pixelOf(without, place % 256 + step, place / 256));
    }
    return sum / 16;
  };
  EXPECT_GT(covering(-3, 1.8F), 50);
  EXPECT_GT(covering(-1.5F, 0.4F), covering(-1.5F, 1.07F) + 10);
  EXPECT_GT(covering(-1.5F, 1.07F), covering(-1.5F, 1.7F) + 10);
  for (const Vec2 cut : {Vec2(0, 1.53F), Vec2(1.5F, 1.07F), Vec2(3, 0.6F)}) {
    EXPECT_GT(covering(cut.x, cut.y - 0.1F), 50) << cut.x;
    EXPECT_EQ(covering(cut.x, cut.y + 0.1F), 0) << cut.x;
  }
}

TEST_F(Khronos, EveryMappedDomeOfNormalTangentMirrorTestBulgesOutward) {
  show("NormalTangentMirrorTest", "glTF-Binary", 3);
  for (const float mirror : {1.F, -1.F}) {
    world->setScale(node("model"), {mirror, 1, 1});
    const Surfaces surfaces = must(sharedRenderer().surfaces(*world, view, options));
    for (int cell = 0; cell < 40; ++cell) {
      const std::array<float, 4> columns{0.3F, 0.63F, 0.95F, 1.27F};
      const Vec3 center(columns[cell % 4] * (cell % 8 < 4 ? 1.F : -1.F),
                        0.8F - 0.4F * static_cast<float>(cell >> 3), 0);
      for (const Vec3 way : {Vec3(1, 0, 0), Vec3(0, 1, 0)}) {
        const Vec3 change =
            surfaces.normals[placeOf(center + way * 0.05F)] - surfaces.normals[placeOf(center - way * 0.05F)];
        EXPECT_GT(glm::dot(change, way), 0.4F) << cell;
        EXPECT_GT(glm::dot(glm::normalize(change), way), 0.85F) << cell;
      }
    }
  }
}

TEST_F(Khronos, TheShadeOfLightsPunctualLampLetsTheBackdropThroughAndItsStemDoesNot) {
  show("LightsPunctualLamp", "glTF", 2.2F);
  EXPECT_EQ(Error{world->diagnostics()}.text(), "");
  view.position.y = 0.9F;
  const NodeId backdrop = spawn(R"({"mesh": {"kind": "box", "size": [9, 9, 1]}, "position": [0, 0, -3],
                                    "material": {"unlit": true, "color": "#000"}})");
  const Picture overBlack = draw();
  must(world->set(backdrop, "material.color", "#00f"));
  draw();
  int seenThrough = 0;
  int hidden = 0;
  for (int pixel = 0; pixel < 256 * 256; ++pixel) {
    const Rgb before = pixelOf(overBlack, pixel % 256, pixel / 256);
    const Rgb after = pixelOf(picture, pixel % 256, pixel / 256);
    if (before.sum() < 60) continue;
    seenThrough += after.b > before.b + 20 ? 1 : 0;
    hidden += after == before ? 1 : 0;
  }
  EXPECT_GT(seenThrough, 1200);
  EXPECT_GT(hidden, 1200);
}

TEST_F(Khronos, EverySharedModelThatHasAMeshDraws) {
  options = {.width = 32, .height = 32, .detail = Detail::Full, .shadows = false};
  int drawn = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(sharedPath("models"))) {
    if (file.path().extension() != ".glb" && file.path().extension() != ".gltf") continue;
    world = std::make_unique<World>();
    must(world->load(file.path()));
    if (world->stats().meshes == 0) continue;
    view = world->view(1);
    draw();
    EXPECT_GT(countPixels(picture, [](Rgb color) { return color != Rgb{0x20, 0x24, 0x2b}; }), 0U)
        << file.path();
    ++drawn;
  }
  EXPECT_GE(drawn, 190);
}

}  // namespace
}  // namespace diorama::test
