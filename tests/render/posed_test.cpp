#include <diorama/animation.hpp>

#include "drawing.hpp"
#include "support/rig.hpp"

namespace diorama::test {
namespace {

class PosedDrawing : public DrawingTest {
 protected:
  void SetUp() override {
    writeRig(*files);
    open(R"("a": {"model": "rig.gltf", "material": {"unlit": true}},
            "b": {"model": "rig.gltf", "material": {"unlit": true}, "position": [-4, 0, 0]})");
  }
};

TEST_F(PosedDrawing, EachPoseIsDrawnAndAgreesWithThePlainPicture) {
  const Picture rest = draw();
  for (const float time : {0.5F, 1.F, 2.F}) {
    must(showClip(*world, node("a"), "Bend", time));
    must(showClip(*world, node("b"), "Swell", time));
    draw();
    EXPECT_EQ(differingPixels(picture, drawPlainly()), 0U) << time;
  }
  const Vec3 knee{-0.85F, 0.75F, 0};
  const Rgb bent = at(knee);
  must(showClips(*world, node("a"), {}));
  must(showClips(*world, node("b"), {}));
  EXPECT_EQ(differingPixels(draw(), rest), 0U);
  EXPECT_GT(bent.sum(), at(knee).sum() + 100);
}

/// World::mesh poses the vertices on the CPU, and a node that is given that mesh draws it as any other.
TEST_F(PosedDrawing, TheGpuPosesASkinAsTheCpuDoes) {
  view = viewFrom({3, 2, 6}, {0, 1, 0});
  open(R"("a": {"model": "rig.gltf", "eulerAngles": [0, 20, 10], "scale": [1, 1.5, 1]}, "copy": {},
          "wall": {"mesh": {"kind": "box", "size": [9, 9, 1]}, "position": [0, 0, -2]})");
  for (const float time : {0.F, 0.7F, 2.F}) {
    must(showClip(*world, node("a"), "Bend", time));
    must(world->set(node("a/skin"), "visible", true));
    must(world->set(node("copy"), "visible", false));
    const Picture posed = draw();
    const NodeMesh mesh = world->mesh(node("a/skin")).value();
    must(world->setMesh(node("copy"), mesh.mesh));
    world->setTransform(node("copy"), decompose(world->worldMatrix(node("a/skin"))));
    must(world->set(node("a/skin"), "visible", false));
    must(world->set(node("copy"), "visible", true));
    EXPECT_LE(differingPixels(draw(), posed, 2), 3U) << time;
  }
}

TEST_F(PosedDrawing, ASkinIsDrawnWhenOnlyItsPoseIsInView) {
  // The tip swings from (0, 2) to (-1, 1), and the rest pose has nothing left of x = -0.6 at that height.
  view = viewFrom({-0.85F, 0.9F, 10}, {-0.85F, 0.9F, 0}, {.far = 12, .ortho = 0.1F});
  const Rgb background = pixelOf(draw(), 48, 32);
  must(showClip(*world, node("a"), "Bend", 2));
  EXPECT_GT(pixelOf(draw(), 48, 32).from(background), 30);
}

TEST_F(PosedDrawing, AnimatedRigidPartsStayBatched) {
  draw();
  const std::size_t batches = stats.batches;
  must(showClip(*world, node("a"), "Slide", 1));
  draw();
  EXPECT_EQ(stats.batches, batches);
  EXPECT_EQ(stats.batched, 6U);
}

}  // namespace
}  // namespace diorama::test
