#include <fmt/core.h>

#include <diorama/batches.hpp>
#include <random>

#include "assets/image/image_codecs.hpp"
#include "drawing.hpp"

namespace diorama::test {
namespace {

class Batching : public DrawingTest {
 protected:
  /// A grid of nodes `n0`, `n1`… in the plane Z = 0, which the default view sees whole.
  static std::string gridOf(int count, int columns, const std::string& fields) {
    std::string nodes;
    const float step = 8.F / static_cast<float>(columns);
    for (int i = 0; i < count; ++i) {
      const int row = i / columns;
      nodes += fmt::format(R"("n{}": {{{}, "position": [{}, {}, 0], "scale": {}}},)", i, fields,
                           (static_cast<float>(i % columns) + 0.5F) * step - 4,
                           (static_cast<float>(row) + 0.5F) * step - 4, step / 2);
    }
    return nodes;
  }

  void SetUp() override {
    files->write("chair.scene.json", R"({"nodes": {
      "seat": {"mesh": {"kind": "box", "size": [1, 0.2, 1]}, "material": {"color": "#c84"}, "children": {
        "back": {"mesh": {"kind": "box", "size": [0.2, 1, 0.9]}, "position": [-0.37, 0.55, 0]},
        "knob": {"mesh": {"kind": "sphere", "radius": 0.2, "segments": 12}, "position": [0.3, 0.3, 0.3], "material": {"color": "#4c8"}}}}}})");
  }
};

TEST_F(Batching, ColourRoughnessAndSizeSplitNoBatch) {
  open(R"("a": {"mesh": {"kind": "box", "size": [1, 2, 3]}, "material": {"color": "#f00", "roughness": 0.1}},
          "b": {"mesh": {"kind": "box"}, "position": [3, 0, 0], "material": {"metalness": 1, "emissive": "#010"}},
          "c": {"mesh": {"kind": "cylinder"}, "position": [-3, 0, 0]})");
  options.detail = Detail::Full;
  draw();
  EXPECT_EQ(stats.visible, 3U);
  EXPECT_EQ(stats.batched, 3U);
  EXPECT_EQ(stats.batches, 2U);
  EXPECT_EQ(stats.drawCalls, 1U);
  EXPECT_EQ(stats.triangles, 12U + 12 + 32 * 4);
}

TEST_F(Batching, TexturesAreComparedByValue) {
  const std::string red = must(encodePng(Image{1, 1, {255, 0, 0, 255}}));
  files->write("a.png", red);
  files->write("copy.png", red);
  files->write("b.png", must(encodePng(Image{1, 1, {0, 0, 255, 255}})));
  open(R"("a": {"mesh": {"kind": "box"}, "material": {"map": "a.png", "unlit": true}},
          "b": {"mesh": {"kind": "box"}, "position": [3, 0, 0], "material": {"map": "b.png", "unlit": true}},
          "c": {"mesh": {"kind": "box"}, "position": [-3, 0, 0], "material": {"map": "copy.png", "unlit": true}})");
  draw();
  EXPECT_EQ(stats.batches, 2U);
  EXPECT_EQ(at({-3, 0, 0}), (Rgb{255, 0, 0}));
  EXPECT_EQ(at({3, 0, 0}), (Rgb{0, 0, 255}));
}

TEST_F(Batching, OptingOutDrawsSinglyAndLooksTheSame) {
  open(gridOf(4, 2, R"("prefab": "chair.scene.json")"));
  const Picture batched = draw();
  EXPECT_EQ(stats.drawCalls, 1U);
  must(world->set(node("n1"), "autoBatch", false));
  must(world->set(node("n1/knob"), "autoBatch", true));
  EXPECT_EQ(draw(), batched);
  EXPECT_EQ(stats.batched, 10U);
  options.batching = false;
  EXPECT_EQ(draw(), batched);
  EXPECT_EQ(stats.batched, 0U);
  EXPECT_EQ(stats.drawCalls, 12U);
}

TEST_F(Batching, EnvTurnsBatchingAndCullingOff) {
  open(gridOf(3, 2, R"("mesh": {"kind": "box"})") +
           R"("behind": {"mesh": {"kind": "box"}, "position": [0, 0, 20]})",
       R"("autoBatch": false, "frustumCulling": false)");
  draw();
  EXPECT_EQ(stats.drawn, 4U);
  EXPECT_EQ(stats.drawCalls, 4U);
}

TEST_F(Batching, EachPartIsCulledByItself) {
  open(R"("chair": {"prefab": "chair.scene.json", "overrides": {"knob": {"position": [100, 0, 0]}}})");
  draw();
  EXPECT_EQ(stats.visible, 3U);
  EXPECT_EQ(stats.drawn, 2U);
  world->setVisible(node("chair/back"), false);
  draw();
  EXPECT_EQ(stats.visible, 2U);
  EXPECT_EQ(stats.drawn, 1U);
}

