#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "assets/geometry/shapes.hpp"
#include "drawing.hpp"
#include "render/scene/levels.hpp"

namespace diorama::test {
namespace {

class LevelsOfDetail : public DrawingTest {
 protected:
  void openField(const std::string& mesh, int side, float spacing) {
    std::string nodes;
    for (int i = 0; i < side * side; ++i) {
      const Vec2 place = (Vec2(i % side, i / side) - static_cast<float>(side) / 2) * spacing;
      nodes += fmt::format(R"("n{}": {{"mesh": {}, "position": [{}, 0, {}]}},)", i, mesh, place.x, place.y);
    }
    open(nodes);
  }
};

TEST_F(LevelsOfDetail, FarThingsHaveFewerTrianglesAndStayInOneBatch) {
  openField(R"({"kind": "sphere"})", 20, 5);
  view = viewFrom({0, 6, 56}, {0, 0, 20});
  options = {.width = 256, .height = 144, .detail = Detail::Full};
  const Picture full = draw();
  const RenderStats fullStats = stats;
  options.detail = Detail::Reduced;
  EXPECT_LT(differingPixels(draw(), full, 32), 256U * 144 / 100);
  EXPECT_LT(stats.triangles, fullStats.triangles / 4);
  EXPECT_EQ(stats.drawn, fullStats.drawn);
  EXPECT_EQ(stats.batches, 1U);
  EXPECT_EQ(stats.drawCalls, 1U);
}

TEST_F(LevelsOfDetail, AMovingViewOfALargeWorldDrawsWhatAFreshListWould) {
  const auto row = [](int count, const std::function<std::string(int)>& node) {
    std::string nodes;
    for (int i = 0; i < count; ++i) nodes += fmt::format(R"("n{}": {{{}}},)", i, node(i));
    return nodes;
  };
  files->write("tuft.scene.json", R"({"nodes": {)" + row(51, [](int i) {
                                    return fmt::format(
                                        R"("mesh": {{"kind": "plane"}}, "position": [{}, {}, {}])", i % 7,
                                        i * 0.01, i / 7);
                                  }) + "}}");
  open(row(400, [](int i) {
    return fmt::format(R"("prefab": "tuft.scene.json", "position": [{}, 0, {}])", i % 20 * 30, i / 20 * 30);
  }));
  options.shadows = false;
  for (int frame = 0; frame < 16; ++frame) {
    const int step = frame % 8;
    options.detail = frame < 8 ? Detail::Full : Detail::Reduced;
    const Vec3 target(250 + 9 * step, 0, 300);
    view = viewFrom(target + Vec3(0, 140 - 3 * step, 10), target);
    world->setVisible(node("n209"), step % 2 == 0);
    draw();
    RenderOptions fresh = options;
    fresh.repeatable = true;
    EXPECT_EQ(stats.drawn, must(sharedRenderer(1).render(*world, view, fresh)).drawn) << step;
    // Levels lag a little, and with them the choice of specks to skip.
    const std::size_t allowed = frame < 8 ? 0 : 96 * 64 / 200;
    EXPECT_LE(differingPixels(picture, must(sharedRenderer(1).picture())), allowed) << frame;
    EXPECT_GT(stats.drawn, 500U);
  }
}

TEST_F(LevelsOfDetail, ANearThingIsDrawnInFull) {
  open(R"("ball": {"mesh": {"kind": "sphere", "radius": 4}})");
  options.width = options.height = 256;
  draw();
  EXPECT_EQ(stats.triangles, 960U);
}

TEST_F(LevelsOfDetail, ASpeckIsSkippedButStillCountsAsInView) {
  open(
      R"("speck": {"mesh": {"kind": "box", "size": 0.02}}, "box": {"mesh": {"kind": "box"}, "position": [3, 0, 0]})");
  draw();
  EXPECT_EQ(stats.drawn, 2U);
  EXPECT_EQ(stats.triangles, 12U);
  world->setPosition(node("speck"), {0, 0, 9.8F});
  draw();
  EXPECT_EQ(stats.triangles, 24U);
}

TEST_F(LevelsOfDetail, ACrowdOfSpecksDoesNotVanish) {
  openField(R"({"kind": "box"})", 40, 1.3F);
  view = viewFromAbove(200);
  options.shadows = false;
  options.detail = Detail::Full;
  const Picture full = draw();
  options.detail = Detail::Reduced;
  EXPECT_EQ(draw(), full);
  EXPECT_GT(countPixels(picture, [](Rgb color) { return color.r > 80; }), 150U);
}

TEST_F(LevelsOfDetail, StreamingEndsWithTheSamePicture) {
  openField(R"({"kind": "sphere", "segments": 50})", 4, 2);
  view = viewFromAbove(20);
  options.detail = Detail::Streaming;
  draw();
  EXPECT_TRUE(stats.streaming);
  const std::size_t full = stats.triangles;
  for (int tries = 0; stats.streaming && tries < 6000; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    draw();
  }
  EXPECT_LT(stats.triangles, full / 4);
  options.detail = Detail::Reduced;
  EXPECT_EQ(picture, drawPlainly());
}

TEST(Simplify, LevelsShrinkAndTheirErrorsRise) {
  for (const MeshKind kind : {MeshKind::Sphere, MeshKind::Cylinder}) {
    const auto shape = makeShape(kind, 32);
    const render::Levels levels = render::simplify(*shape, false);
    ASSERT_GE(levels.indices.size(), 3U);
    EXPECT_TRUE(std::ranges::is_sorted(levels.errors));
    EXPECT_TRUE(std::ranges::is_sorted(levels.indices, std::greater{}, &std::vector<std::uint32_t>::size));
    EXPECT_LE(levels.indices.back().size(), 3U * 32);
    EXPECT_EQ(levels.within(0), 0U);
    EXPECT_EQ(levels.within(kInfinity), levels.indices.size());
  }
}

}  // namespace
}  // namespace diorama::test
