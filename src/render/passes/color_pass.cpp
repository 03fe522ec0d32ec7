#include "render/passes/color_pass.hpp"

#include <algorithm>
#include <cmath>

namespace diorama::render {
namespace {

/// Makes an effect when it is first needed and frees it when it no longer is. Returns `needed`.
template <class Effect, class... Arguments>
bool keepEffect(std::unique_ptr<Effect>& effect, bool needed, Arguments&... arguments) {
  if (needed != (effect != nullptr)) effect = needed ? std::make_unique<Effect>(arguments...) : nullptr;
  return needed;
}

}  // namespace

RenderStats ColorPass::draw(Device& device, const Frame& frame) {
  const RenderOptions& options = frame.options;
  const Environment& environment = frame.environment;
  Pass pass = frame.pass(PassKind::Color);
  pass.lights = lighting_.prepare(device, frame);
  pass.fog = environment.fog.has_value();
  pass.glows = keepEffect(bloom_, environment.bloom > 0);
  pass.lights.occlusion = keepEffect(occlusion_, environment.ambientOcclusion > 0);
  list_.update(frame.world, device.tables, frame.query(), options.repeatable);
  if (occlusion_) occlusion_->prepare(device, frame, meshes_, list_.queue());
  if (keepEffect(texts_, frame.nodes.count<Text>() > 0, device.memoryStats)) texts_->prepare(frame);
  keepEffect(tints_, !options.tints.empty(), device.memoryStats);
  drawOpaque(device, frame, pass);

  result_ = &drawn_;
  if (options.antialiasing || meshes_.hasSeeThrough() || tints_) {
    resolved_.begin({options.width, options.height, {GL_RGBA8}});
    drawn_.copyTo(resolved_.name());
    result_ = &resolved_;
  }
  if (meshes_.hasSeeThrough()) {
    seeThrough_.draw(device, meshes_, list_.queue(), pass, drawn_, resolved_);
  } else {
    seeThrough_.release();
  }
  if (bloom_) result_ = &bloom_->draw(*result_, environment.bloom);
  if (tints_) tints_->draw(device, frame, drawn_, *result_);
  outline_.draw(device, frame, *result_);
  if (texts_) {
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, result_->name());
    texts_->drawOnScreen(frame);
  }
  if (options.framebuffer) result_->copyTo(*options.framebuffer);

  RenderStats stats{.visible = device.tables.meshes(), .drawn = list_.drawn(), .batched = list_.batched()};
  meshes_.count(stats);
  stats.glyphs = texts_ ? texts_->glyphs() : 0;
  return stats;
}

void ColorPass::drawOpaque(Device& device, const Frame& frame, const Pass& pass) {
  // Shaders encode sRGB themselves. A driver's own encoding may be off by one, and colours must come out as
  // written.
  const RenderOptions& options = frame.options;
  drawn_.begin({options.width, options.height, {GL_RGBA8}, true, options.antialiasing ? 4 : 0});
  const Vec4 background(frame.environment.background, 1);
  glClearBufferfv(GL_COLOR, 0, &background.x);
  glEnable(GL_DEPTH_TEST);
  glPointSize(std::max(2.F, std::round(frame.lens.size.y / 360)));
  meshes_.draw(device, list_.queue(), pass);
  glDepthMask(GL_FALSE);
  if (keepEffect(sky_, frame.environment.sky))
    sky_->draw(device.memoryStats, frame.lens, lighting_.environment());
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  if (options.grid) grid_.draw(frame.lens, frame.origin);
  if (texts_) texts_->drawInWorld(frame);
  if (options.markers || !options.lines.empty()) markers_.draw(device, frame);
  glDisable(GL_BLEND);
  glDisable(GL_DEPTH_TEST);
  glDepthMask(GL_TRUE);
}

}  // namespace diorama::render
