/// The depth maps of the sun's cascades, of the spots, or of the point lights.
#pragma once

#include <deque>
#include <optional>
#include <span>

#include "render/gl/gpu_queue.hpp"
#include "render/light/shadow_views.hpp"

namespace diorama::render {

class ShadowMaps {
 public:
  enum class Kind : std::uint8_t { Sun, Spots, Points };

  explicit ShadowMaps(Kind kind) : kind_(kind) {}

  /// The side of a shadow map in texels. Small pictures get small maps.
  int sizeFor(const Lens& lens) const;
  /// Draws the layers in which something changed, and binds the maps.
  void update(Device& device, const Frame& frame, std::span<const ShadowView> views);

 private:
  struct Layer {
    explicit Layer(GpuMemoryStats& memoryStats) : casters(memoryStats) {}

    GpuList casters;
    GlObject framebuffer;
    /// The view that the map was drawn from; nothing until it is drawn.
    std::optional<ShadowView> view;
  };

  void allocate(GpuMemoryStats& memoryStats, std::size_t layers, int size);
  ListQuery queryFor(const Frame& frame, const ShadowView& view) const;
  void draw(Device& device, Layer& layer) const;

  Kind kind_;
  GlObject texture_;
  GpuAllocation allocation_;
  int size_ = 0;
  std::uint64_t uploaderVersion_ = 0;
  std::deque<Layer> layers_;
};

}  // namespace diorama::render
