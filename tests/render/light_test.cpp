#include <fmt/core.h>

#include <cmath>
#include <diorama/mesh.hpp>
#include <glm/geometric.hpp>
#include <numbers>
#include <random>

#include "drawing.hpp"
#include "render/light/clusters.hpp"
#include "render/light/shadow_views.hpp"

namespace diorama::test {
namespace {

constexpr const char* kDark = R"("ambient": "#000", "background": "#000")";

class Shading : public DrawingTest {
 protected:
  static std::string ground(int size = 40) {
    return fmt::format(
        R"("ground": {{"mesh": {{"kind": "plane", "size": [{0}, {0}]}}, "material": {{"roughness": 1}}}},)",
        size);
  }
  /// What that ground shows under so many lux, seen and lit from straight above. The BRDF is
  /// (0.96 + 0.04 / 4) / π there, and the tone curve takes 0.04 off.
  static Rgb groundUnder(float lux) {
    const int grey = static_cast<int>(
        std::lround(255 * linearToSrgb(Vec3(lux * 0.97F / std::numbers::pi_v<float> - 0.04F)).x));
    return {grey, grey, grey};
  }
  /// A Radiance file of 8 by 4 pixels; each is `colorOf(column, row)`, from 0 to 2.
  static std::string panoramaFile(const std::function<Vec3(int, int)>& colorOf) {
    std::string file = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 4 +X 8\n";
    for (int pixel = 0; pixel < 32; ++pixel) {
      for (int channel = 0; channel < 3; ++channel)
        file += static_cast<char>(colorOf(pixel % 8, pixel / 8)[channel] * 128);
      file += static_cast<char>(129);
    }
    return file;
  }
};

TEST_F(Shading, BackgroundAndUnlitColoursComeOutAsWritten) {
  std::string nodes;
  for (int i = 0; i < 256; ++i) {
    nodes += fmt::format(
        R"("n{0}": {{"mesh": {{"kind": "plane"}}, "position": [{1}, 0, {2}], "material": {{"unlit": true, "color": "#{0:02x}{3:02x}07"}}}},)",
        i, i % 16 - 8, i / 16 - 8, 255 - i);
  }
  open(nodes, R"("background": "#9db8d6", "exposure": 3)");
  view = viewFromAbove(20);
  options.width = options.height = 80;
  draw();
  EXPECT_EQ(pixelOf(picture, 0, 0), (Rgb{0x9d, 0xb8, 0xd6}));
  EXPECT_EQ(picture.rgba[3], 255);
  for (int i = 0; i < 256; ++i) EXPECT_EQ(at(Vec3(i % 16 - 8, 0, i / 16 - 8)), (Rgb{i, 255 - i, 7}));
}

TEST_F(Shading, ASunGivesLuxAndExposureScalesIt) {
  const std::string sun = R"("sun": {"light": {"kind": "sun", "intensity": 1}, "eulerAngles": [-90, 0, 0]})";
  view = viewFromAbove(4);
  open(ground() + sun, kDark);
  draw();
  EXPECT_LE(at({0, 0, 0}).from(groundUnder(1)), 1);
  open(ground() + sun, R"("ambient": "#000", "exposure": 2)");
  draw();
  EXPECT_LE(at({0, 0, 0}).from(groundUnder(2)), 1);
}

TEST_F(Shading, ToneMappingSqueezesHighlightsAsPbrNeutralDoes) {
  open(R"("box": {"mesh": {"kind": "box", "size": 3}, "material": {"color": "#000", "emissive": "#f00"}},
          "off": {"light": {"kind": "sun", "intensity": 0}})",
       R"("ambient": "#000", "exposure": 4)");
  draw();
  // The peak 4 becomes 1 - 0.24² / 3.48 = 0.9834, and 0.3115 of that goes to the other channels.
  EXPECT_LE(at({0, 0, 0}).from({253, 150, 150}), 1);
}

TEST_F(Shading, APointLightFallsWithTheSquareAndEndsAtItsRange) {
  open(ground() + R"("lamp": {"light": {"kind": "point", "intensity": 4}, "position": [0, 2, 0]})", kDark);
  view = viewFromAbove(4);
  draw();
  EXPECT_LE(at({0, 0, 0}).from(groundUnder(1)), 1);
  must(world->set(node("lamp"), "light.range", 1.9));
  draw();
  EXPECT_EQ(at({0, 0, 0}), Rgb{});
}

TEST_F(Shading, ASpotLightsItsConeAndCastsAShadow) {
  open(
      ground() +
          R"("spot": {"light": {"kind": "spot", "intensity": 16, "angle": 30}, "position": [0, 4, 0], "eulerAngles": [-90, 0, 0]},
    "card": {"mesh": {"kind": "plane", "size": [0.4, 0.4]}, "position": [0.5, 2, 0]})",
      kDark);
  view = viewFromAbove(6);
  draw();
  EXPECT_LE(at({0, 0, 0}).from(groundUnder(1)), 1);
  EXPECT_GT(at({-1.1F, 0, 0}).r, 120);
  EXPECT_EQ(at({1.1F, 0, 0}), Rgb{});
  EXPECT_EQ(at({-2.5F, 0, 0}), Rgb{});
}

TEST_F(Shading, OnlyASceneWithNoLightGetsTheDefaultSun) {
  open(ground(), kDark);
  view = viewFromAbove(4);
  draw();
  EXPECT_GT(at({0, 0, 0}).r, 180);
  const NodeId lamp = spawn(R"({"light": {"kind": "point"}, "position": [0, 1, 0], "visible": false})");
  draw();
  EXPECT_EQ(at({0, 0, 0}), Rgb{});
  world->remove(lamp);
  draw();
  EXPECT_GT(at({0, 0, 0}).r, 180);
}

TEST_F(Shading, ShadowFlagsHoldForEachInstance) {
  open(ground() + R"("sun": {"light": {"kind": "sun"}, "eulerAngles": [-45, 0, 0]},
    "a": {"mesh": {"kind": "box"}, "position": [-2, 3, 2]}, "b": {"mesh": {"kind": "box"}, "position": [2, 3, 2], "castShadows": false},
    "unseen": {"mesh": {"kind": "box"}, "position": [0, 30, 29]})",
       kDark);
  view = viewFromAbove(8);
  draw();
  EXPECT_EQ(stats.drawn, 3U);
  EXPECT_EQ(at({-2, 0, -1}), Rgb{});
  EXPECT_EQ(at({0, 0, -1}), Rgb{});
  const Rgb lit = at({2, 0, -1});
  EXPECT_GT(lit.r, 150);
  must(world->set(node("ground"), "receiveShadows", false));
  draw();
  EXPECT_EQ(at({-2, 0, -1}), lit);
}

TEST_F(Shading, SurfacesDoNotShadeThemselvesAtAnyAngleOfTheSun) {
  open(ground(600) + R"("sun": {"light": {"kind": "sun"}})", kDark);
  view = viewFrom({3, 2, 9}, {0, 0, 0});
  for (const float height : {-89.F, -50.F, -20.F, -6.F}) {
    world->setRotation(node("sun"), fromEuler({height, 33, 0}));
    options.shadows = true;
    const Picture shadowed = draw();
    options.shadows = false;
    EXPECT_EQ(differingPixels(shadowed, draw(), 1), 0U) << height;
  }
}

TEST(Cascades, KeepTheirSizesAndTheirGridWhileTheViewMovesAndTurns) {
  const Bounds scene{{-500, 0, -500}, {500, 20, 500}};
  const Vec3 sun = glm::normalize(Vec3(1, 2, 3));
  const auto fit = [&](const View& view) {
    return render::fitCascades({view, 1280, 720, scene}, sun, scene, 1024);
  };
  const render::Cascades first = fit(viewFrom({0, 2, 0}, {0, 0, -10}));
  ASSERT_EQ(first.views.size(), 4U);
  const render::Cascades moved = fit(viewFrom({0.337F, 2.5F, -1.21F}, {7, 1, -3}));
  ASSERT_EQ(moved.views.size(), 4U);
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_EQ(moved.views[i].halfSize, first.views[i].halfSize);
    const Vec3 texels =
        (moved.views[i].origin - first.views[i].origin) * first.axes * (512 / first.views[i].halfSize);
    EXPECT_TRUE(near(texels, glm::round(texels), 0.01F));
  }
}

TEST_F(Shading, AThousandLampsEachLightTheirOwnPlace) {
  files->write(
      "lamp.scene.json",
      R"({"nodes": {"bulb": {"light": {"kind": "point", "intensity": 0.25, "range": 1}, "position": [0, 0.4, 0]}}})");
  std::string nodes = ground(100);
  for (int i = 0; i < 1024; ++i) {
    nodes += fmt::format(
        R"("l{}": {{"prefab": "lamp.scene.json", "position": [{}, 0, {}], "overrides": {{"bulb": {{"light": {{"color": "{}"}}}}}}}},)",
        i, i % 32 * 2 - 31, i / 32 * 2 - 31, i % 3 == 0 ? "#f00" : "#00f");
  }
  open(nodes, kDark);
  view = viewFrom({0, 75, 20}, {0, 0, 0});
  options.width = options.height = 224;
  draw();
  for (int i = 0; i < 1024; ++i) {
    const Rgb color = at(Vec3(i % 32 * 2 - 31, 0, i / 32 * 2 - 31));
    ASSERT_GT(i % 3 == 0 ? color.r - color.b : color.b - color.r, 80) << i;
  }
}

TEST(Clusters, ListEveryLampThatReachesAPointAndFewOthers) {
  std::mt19937 random(5);
  const auto between = [&](float low, float high) {
    return std::uniform_real_distribution<float>(low, high)(random);
  };
  for (const Camera camera : {Camera{}, Camera{.ortho = 30}}) {
    const render::Lens lens(viewFrom({1, 5, 20}, {0, 0, 0}, camera), 320, 180, {});
    std::vector<render::LocalLight> localLights(300);
    for (render::LocalLight& lamp : localLights) {
      lamp.placed.position = Vec3{between(-20, 20), between(-8, 8), between(-30, 25)};
      lamp.reach = between(0.5F, 5);
    }
    const render::Clusters clusters = render::clusterLocalLights(localLights, lens);
    std::size_t listed = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      const Vec2 share{between(0, 0.999F), between(0, 0.999F)};
      const float depth = between(0.1F, 50);
      const Vec3 point = lens.eye() + lens.axes * Vec3((share * 2.F - 1.F) * lens.halfSizeAt(depth), -depth);
      const glm::ivec3 cell(share * Vec2(clusters.cells), clusters.sliceAt(depth));
      const int number = (cell.z * clusters.cells.y + cell.y) * clusters.cells.x + cell.x;
      const std::vector<std::uint32_t> found(clusters.table.begin() + clusters.table[number],
                                             clusters.table.begin() + clusters.table[number + 1]);
      listed += found.size();
      for (std::uint32_t lamp = 0; lamp < localLights.size(); ++lamp) {
        if (glm::distance(point, localLights[lamp].placed.position) < localLights[lamp].reach) {
          ASSERT_THAT(found, testing::Contains(lamp));
        }
      }
    }
    EXPECT_LT(listed, 1000U * 8);
  }
}