TEST_F(Batching, ChairsMirroredThroughTheirParentLookAsTheyDoUnbatched) {
  const std::string chair = R"("prefab": "chair.scene.json", "eulerAngles": [20, 0, 0])";
  std::string left;
  std::string right;
  for (int i = 0; i < 5; ++i) {
    left += fmt::format(R"("l{}": {{{}, "position": [2, {}, 0]}},)", i, chair, i * 1.5 - 3);
    right += fmt::format(R"("r{}": {{{}, "position": [2, {}, 0]}},)", i, chair, i * 1.5 - 3);
  }
  open(R"("sun": {"light": {"kind": "sun"}}, "left": {"scale": [-1, 1, 1], "children": {)" + left + "}}," +
       right);
  options.antialiasing = options.shadows = false;
  options.detail = Detail::Full;
  EXPECT_EQ(draw(), drawPlainly());
  EXPECT_EQ(stats.batches, 4U);
  // Wrong winding would show the insides, and so break the symmetry.
  int lopsided = 0;
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x)
      lopsided += pixelOf(picture, x, y).from(pixelOf(picture, picture.width - 1 - x, y)) > 2;
  }
  EXPECT_LT(lopsided, 8);
  const Picture before = picture;
  world->setScale(node("r2"), {-1, 1, 1});
  EXPECT_EQ(draw(), drawPlainly());
  EXPECT_NE(picture, before);
}

TEST_F(Batching, AfterOnePostIsRemovedTheOthersDrawAndPickAsThemselves) {
  open(gridOf(100, 10, R"("mesh": {"kind": "cylinder"})"));
  options = {.width = 128, .height = 128};
  draw();
  const NodeId gone = node("n37");
  const Vec3 gap = world->worldMatrix(gone).position();
  world->remove(gone);
  EXPECT_EQ(draw(), drawPlainly());
  EXPECT_EQ(stats.drawn, 99U);
  EXPECT_EQ(stats.batches, 1U);
  EXPECT_EQ(at(gap), (Rgb{0x20, 0x24, 0x2b}));
  const Surfaces surfaces = must(sharedRenderer().surfaces(*world, view, options));
  ASSERT_EQ(surfaces.nodes, world->roots());
  for (const NodeId post : world->roots()) {
    const Vec2 pixel = *view.project(world->worldMatrix(post).position(), {128, 128});
    EXPECT_EQ(
        surfaces.nodes.at(surfaces.ids[static_cast<int>(pixel.y) * 128 + static_cast<int>(pixel.x)] - 1),
        post);
    EXPECT_EQ(world->pick(view.ray(pixel, {128, 128})).value().node, post);
  }
}

TEST_F(Batching, AStillFrameUploadsNothing) {
  open(gridOf(16, 4, R"("prefab": "chair.scene.json")") + R"("sun": {"light": {"kind": "sun"}},
    "spot": {"light": {"kind": "spot"}, "position": [0, 0, 3]}, "glass": {"mesh": {"kind": "box"}, "material": {"opacity": 0.5}})");
  options.markers = options.grid = true;
  options.selection = {node("n3")};
  const Picture first = draw();
  EXPECT_GT(stats.uploadedBytes, 0U);
  EXPECT_EQ(draw(), first);
  EXPECT_EQ(stats.uploadedBytes, 0U);
}

TEST_F(Batching, AMovedInstanceUploadsOneMatrix) {
  open(gridOf(100, 10, R"("prefab": "chair.scene.json", "overrides": {"back": {"position": [0, 1, 0]}})"));
  options.detail = Detail::Full;
  draw();
  world->setPosition(node("n55"), {0.1F, 0.2F, 0});
  EXPECT_EQ(draw(), drawPlainly());
  EXPECT_EQ(stats.uploadedBytes, sizeof(Affine));
  world->setPosition(node("n55/back"), {0, 0.5F, 0});
  EXPECT_EQ(draw(), drawPlainly());
  EXPECT_EQ(stats.uploadedBytes, 80U);
}

TEST_F(Batching, LeavingTheViewShiftsNoOtherInstance) {
  open(gridOf(900, 30, R"("mesh": {"kind": "box"})"));
  options.shadows = false;
  draw();
  world->setPosition(node("n3"), {0, 0, 50});
  draw();
  EXPECT_EQ(stats.drawn, 899U);
  EXPECT_LT(stats.uploadedBytes, 100U);
}

