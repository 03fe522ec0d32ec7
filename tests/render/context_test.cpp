#include "render/gl/context.hpp"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include <cmath>
#include <map>

#include "drawing.hpp"
#include "render/gl/device_choice.hpp"
#include "render/gl/target.hpp"
#include "stand_in.hpp"

namespace diorama::test {
namespace {

class Context : public DrawingTest {
 protected:
  void SetUp() override {
    open(
        R"("box": {"mesh": {"kind": "box", "size": 3}, "position": [0, 2, 0], "material": {"unlit": true, "color": "#f80"}})");
  }
};

TEST_F(Context, DrawsIntoAHostsFramebufferWhateverStateTheHostLeft) {
  const Picture expected = draw();
  const auto host = must(render::openDevice({})).context;
  const render::GlContext::Use use(*host);
  render::Target target;
  target.begin({96, 64, {GL_RGBA8}});
  Renderer renderer = must(Renderer::inCurrentContext());
  glEnable(GL_SCISSOR_TEST);
  glScissor(0, 0, 1, 1);
  glColorMask(GL_FALSE, GL_TRUE, GL_TRUE, GL_TRUE);
  for (const GLenum feature : {GL_COLOR_LOGIC_OP, GL_SAMPLE_MASK, GL_SAMPLE_COVERAGE}) glEnable(feature);
  glLogicOp(GL_INVERT);
  glSampleMaski(0, 0);
  glSampleCoverage(0, GL_FALSE);
  glDepthRange(0, 0);
  glPixelStorei(GL_PACK_SKIP_ROWS, 1);
  glEnable(0xBAD);
  options.framebuffer = target.name();
  must(renderer.render(*world, view, options));
  EXPECT_EQ(render::glLimit(GL_DRAW_FRAMEBUFFER_BINDING), static_cast<int>(target.name()));
  EXPECT_EQ(render::glLimit(GL_CLIP_DEPTH_MODE), GL_NEGATIVE_ONE_TO_ONE);
  EXPECT_EQ(target.read<std::uint8_t>(0, GL_RGBA, GL_UNSIGNED_BYTE, 4), expected.rgba);

  const EGLContext current = eglGetCurrentContext();
  options.framebuffer.reset();
  draw();
  EXPECT_EQ(eglGetCurrentContext(), current);
}

/// Drawing without one is undefined, even if the shader reads nothing of the block.
TEST_F(Context, EveryUniformBlockOfADrawHasABuffer) {
  static std::map<std::string, int> drawsSeen;
  draw();
  const StandIn spy(epoxy_glMultiDrawElementsIndirect, [](GLenum, GLenum, const void*, GLsizei, GLsizei) {
    GLint blocks = 0;
    glGetProgramiv(render::glLimit(GL_CURRENT_PROGRAM), GL_ACTIVE_UNIFORM_BLOCKS, &blocks);
    GLint buffer = 0;
    glGetIntegeri_v(GL_UNIFORM_BUFFER_BINDING, 0, &buffer);
    ++drawsSeen[blocks == 0 ? "no block" : buffer != 0 ? "a buffer" : "no buffer"];
  });
  must(must(Renderer::headless()).render(*world, view, options));
  EXPECT_THAT(drawsSeen, testing::ElementsAre(testing::Key("a buffer"), testing::Key("no block")));
}

TEST_F(Context, WithNoneCurrentAHostIsToldSo) { EXPECT_EQ(codeOf(Renderer::inCurrentContext()), "no-gl"); }

TEST_F(Context, ALostContextIsAnErrorFromThenOn) {
  Renderer renderer = must(Renderer::headless());
  must(renderer.render(*world, view, options));
  {
    const StandIn reset(epoxy_glGetGraphicsResetStatus, []() -> GLenum { return GL_UNKNOWN_CONTEXT_RESET; });
    EXPECT_EQ(codeOf(renderer.render(*world, view, options)), "gl-lost");
  }
  EXPECT_EQ(codeOf(renderer.picture()), "gl-lost");
}

TEST_F(Context, ALackOfMemoryIsAnErrorAndTheNextFrameIsWhole) {
  const Picture expected = draw();
  {
    const StandIn full(epoxy_glGetError, []() -> GLenum { return GL_OUT_OF_MEMORY; });
    EXPECT_EQ(codeOf(sharedRenderer().render(*world, view, {.width = 50, .height = 50})), "gl-memory");
  }
  EXPECT_EQ(codeOf(sharedRenderer().picture()), "bad-value");
  EXPECT_EQ(draw(), expected);
}

TEST_F(Context, ImpossibleSizesAndViewsAreRefused) {
  Renderer& renderer = sharedRenderer();
  EXPECT_EQ(codeOf(renderer.render(*world, view, {.width = 0})), "limit");
  EXPECT_EQ(codeOf(renderer.surfaces(*world, view, {.height = 1000000})), "limit");
  EXPECT_EQ(codeOf(renderer.render(*world, {.position = Vec3(NAN)})), "bad-value");
  EXPECT_EQ(codeOf(renderer.render(*world, {.camera = {.near = 5, .far = 2}})), "bad-value");
}

TEST_F(Context, FlatHugeAndUndefinedTransformsLeaveTheRestAsItWas) {
  const Picture expected = draw();
  for (const float scale : {0.F, 1e-30F, kInfinity, NAN}) {
    const NodeId odd = spawn(
        R"({"mesh": {"kind": "sphere"}, "material": {"opacity": 0.5}, "children": {"l": {"light": {"kind": "spot"}, "position": [0, 1, 0]}}})");
    world->setTransform(odd, {.position = {0, 0, 30}, .scale = Vec3(scale)});
    EXPECT_EQ(draw(), expected) << scale;
  }
}

}  // namespace
}  // namespace diorama::test