TEST_F(Shading, UnderAnEvenPanoramaWhiteThingsOfAnyFinishShowItsRadiance) {
  files->write("even.hdr", panoramaFile([](int, int) { return Vec3(0.5F); }));
  open(R"("off": {"light": {"kind": "sun", "intensity": 0}},
    "matt": {"mesh": {"kind": "sphere", "radius": 1}, "position": [-3, 0, 0]},
    "mirror": {"mesh": {"kind": "sphere", "radius": 1}, "material": {"metalness": 1, "roughness": 0}},
    "brushed": {"mesh": {"kind": "sphere", "radius": 1}, "position": [3, 0, 0], "material": {"metalness": 1, "roughness": 0.7}})",
       R"("environment": "even.hdr", "background": "#123")");
  draw();
  // 0.5 less the tone curve's 0.04, in sRGB.
  for (const float x : {-3.F, 0.F, 3.F}) EXPECT_LE(at({x, 0, 0}).from({181, 181, 181}), 2) << x;
  EXPECT_EQ(pixelOf(picture, 0, 0), (Rgb{0x11, 0x22, 0x33}));
}

TEST_F(Shading, APanoramaLightsFromWhereItsPixelsAre) {
  // Red above; below, green in the middle columns, which are towards +X.
  files->write("sky.hdr", panoramaFile([](int column, int row) {
                 return row < 2                     ? Vec3(0.75F, 0, 0)
                        : column >= 2 && column < 6 ? Vec3(0, 0.75F, 0)
                                                    : Vec3(0, 0, 0.75F);
               }));
  open(
      R"("off": {"light": {"kind": "sun", "intensity": 0}}, "ball": {"mesh": {"kind": "sphere", "radius": 4}})",
      R"("environment": "sky.hdr")");
  view.camera.ortho = 9;
  for (const int metal : {0, 1}) {
    must(world->set(node("ball"), "material.metalness", metal));
    must(world->set(node("ball"), "material.roughness", 0.2));
    draw();
    EXPECT_GT(at({0, 3, 0}).r, at({0, 3, 0}).g + 60);
    EXPECT_GT(at({2, -2, 0}).g, at({2, -2, 0}).b + 40);
    EXPECT_GT(at({-2, -2, 0}).b, at({-2, -2, 0}).g + 40);
  }
}