TEST_F(Batching, MemoryComesBackWhenNothingUsesIt) {
  files->write("big.png", must(encodePng(Image{256, 256, std::vector<std::uint8_t>(256 * 256 * 4, 200)})));
  open(R"("box": {"mesh": {"kind": "box"}})");
  options.shadows = false;
  options.detail = Detail::Full;
  draw();
  const std::size_t before = stats.residentBytes;
  const NodeId big =
      spawn(R"({"mesh": {"kind": "sphere", "segments": 200}, "material": {"map": "big.png"}})");
  draw();
  // It lies above the large one in the buffers.
  spawn(R"({"mesh": {"kind": "plane"}, "position": [0, -1, 0]})");
  draw();
  EXPECT_GT(stats.residentBytes, before + 1000000);
  world->remove(big);
  EXPECT_EQ(draw(), drawPlainly());
  EXPECT_LT(stats.residentBytes, before + 20000);
}

TEST_F(Batching, ManyRemovalsPackTheItems) {
  open(gridOf(5000, 71, R"("mesh": {"kind": "plane"}, "eulerAngles": [90, 0, 0])"));
  options.shadows = false;
  draw();
  const std::size_t before = stats.residentBytes;
  const auto roots = world->roots();
  for (std::size_t i = 0; i < roots.size(); ++i) {
    if (i % 10 != 9) world->remove(roots[i]);
  }
  EXPECT_EQ(draw(), drawPlainly());
  EXPECT_EQ(stats.visible, 500U);
  EXPECT_LT(stats.residentBytes, before - 300000);
}

class RandomChanges : public Batching {
 protected:
  float number(float most) { return std::uniform_real_distribution<float>(-most, most)(random); }
  Vec3 vector(float most) { return Vec3{number(most), number(most), number(most)}; }
  bool oneIn(unsigned count) { return random() % count == 0; }
  Transform anyTransform(float reach) {
    return {vector(reach), fromEuler(vector(180)), Vec3{oneIn(4) ? -1 : 1, 1, 1} * (1.2F + number(0.4F))};
  }

  void spawnAny(NodeId parent) {
    const std::array<std::string, 4> sources{
        R"("prefab": "chair.scene.json")", R"("mesh": {"kind": "box"})",
        R"("mesh": {"kind": "sphere"}, "material": {"opacity": 0.6})",
        R"("mesh": {"kind": "cylinder"}, "material": {"color": "#48f", "doubleSided": true})"};
    world->setTransform(spawn("{" + sources[random() % 4] + "}", parent), anyTransform(parent ? 2 : 7));
  }

  void changeAny() {
    std::vector<NodeId> nodes;
    world->forEach([&](NodeId one) { nodes.push_back(one); });
    if (nodes.size() < 30) return spawnAny({});
    const NodeId one = nodes[random() % nodes.size()];
    const std::array<const char*, 4> switches{"visible", "castShadows", "receiveShadows", "autoBatch"};
    switch (random() % 7) {
      case 0:
        return spawnAny(oneIn(2) ? one : NodeId{});
      case 1:
        return world->remove(one);
      case 2:
        return must(world->set(one, switches[random() % 4], oneIn(2)));
      case 3:
        if (world->source(one) == Source::Mesh)
          must(world->set(one, "material.opacity", oneIn(2) ? 0.7 : 1.0));
        return;
      case 4:
        // It is refused for a part and for a cycle.
        std::ignore = world->reparent(one, nodes[random() % nodes.size()]);
        return;
      default:
        return world->setTransform(one, anyTransform(world->parent(one) ? 2 : 9));
    }
  }

  std::mt19937 random;
};

TEST_F(RandomChanges, BatchedAndCulledPicturesEqualPlainOnes) {
  for (const unsigned seed : {1U, 2U, 3U}) {
    random.seed(seed);
    open("");
    for (int i = 0; i < 20; ++i) spawnAny({});
    bool culled = false;
    for (int frame = 0; frame < 25; ++frame) {
      for (unsigned changes = random() % 6; changes > 0; --changes) changeAny();
      if (oneIn(8)) view = viewFrom(Vec3(0, 2, 9) + vector(3), vector(3));
      draw();
      // Where two surfaces cross, a sample can have the same depth in both, and then the order decides.
      ASSERT_LE(differingPixels(picture, drawPlainly()), 1U) << "seed " << seed << ", frame " << frame;
      std::size_t meshes = 0;
      world->forEach(
          [&](NodeId one) { meshes += world->source(one) == Source::Mesh && world->visible(one); });
      ASSERT_EQ(stats.visible, meshes);
      std::size_t inView = 0;
      for (const Batch& batch : collectBatches(*world, view, 1.5F)) inView += batch.instances.size();
      ASSERT_EQ(stats.drawn, inView);
      culled = culled || inView < meshes;
    }
    EXPECT_TRUE(culled);
  }
}

}  // namespace
}  // namespace diorama::test
