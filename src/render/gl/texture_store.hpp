/// The images and samplers of the shadings that are drawn.
#pragma once

#include <array>
#include <map>
#include <span>
#include <unordered_map>

#include "render/gl/objects.hpp"
#include "render/scene/batch_table.hpp"

namespace diorama::render {

class TextureStore {
 public:
  explicit TextureStore(GpuMemoryStats& memoryStats);

  /// Binds a shading's maps, after uploading those that are not there yet.
  void bind(std::uint32_t shading, const Material& material);
  void drop(std::span<const std::uint32_t> shadings);

 private:
  struct Uploaded {
    GlObject texture;
    GpuAllocation allocation;
  };
  static constexpr std::uint32_t kNoImage = ~0U;

  Uploaded upload(const Image& image, bool srgb);
  GLuint samplerFor(const Sampler& sampler);

  GpuMemoryStats& memoryStats_;
  float anisotropy_ = 1;
  /// The uploaded textures, by image content and by whether they are sRGB.
  Registry<std::pair<ContentKey, bool>, Uploaded> images_;
  std::unordered_map<std::uint32_t, std::array<std::uint32_t, kMapCount>> imagesOf_;
  std::map<Sampler, GlObject> samplers_;
};

}  // namespace diorama::render
