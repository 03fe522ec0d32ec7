#include "render/gl/texture_store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <string_view>

namespace diorama::render {
namespace {

GLint glWrap(Wrap wrap) {
  return wrap == Wrap::Repeat ? GL_REPEAT : wrap == Wrap::Clamp ? GL_CLAMP_TO_EDGE : GL_MIRRORED_REPEAT;
}

GLint glFilter(Filter filter, Mipmaps mipmaps) {
  const bool linear = filter == Filter::Linear;
  if (mipmaps == Mipmaps::None) return linear ? GL_LINEAR : GL_NEAREST;
  if (mipmaps == Mipmaps::Nearest) return linear ? GL_LINEAR_MIPMAP_NEAREST : GL_NEAREST_MIPMAP_NEAREST;
  return linear ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST_MIPMAP_LINEAR;
}

}  // namespace

TextureStore::TextureStore(GpuMemoryStats& memoryStats) : memoryStats_(memoryStats) {
  // In software it would take most of a frame's time.
  const bool software =
      std::string_view(reinterpret_cast<const char*>(glGetString(GL_RENDERER))).starts_with("llvmpipe");
  if (!software && epoxy_has_gl_extension("GL_EXT_texture_filter_anisotropic")) {
    anisotropy_ = static_cast<float>(std::min(8, glLimit(GL_MAX_TEXTURE_MAX_ANISOTROPY)));
  }
}

void TextureStore::bind(std::uint32_t shading, const Material& material) {
  const auto [known, isNew] = imagesOf_.try_emplace(shading);
  if (isNew) known->second.fill(kNoImage);
  for (int slot = 0; slot < kMapCount; ++slot) {
    const Texture& map = material.*kMaterialMaps[slot].member;
    if (!map.image) continue;
    std::uint32_t& image = known->second[slot];
    if (image == kNoImage) {
      const bool srgb = kMaterialMaps[slot].isSrgb;
      image = images_.acquire({ContentKey::of(*map.image), srgb},
                              [&](std::uint32_t) { return upload(*map.image, srgb); });
    }
    const GLuint unit =
        slot < kPlainMapCount ? kFirstMapUnit + slot : kFirstLayerMapUnit + slot - kPlainMapCount;
    glBindTextureUnit(unit, images_[image].texture.name());
    glBindSampler(unit, samplerFor(map.sampler));
  }
}

void TextureStore::drop(std::span<const std::uint32_t> shadings) {
  for (const std::uint32_t shading : shadings) {
    const auto known = imagesOf_.extract(shading);
    if (!known) continue;
    for (const std::uint32_t image : known.mapped()) {
      if (image != kNoImage) images_.release(image);
    }
  }
  images_.collect([](std::uint32_t) {});
}

TextureStore::Uploaded TextureStore::upload(const Image& image, bool srgb) {
  const bool floats = image.rgba.empty();
  const std::size_t pixels = static_cast<std::size_t>(image.width) * image.height;
  const int side = std::max(image.width, image.height);
  if (std::min(image.width, image.height) <= 0 ||
      (floats ? image.linearRgb.size() / 3 : image.rgba.size() / 4) != pixels) {
    throw GlFailure{fail("bad-asset", fmt::format("an image made in code says that it has {}x{} pixels, and "
                                                  "has not; fill `rgba` with four bytes for each",
                                                  image.width, image.height))
                        .value()};
  }
  if (const int most = glLimit(GL_MAX_TEXTURE_SIZE); side > most) {
    throw GlFailure{
        fail("limit",
             fmt::format("an image has {} pixels a side, and this GPU takes {}; make it smaller", side, most))
            .value()};
  }
  GlObject texture = GlObject::texture(GL_TEXTURE_2D);
  const GLenum format = floats ? GL_RGBA16F : srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8;
  glTextureStorage2D(texture.name(), static_cast<GLsizei>(std::bit_width(static_cast<unsigned>(side))),
                     format, image.width, image.height);
  requireGl();
  const void* data = floats ? static_cast<const void*>(image.linearRgb.data()) : image.rgba.data();
  glTextureSubImage2D(texture.name(), 0, 0, 0, image.width, image.height, floats ? GL_RGB : GL_RGBA,
                      floats ? GL_FLOAT : GL_UNSIGNED_BYTE, data);
  glGenerateTextureMipmap(texture.name());
  memoryStats_.uploaded += pixels * (floats ? 12 : 4);
  return {std::move(texture), {memoryStats_, pixels * (floats ? 8 : 4) * 4 / 3}};
}

GLuint TextureStore::samplerFor(const Sampler& sampler) {
  GlObject& object = samplers_[sampler];
  if (object) return object.name();
  object = GlObject::sampler();
  glSamplerParameteri(object.name(), GL_TEXTURE_WRAP_S, glWrap(sampler.wrapU));
  glSamplerParameteri(object.name(), GL_TEXTURE_WRAP_T, glWrap(sampler.wrapV));
  glSamplerParameteri(object.name(), GL_TEXTURE_MAG_FILTER, glFilter(sampler.magnify, Mipmaps::None));
  glSamplerParameteri(object.name(), GL_TEXTURE_MIN_FILTER, glFilter(sampler.minify, sampler.mipmaps));
  // With anisotropy, a driver may smooth a texture whose filters ask for hard edges.
  if (anisotropy_ > 1 && sampler.magnify == Filter::Linear && sampler.minify == Filter::Linear &&
      sampler.mipmaps == Mipmaps::Linear) {
    glSamplerParameterf(object.name(), GL_TEXTURE_MAX_ANISOTROPY, anisotropy_);
  }
  return object.name();
}

}  // namespace diorama::render
