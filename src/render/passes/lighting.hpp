/// All the light of a frame: suns, local lights, their shadows and the sky.
#pragma once

#include <memory>
#include <optional>

#include "render/light/clusters.hpp"
#include "render/passes/frame_data.hpp"
#include "render/passes/shadow_maps.hpp"

namespace diorama::render {

class Lighting {
 public:
  explicit Lighting(GpuMemoryStats& memoryStats)
      : localLightBuffer_(memoryStats), clusterBuffer_(memoryStats), block_(memoryStats) {}

  /// Draws the shadow maps that need it, and binds all that the colour pass reads.
  LightFeatures prepare(Device& device, const Frame& frame);
  /// The image that lit the last frame; null for the built-in sky.
  const std::shared_ptr<const Image>& environment() const { return environment_; }

 private:
  /// What `lights_` was gathered from.
  struct Inputs {
    std::uint64_t version = 0;
    View view;
    Vec2 size{0};
    float exposure = 0;
    bool shadows = false;

    bool operator==(const Inputs&) const = default;
  };

  void gather(const Device& device, const Frame& frame);
  void prepareSuns(Device& device, const Frame& frame, FrameData& data);
  void prepareLocalLights(Device& device, const Frame& frame, FrameData& data);
  void prepareSky(Device& device, const Frame& frame, FrameData& data);
  void loadPanorama(GpuMemoryStats& memoryStats);

  Inputs inputs_;
  Lights lights_;
  Clusters clusters_;
  MirroredArray<Vec4> localLightTexels_;
  MirroredArray<std::uint32_t> clusterTable_;
  GpuBuffer localLightBuffer_;
  GpuBuffer clusterBuffer_;
  ShadowMaps sunShadows_{ShadowMaps::Kind::Sun};
  ShadowMaps spotShadows_{ShadowMaps::Kind::Spots};
  ShadowMaps pointShadows_{ShadowMaps::Kind::Points};

  std::shared_ptr<const Image> environment_;
  GlObject panorama_;
  GpuAllocation panoramaAllocation_;
  std::array<Vec3, 9> diffuse_{};

  FrameBlock block_;
};

}  // namespace diorama::render
