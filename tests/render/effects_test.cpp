/// The sky, point lights' shadows, ambient occlusion and bloom.
#include <fmt/core.h>

#include "drawing.hpp"

namespace diorama::test {
namespace {

class Effects : public DrawingTest {
 protected:
  Effects() { version = 2; }

  const std::string noSun = R"("off": {"light": {"kind": "sun", "intensity": 0}},)";
};

TEST_F(Effects, TheSkyIsBluerAboveAndHidesNothing) {
  const std::string box = R"("box": {"mesh": {"kind": "box"}, "material": {"unlit": true, "color": "#f00"}})";
  open(box, R"("background": "#000", "sky": true)");
  draw();
  EXPECT_EQ(at({0, 0, 0}), (Rgb{255, 0, 0}));
  const Rgb high = pixelOf(picture, 5, 0);
  const Rgb low = pixelOf(picture, 5, 63);
  EXPECT_GT(high.b, high.r + 20);
  EXPECT_GT(low.r, low.b);
  open(box, R"("background": "#000")");
  EXPECT_EQ(pixelOf(draw(), 5, 0), Rgb{});
}

TEST_F(Effects, TheSkyShowsTheEnvironmentWhereAMirrorReflectsIt) {
  Picture panorama{64, 32};
  for (int texel = 0; texel < 64 * 32; ++texel) {
    const bool isRed = texel % 64 < 32;
    panorama.rgba.insert(panorama.rgba.end(), {static_cast<std::uint8_t>(isRed ? 128 : 0), 0,
                                               static_cast<std::uint8_t>(isRed ? 0 : 128), 255});
  }
  files->write("sky.png", must(encodePng(panorama)));
  open(noSun +
           R"("mirror": {"mesh": {"kind": "box", "size": 2}, "material": {"metalness": 1, "roughness": 0}})",
       R"("environment": "sky.png", "sky": true)");
  const Rgb ahead = pixelOf(draw(), 40, 10);
  const Rgb mirrored = at({0, 0, 1});
  view = viewFrom({0, 0, 10}, {0, 0, 20});
  const Rgb behind = pixelOf(draw(), 48, 32);
  EXPECT_LE(mirrored.from(behind), 3);
  EXPECT_LE(ahead.from({behind.b, 0, behind.r}), 1);
  EXPECT_GT(ahead.from(behind), 60);
}

TEST_F(Effects, APointLightThatAsksForShadowsCastsThemInEveryDirection) {
  for (int face = 0; face < 6; ++face) {
    Vec3 way(0);
    way[face / 2] = face % 2 == 0 ? 1 : -1;
    const Vec3 side(way.z, way.x, way.y);
    // The blocker is halfway to the wall, so its shadow reaches 1 m and a little from the middle.
    open(noSun + fmt::format(R"("lamp": {{"light": {{"kind": "point", "intensity": 40, "shadows": true}}}},
      "blocker": {{"mesh": {{"kind": "sphere"}}, "position": {}}},
      "wall": {{"mesh": {{"kind": "box", "size": 20}}, "position": {}}})",
                             Value(way * 2.F).text(), Value(way * 14.F).text()),
         R"("ambient": "#000")");
    view = {way * 3.F, lookRotation(way, side), {.ortho = 6}};
    draw();
    EXPECT_EQ(at(way * 4.F + side * 0.8F), Rgb{}) << face;
    const Rgb lit = at(way * 4.F + side * 1.3F);
    EXPECT_GT(lit.r, 150) << face;
    must(world->set(node("lamp"), "light.shadows", false));
    draw();
    EXPECT_GT(at(way * 4.F + side * 0.8F).r, 150) << face;
    EXPECT_LE(at(way * 4.F + side * 1.3F).from(lit), 1) << face;
  }
}

TEST_F(Effects, APointLightsShadowFollowsWhatMoves) {
  view = viewFromAbove(8);
  open(noSun +
       R"("lamp": {"light": {"kind": "point", "intensity": 40, "shadows": true}, "position": [0, 3, 0]},
    "floor": {"mesh": {"kind": "plane", "size": 20}}, "ball": {"mesh": {"kind": "sphere"}, "position": [1, 1.5, 0]})");
  const Picture before = draw();
  world->setPosition(node("ball"), {-1, 1.5F, 0});
  EXPECT_GT(differingPixels(draw(), before), 100U);
  EXPECT_EQ(differingPixels(picture, drawPlainly()), 0U);
}

TEST_F(Effects, ASunCanGoWithoutShadows) {
  view = viewFromAbove(8);
  open(R"("sun": {"light": {"kind": "sun", "shadows": false}, "eulerAngles": [-45, 0, 0]},
    "floor": {"mesh": {"kind": "plane", "size": 20}}, "ball": {"mesh": {"kind": "sphere"}, "position": [0, 2, 0]})");
  draw();
  EXPECT_EQ(at({0, 0, -2}), at({3, 0, -2}));
}

TEST_F(Effects, AmbientOcclusionDarkensACornerAndLeavesOpenGroundAlone) {
  options = {.width = 192, .height = 128};
  const std::string nodes = noSun + R"("floor": {"mesh": {"kind": "plane", "size": 40}},
                                       "wall": {"mesh": {"kind": "box", "size": [40, 8, 1]}})";
  for (const Camera camera : {Camera{}, Camera{.ortho = 8}}) {
    view = viewFrom({0, 6, 7}, {0, 0, 1}, camera);
    open(nodes);
    draw();
    const Rgb plain = at({0, 0, 0.6F});
    const Rgb away = at({0, 0, 3});
    open(nodes, R"("ambientOcclusion": 1)");
    draw();
    EXPECT_LT(at({0, 0, 0.6F}).r, plain.r - 10);
    EXPECT_LE(at({0, 0, 3}).from(away), 1);
  }
}

TEST_F(Effects, BloomSpreadsWhatGlowsAndNothingElse) {
  view.camera.ortho = 8;
  const std::string white = R"("card": {"mesh": {"kind": "box"}, "material": {"unlit": true}})";
  open(white, R"("background": "#000")");
  const Picture plain = draw();
  open(white, R"("background": "#000", "bloom": 1)");
  EXPECT_EQ(differingPixels(draw(), plain), 0U);

  open(R"("bulb": {"mesh": {"kind": "box"}, "material": {"color": "#000", "emissive": "#f00"}})",
       R"("background": "#000", "bloom": 1)");
  draw();
  const Rgb beside = at({0.8F, 0, 0});
  EXPECT_GT(beside.r, 30);
  EXPECT_LT(beside.b, beside.r / 2);
  EXPECT_LT(at({2, 0, 0}).r, beside.r);
  EXPECT_EQ(picture.rgba[(32 * 96 + 48) * 4 + 3], 255);
}

}  // namespace
}  // namespace diorama::test
