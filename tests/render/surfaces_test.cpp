#include <glm/geometric.hpp>

#include "assets/image/image_codecs.hpp"
#include "drawing.hpp"

namespace diorama::test {
namespace {

using SurfacePictures = DrawingTest;
using Overlays = DrawingTest;

TEST_F(SurfacePictures, AgreeWithPicksAtEveryPixel) {
  files->write("pair.scene.json", R"({"nodes": {"a": {"mesh": {"kind": "box", "size": 2}},
    "b": {"mesh": {"kind": "box", "size": [1, 3, 2]}, "position": [2, 0, 0], "eulerAngles": [10, 20, 30]}}})");
  open(R"("one": {"prefab": "pair.scene.json", "position": [-3, 0, 0], "scale": [1, 1.5, 0.5]},
          "two": {"prefab": "pair.scene.json", "position": [4, 0, -2], "scale": [-1, 1, 1], "overrides": {"a": {"position": [0, 1, 0]}}})");
  for (const float ortho : {0.F, 8.F}) {
    view = viewFrom({2, 3, 9}, {0, 0, 0}, {.ortho = ortho});
    const Surfaces surfaces = must(sharedRenderer().surfaces(*world, view, options));
    ASSERT_THAT(surfaces.nodes,
                testing::ElementsAre(node("one/a"), node("one/b"), node("two/a"), node("two/b")));
    int wrong = 0;
    for (int pixel = 0; pixel < 96 * 64; ++pixel) {
      const auto hit = world->pick(view.ray(Vec2(pixel % 96, pixel / 96) + 0.5F, {96, 64}));
      const std::uint32_t id = surfaces.ids[pixel];
      const float depth = hit ? glm::dot(hit->point - view.position, glm::normalize(-view.position)) : 0;
      wrong += (id == 0 ? NodeId{} : surfaces.nodes[id - 1]) != (hit ? hit->node : NodeId{}) ||
               std::abs(surfaces.depths[pixel] - depth) > 0.01F ||
               glm::distance(surfaces.normals[pixel], hit ? hit->normal : Vec3(0)) > 1e-3F;
    }
    // The rasteriser rounds vertices to 1/256 of a pixel.
    EXPECT_LE(wrong, 4) << ortho;
  }
}

TEST_F(SurfacePictures, LookThroughWhatIsMostlyClear) {
  open(
      R"("glass": {"mesh": {"kind": "box", "size": 3}, "position": [0, 0, 4], "material": {"opacity": 0.3}}, "box": {"mesh": {"kind": "box"}})");
  const Surfaces surfaces = must(sharedRenderer().surfaces(*world, view, options));
  EXPECT_THAT(surfaces.nodes, testing::ElementsAre(node("box")));
  EXPECT_NEAR(surfaces.depths[32 * 96 + 48], 9.5F, 1e-4F);
  EXPECT_EQ(pixelOf(idPicture(surfaces), 48, 32), (Rgb{1, 0, 0}));
  EXPECT_LE(pixelOf(normalPicture(surfaces), 48, 32).from({128, 128, 255}), 1);
}

TEST(Encoding, PngKeepsEveryPixelAndJpegComesClose) {
  Picture picture{16, 8};
  for (int pixel = 0; pixel < 128; ++pixel)
    picture.rgba.insert(picture.rgba.end(), {static_cast<std::uint8_t>(pixel), 90, 200, 255});
  EXPECT_EQ(must(decodeImage(must(encodePng(picture)))).rgba, picture.rgba);
  EXPECT_EQ(differingPixels({16, 8, must(decodeImage(must(encodeJpeg(picture, 95)))).rgba}, picture, 12), 0U);
  picture.rgba.pop_back();
  EXPECT_EQ(codeOf(encodePng(picture)), "bad-value");
  EXPECT_EQ(codeOf(encodeJpeg({})), "bad-value");
}