TEST_F(Shading, FogRunsFromNearToFar) {
  const std::string box =
      R"("mesh": {"kind": "box", "size": [2, 2, 0.002]}, "material": {"unlit": true, "color": "#000"})";
  open(
      fmt::format(
          R"("a": {{{0}, "position": [-3, 0, 5]}}, "b": {{{0}, "position": [0, 0, -10]}}, "c": {{{0}, "position": [3, 0, -40]}})",
          box),
      R"("fog": {"color": "#fc0", "near": 10, "far": 30})");
  view.camera.ortho = 8;
  draw();
  EXPECT_EQ(at({-3, 0, 0}), Rgb{});
  EXPECT_LE(at({0, 0, 0}).from({188, 149, 0}), 1);
  EXPECT_EQ(at({3, 0, 0}), (Rgb{255, 204, 0}));
}

TEST_F(Shading, TransparentThingsAreDrawnFromBackToFrontAsTheyMove) {
  open(
      R"("red": {"mesh": {"kind": "box", "size": 2}, "position": [0, 0, 3], "material": {"unlit": true, "color": "#f00", "opacity": 0.5}},
          "blue": {"mesh": {"kind": "sphere", "radius": 1}, "material": {"unlit": true, "color": "#00f", "opacity": 0.5}})",
      kDark);
  draw();
  EXPECT_LE(at({0, 0, 0}).from({188, 0, 137}), 1);
  world->setPosition(node("red"), {0, 0, -3});
  draw();
  EXPECT_LE(at({0, 0, 0}).from({137, 0, 188}), 1);
  EXPECT_EQ(picture.rgba[(32 * 96 + 48) * 4 + 3], 255);
}

