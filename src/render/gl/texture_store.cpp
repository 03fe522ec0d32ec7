#include "render/gl/texture_store.hpp"

#include <algorithm>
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

GLuint TextureStore::keep(std::uint32_t shading, const Material& material, int slot,
                          const std::function<ImageTexture()>& make) {
  const auto [known, isNew] = imagesOf_.try_emplace(shading);
  if (isNew) known->second.fill(kNoImage);
  std::uint32_t& image = known->second[slot];
  if (image == kNoImage)
    image = images_.acquire(keyOf(material, slot), [&](std::uint32_t) { return make(); });
  return images_[image].name();
}

void TextureStore::bind(std::uint32_t shading, const Material& material) {
  for (int slot = 0; slot < kMapCount; ++slot) {
    const Texture& map = material.*kMaterialMaps[slot].member;
    if (!map.image) continue;
    const auto upload = [&] {
      ImageTexture texture(memoryStats_, *map.image, kMaterialMaps[slot].isSrgb);
      texture.write(ImageTexture::pixelsOf(*map.image));
      return texture;
    };
    const GLuint unit =
        slot < kPlainMapCount ? kFirstMapUnit + slot : kFirstLayerMapUnit + slot - kPlainMapCount;
    glBindTextureUnit(unit, keep(shading, material, slot, std::ref(upload)));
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
