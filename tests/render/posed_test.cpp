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
