/// A real game level, on whichever driver the suite runs.
#include "drawing.hpp"

namespace diorama::test {
namespace {

using RealLevel = DrawingTest;

TEST_F(RealLevel, ShowsWhatRaysHitAndTheSkyElsewhere) {
  SKIP_WITHOUT_SHARED();
  world = std::make_unique<World>();
  must(world->load(sharedPath("scenes/platformer/main.scene.json")));
  options = {.width = 320, .height = 180, .detail = Detail::Full};
  view = world->view(16.F / 9);
  draw();
  const Surfaces surfaces = must(sharedRenderer().surfaces(*world, view, options));
  const Vec3 background = glm::round(world->environment().background * 255.F);
  const Rgb sky{static_cast<int>(background.x), static_cast<int>(background.y),
                static_cast<int>(background.z)};

  int hits = 0;
  int wrongNodes = 0;
  int wrongColors = 0;
  for (int y = 2; y < 180; y += 4) {
    for (int x = 2; x < 320; x += 4) {
      const auto hit = world->pick(view.ray(Vec2(x, y) + 0.5F, {320, 180}));
      const std::uint32_t id = surfaces.ids[y * 320 + x];
      hits += hit ? 1 : 0;
      wrongNodes += (hit ? hit->node : NodeId{}) != (id > 0 ? surfaces.nodes[id - 1] : NodeId{}) ? 1 : 0;
      const Rgb color = pixelOf(picture, x, y);
      wrongColors += hit.has_value() == (color == sky) || color.sum() == 0 ? 1 : 0;
    }
  }
  // Of 3,600 samples, only those on an edge may disagree.
  EXPECT_GT(hits, 200);
  EXPECT_LT(wrongNodes, 8);
  EXPECT_LT(wrongColors, 50);
  EXPECT_LT(differingPixels(picture, drawPlainly()), 20U);
}

}  // namespace
}  // namespace diorama::test