TEST_F(Overlays, MarkersShowEmptyNodesAndAreNotCounted) {
  open(R"("empty": {"position": [-1, 0, 6]}, "lamp": {"light": {"kind": "point"}, "position": [1, 0, 6]})",
       R"("background": "#000")");
  const auto marked = [](Rgb color) { return color.sum() > 0; };
  EXPECT_EQ(countPixels(draw(), marked), 0U);
  options.markers = true;
  const std::size_t both = countPixels(draw(), marked);
  EXPECT_EQ(stats.visible + stats.drawn + stats.drawCalls, 0U);
  world->setVisible(node("lamp"), false);
  const std::size_t one = countPixels(draw(), marked);
  EXPECT_GT(one, 5U);
  EXPECT_GT(both, one + 5);
}

TEST_F(Overlays, TheOutlineGoesAroundTheSelectionAndFollowsIt) {
  open(R"("group": {"children": {"a": {"mesh": {"kind": "box", "size": 2}, "position": [-3, 0, 0]}}},
          "b": {"mesh": {"kind": "box", "size": 2}, "position": [3, 0, 0]})");
  view.camera.ortho = 8;
  const Rgb orange{255, 153, 26};
  const Picture plain = draw();
  const Rgb inside = at({-3, 0, 0});
  options.selection = {node("group")};
  draw();
  EXPECT_LE(at({-1.95F, 0, 0}).from(orange), 1);
  EXPECT_EQ(at({-3, 0, 0}), inside);
  EXPECT_GT(at({1.95F, 0, 0}).from(orange), 100);
  must(world->reparent(node("b"), node("group")));
  draw();
  EXPECT_LE(at({1.95F, 0, 0}).from(orange), 1);
  options.selection = {NodeId{99, 1}};
  EXPECT_EQ(draw(), plain);
}

TEST_F(Overlays, TheGridShowsOnTheGroundAndIsHiddenByWhatStandsOnIt) {
  open(
      R"("ground": {"mesh": {"kind": "plane", "size": [50, 50]}, "material": {"unlit": true, "color": "#000"}},
          "box": {"mesh": {"kind": "box"}, "position": [2, 1, 0], "material": {"unlit": true, "color": "#0f0"}})");
  view = viewFromAbove(8);
  options.grid = true;
  draw();
  EXPECT_GT(at({-2.5F, 0, 0}).r, at({-2.5F, 0, 0}).b + 60);
  EXPECT_GT(at({0, 0, 2.5F}).b, at({0, 0, 2.5F}).r + 60);
  EXPECT_GT(at({1, 0, 1.5F}).g, 10);
  EXPECT_EQ(at({2, 0, 0}), (Rgb{0, 255, 0}));
}

TEST_F(Overlays, TheGridShowsOnAGroundOfAnyBrightness) {
  view = viewFrom({0.5F, 3, 4}, {0.5F, 0, 0});
  options = {.width = 320, .height = 200, .grid = true};
  for (const std::string grey : {"#000", "#555", "#999", "#ccc", "#fff"}) {
    open(R"("ground": {"mesh": {"kind": "plane", "size": [50, 50]}, "material": {"unlit": true, "color": ")" +
         grey + "\"}}");
    draw();
    // Across the line X = 1, half way between two lines of Z.
    const Vec2 line = view.project({1, 0, 0.5F}, {320, 200}).value();
    int contrast = 0;
    for (int x = -3; x <= 3; ++x) {
      const Rgb here = pixelOf(picture, static_cast<int>(line.x) + x, static_cast<int>(line.y));
      contrast = std::max(contrast, here.from(at({1.5F, 0, 0.5F})));
    }
    EXPECT_GE(contrast, 20) << grey;
  }
}

TEST_F(Overlays, ALevelViewHasAnUprightGridBehindTheScene) {
  open(
      R"("box": {"mesh": {"kind": "box"}, "position": [0, 2, -3], "material": {"unlit": true, "color": "#fff"}})",
      R"("background": "#000")");
  options.grid = true;
  for (const Camera camera : {Camera{.ortho = 8}, Camera{}}) {
    view = viewFrom({0, 0, 10}, {0, 0, 0}, camera);
    draw();
    EXPECT_GT(at({0, -2.5F, 0}).g, at({0, -2.5F, 0}).r + 40);
    EXPECT_GT(at({2.5F, 0, 0}).r, at({2.5F, 0, 0}).b + 60);
    EXPECT_EQ(at({0, 2, -2.5F}), (Rgb{255, 255, 255}));
    view = viewFrom({10, 0, 0}, {0, 0, 0}, camera);
    draw();
    EXPECT_GT(at({0, 0, 2.5F}).b, at({0, 0, 2.5F}).r + 60);
  }
}

}  // namespace
}  // namespace diorama::test
