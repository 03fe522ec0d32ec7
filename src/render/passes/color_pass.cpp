#include "render/passes/color_pass.hpp"

#include <algorithm>
#include <cmath>

namespace diorama::render {

RenderStats ColorPass::draw(Device& device, const Frame& frame) {
  const RenderOptions& options = frame.options;
  Pass pass = frame.pass(PassKind::Color);
  pass.lights = lighting_.prepare(device, frame);
  pass.fog = frame.environment.fog.has_value();
  ListQuery query = frame.query();
  query.sortBlended = true;
  list_.update(frame.world, device.tables, query, options.repeatable);

  begin(frame);
  opaque_.draw(device, list_.opaque(), pass);
  glDepthMask(GL_FALSE);
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  if (options.grid) grid_.draw(frame.lens);
  blended_.draw(device, list_.blended(), pass);
  if (options.markers) markers_.draw(device, frame);
  glDisable(GL_DEPTH_TEST);
  glDepthMask(GL_TRUE);

  result_ = &drawn_;
  if (options.antialiasing) {
    resolved_.begin({options.width, options.height, {GL_RGBA8}});
    drawn_.copyTo(resolved_.name());
    result_ = &resolved_;
  }
  outline_.draw(device, frame, *result_);
  if (options.framebuffer) result_->copyTo(*options.framebuffer);

  RenderStats stats{.visible = device.tables.meshes(), .drawn = list_.drawn(), .batched = list_.batched()};
  opaque_.count(stats);
  blended_.count(stats);
  return stats;
}

void ColorPass::begin(const Frame& frame) {
  // Shaders encode sRGB themselves. A driver's own encoding may be off by one, and colours must come out as
  // written.
  const RenderOptions& options = frame.options;
  drawn_.begin({options.width, options.height, {GL_RGBA8}, true, options.antialiasing ? 4 : 0});
  const Vec4 background(frame.environment.background, 1);
  glClearBufferfv(GL_COLOR, 0, &background.x);
  glEnable(GL_DEPTH_TEST);
  glPointSize(std::max(2.F, std::round(frame.lens.size.y / 360)));
}

}  // namespace diorama::render
