#include <fmt/core.h>

#include <random>

#include "drawing.hpp"

namespace diorama::test {
namespace {

/// 400 instances of a prefab of five meshes, which is enough for them to be listed as cohorts.
class ManyInstances : public DrawingTest {
 protected:
  void SetUp() override {
    files->write("hut.scene.json", R"({"nodes": {
      "wall": {"mesh": {"kind": "box", "size": 2}, "material": {"color": "#c84"}, "children": {
        "roof": {"mesh": {"kind": "sphere", "segments": 12}, "position": [0, 1.5, 0], "material": {"color": "#f22"}}}},
      "post": {"mesh": {"kind": "cylinder", "segments": 5}, "position": [2, 0, 0], "scale": [-1, 3, 1]},
      "shed": {"mesh": {"kind": "box"}, "position": [0, 0, 2], "material": {"color": "#28f", "unlit": true}},
      "step": {"mesh": {"kind": "box"}, "position": [-2, 0, 0], "receiveShadows": false}}})");
    const std::array variants{"", R"(, "overrides": {"roof": {"material": {"color": "#2f2"}}})",
                              R"(, "overrides": {"shed": {"removed": true}})", R"(, "scale": [1, 1.2, -1])"};
    std::string nodes;
    for (int i = 0; i < 400; ++i) {
      nodes += fmt::format(R"("n{}": {{"prefab": "hut.scene.json", "position": [{}, 0, {}]{}}},)", i,
                           i % 20 * 6 - 57, i / 20 * 6 - 57, variants[i % 7 % 4]);
    }
    open(nodes);
    options = {.width = 160, .height = 120, .detail = Detail::Full};
    view = viewFrom({0, 90, 80}, {0, 0, 0});
  }

  RenderStats statsWithoutBatching() {
    RenderOptions singly = options;
    singly.batching = false;
    return must(sharedRenderer(1).render(*world, view, singly));
  }
};

TEST_F(ManyInstances, DrawAsTheyDoOneByOneWhileTheWorldChanges) {
  options.shadows = false;
  std::mt19937 random(1);
  for (int frame = 0; frame < 12; ++frame) {
    draw();
    const RenderStats singly = statsWithoutBatching();
    EXPECT_EQ(differingPixels(picture, must(sharedRenderer(1).picture())), 0U) << frame;
    EXPECT_EQ(stats.drawn, singly.drawn);
    EXPECT_EQ(stats.batched, singly.drawn);
    EXPECT_EQ(stats.triangles, singly.triangles);
    const auto any = [&](const char* part) {
      return world->find(fmt::format("n{}{}", random() % 400, part));
    };
    world->remove(any(""));
    world->remove(any("/post"));
    world->setVisible(any(""), false);
    world->setScale(any(""), {-0.5F, 2, 0.5F});
    world->setPosition(any("/wall"), {0, 3, 0});
    must(world->spawnPrefab("hut.scene.json", {.position = {frame * 7, 9, 0}}));
    if (frame % 4 == 3) view.position.x += 15;
  }
}

TEST_F(ManyInstances, CastTheShadowsThatTheyDoOneByOne) {
  const Picture batched = draw();
  EXPECT_LT(differingPixels(batched, drawPlainly(), 8), 160U * 120 / 200);
  options.shadows = false;
  EXPECT_GT(differingPixels(draw(), batched, 8), 160U * 120 / 100);
}

TEST_F(ManyInstances, HaveTheirOwnIds) {
  const Surfaces batched = must(sharedRenderer().surfaces(*world, view, options));
  options.batching = false;
  const Surfaces singly = must(sharedRenderer().surfaces(*world, view, options));
  EXPECT_GT(batched.nodes.size(), 800U);
  EXPECT_EQ(batched.nodes, singly.nodes);
  EXPECT_EQ(batched.ids, singly.ids);
}

TEST_F(ManyInstances, TakeAboutTheLevelsThatTheyDoOneByOneInASecondCallForEachState) {
  options.detail = Detail::Reduced;
  view = viewFrom({0, 120, 110}, {0, 0, 0});
  draw();
  const RenderStats singly = statsWithoutBatching();
  EXPECT_NEAR(stats.triangles, singly.triangles, singly.triangles / 10.0);
  EXPECT_LT(differingPixels(picture, must(sharedRenderer(1).picture()), 32), 160U * 120 / 100);
  // Lit and unlit, each in both windings; and the green roofs, which are their instances' own.
  EXPECT_EQ(stats.drawCalls, 5U);
}

}  // namespace
}  // namespace diorama::test