TEST_F(Shading, OnlyADoubleSidedPlaneShowsFromBehind) {
  open(
      R"("one": {"mesh": {"kind": "plane", "size": [2, 2]}, "position": [-2, 0, 0], "eulerAngles": [-90, 0, 0]},
          "two": {"mesh": {"kind": "plane", "size": [2, 2]}, "eulerAngles": [-90, 0, 0], "material": {"doubleSided": true}},
          "front": {"mesh": {"kind": "plane", "size": [2, 2]}, "position": [2, 0, 0], "eulerAngles": [90, 0, 0]})",
      kDark);
  view.camera.ortho = 6;
  draw();
  EXPECT_EQ(at({-2, 0, 0}), Rgb{});
  EXPECT_GT(at({0, 0, 0}).r, 100);
  EXPECT_EQ(at({0, 0, 0}), at({2, 0, 0}));
}

TEST_F(Shading, EdgesAreSmoothedUnlessThatIsTurnedOff) {
  open(
      R"("box": {"mesh": {"kind": "box", "size": 4}, "eulerAngles": [0, 0, 17], "material": {"unlit": true}})",
      kDark);
  const auto grey = [](Rgb color) { return color.r > 0 && color.r < 255; };
  EXPECT_GT(countPixels(draw(), grey), 50U);
  options.antialiasing = false;
  EXPECT_EQ(countPixels(draw(), grey), 0U);
}

}  // namespace
}  // namespace diorama::test
