/// The images and samplers of the shadings that are drawn.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <unordered_map>

#include "render/gl/image_texture.hpp"
#include "render/scene/batch_table.hpp"

namespace diorama::render {

class TextureStore {
 public:
  /// An image's content, and whether it is read as sRGB.
  using Key = std::pair<ContentKey, bool>;
  static Key keyOf(const Material& material, int slot) {
    return {ContentKey::of(*(material.*kMaterialMaps[slot].member).image), kMaterialMaps[slot].isSrgb};
  }

  explicit TextureStore(GpuMemoryStats& memoryStats);

  /// Binds a shading's maps, after uploading those that are not there yet.
  void bind(std::uint32_t shading, const Material& material);
  bool holds(const Key& key) const { return images_.contains(key); }
  /// Keeps the texture of one map for as long as the shading lives. If it has none, `make` gives it.
  GLuint keep(std::uint32_t shading, const Material& material, int slot,
              const std::function<ImageTexture()>& make);
  void drop(std::span<const std::uint32_t> shadings);

 private:
  static constexpr std::uint32_t kNoImage = ~0U;

  GLuint samplerFor(const Sampler& sampler);

  GpuMemoryStats& memoryStats_;
  float anisotropy_ = 1;
  Registry<Key, ImageTexture> images_;
  std::unordered_map<std::uint32_t, std::array<std::uint32_t, kMapCount>> imagesOf_;
  std::map<Sampler, GlObject> samplers_;
};

}  // namespace diorama::render
