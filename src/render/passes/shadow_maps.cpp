#include "render/passes/shadow_maps.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "render/gl/target.hpp"

namespace diorama::render {

int ShadowMaps::sizeFor(const Lens& lens) const {
  const auto side = static_cast<unsigned>(std::max(lens.size.x, lens.size.y) * 1.25F);
  const int size = static_cast<int>(std::clamp(std::bit_ceil(side), 512U, 4096U));
  return kind_ == Kind::Sun ? size : std::clamp(size / (kind_ == Kind::Spots ? 2 : 4), 512, 1024);
}

void ShadowMaps::update(Device& device, const Frame& frame, std::span<const ShadowView> views) {
  const int size = sizeFor(frame.lens);
  if (views.size() != layers_.size() || size != size_) allocate(device.memoryStats, views.size(), size);
  const bool uploaded =
      std::exchange(uploaderVersion_, device.uploader.version()) != device.uploader.version();
  for (std::size_t number = 0; number < views.size(); ++number) {
    Layer& layer = layers_[number];
    const bool changed = layer.casters.list.update(frame.world, device.tables, queryFor(frame, views[number]),
                                                   frame.options.repeatable);
    if (!changed && !uploaded && layer.view == views[number]) continue;
    layer.view = views[number];
    draw(device, layer);
  }
  glBindTextureUnit(kind_ == Kind::Sun     ? kSunShadowUnit
                    : kind_ == Kind::Spots ? kSpotShadowUnit
                                           : kPointShadowUnit,
                    texture_.name());
}

void ShadowMaps::allocate(GpuMemoryStats& memoryStats, std::size_t layers, int size) {
  size_ = size;
  texture_ = {};
  allocation_ = {};
  while (layers_.size() > layers) layers_.pop_back();
  while (layers_.size() < layers) layers_.emplace_back(memoryStats);
  if (layers == 0) return;
  // A cascade's depth is linear, and sixteen bits of it are finer than its texels.
  const bool sun = kind_ == Kind::Sun;
  texture_ = GlObject::texture(GL_TEXTURE_2D_ARRAY);
  const GLuint texture = texture_.name();
  glTextureStorage3D(texture, 1, sun ? GL_DEPTH_COMPONENT16 : GL_DEPTH_COMPONENT32F, size, size,
                     static_cast<GLsizei>(layers));
  requireGl();
  allocation_ = {memoryStats, layers * size * size * (sun ? 2 : 4)};
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTextureParameteri(texture, filter, GL_LINEAR);
  for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    glTextureParameteri(texture, wrap, GL_CLAMP_TO_EDGE);
  glTextureParameteri(texture, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  glTextureParameteri(texture, GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL);
  for (std::size_t number = 0; number < layers; ++number) {
    Layer& layer = layers_[number];
    layer.view.reset();
    layer.framebuffer = GlObject::framebuffer();
    glNamedFramebufferTextureLayer(layer.framebuffer.name(), GL_DEPTH_ATTACHMENT, texture, 0,
                                   static_cast<GLint>(number));
    glNamedFramebufferDrawBuffer(layer.framebuffer.name(), GL_NONE);
    requireComplete(layer.framebuffer.name());
  }
}

ListQuery ShadowMaps::queryFor(const Frame& frame, const ShadowView& view) const {
  ListQuery query = frame.query();
  query.frustum = frame.culled(view.frustum);
  query.castersOnly = true;

  query.skippedArea = 0;
  // What is smaller than a texel leaves no shadow that the filter would show.
  if (kind_ == Kind::Sun && query.pixels > 0) query.leastRadius = view.halfSize / static_cast<float>(size_);
  return query;
}

void ShadowMaps::draw(Device& device, Layer& layer) const {
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, layer.framebuffer.name());
  glViewport(0, 0, size_, size_);
  const float farthest = 0;
  glClearBufferfv(GL_DEPTH, 0, &farthest);
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_POLYGON_OFFSET_FILL);
  glPolygonOffset(-1.5F, -2);
  if (kind_ == Kind::Sun) glEnable(GL_DEPTH_CLAMP);
  layer.casters.draw(device, {PassKind::Shadow, layer.view->origin, layer.view->clipFromOrigin});
  glDisable(GL_DEPTH_CLAMP);
  glDisable(GL_POLYGON_OFFSET_FILL);
}

}  // namespace diorama::render
