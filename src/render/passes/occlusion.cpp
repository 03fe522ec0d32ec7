#include "render/passes/occlusion.hpp"

namespace diorama::render {

void Occlusion::prepare(Device& device, const Frame& frame, GpuQueue& queue, DrawQueue& list) {
  const int width = (frame.options.width + 1) / 2;
  const int height = (frame.options.height + 1) / 2;
  depths_.begin({width, height, {}, true});
  glEnable(GL_DEPTH_TEST);
  queue.draw(device, list, frame.pass(PassKind::Depth));
  glDisable(GL_DEPTH_TEST);

  const Mat4& clip = frame.lens.clipFromEye;
  const Vec4 lens(frame.lens.halfSize, (clip * Vec4(frame.lens.forward(), 0)).z, clip[3].z);
  noisy_.begin({width, height, {GL_RG32F}});
  measure_.use({depths_.depthTexture()});
  glUniform4fv(0, 1, &lens.x);
  glUniform1f(1, frame.environment.ambientOcclusion);
  measure_.draw();
  smooth_.begin({width, height, {GL_RG32F}});
  blur_.use({noisy_.texture(0)});
  glUniform4fv(0, 1, &lens.x);
  blur_.draw();
  glBindTextureUnit(kOcclusionUnit, smooth_.texture(0));
}

}  // namespace diorama::render
