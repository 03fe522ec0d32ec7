/// The shaders' uniform block `Frame`, laid out by the rules of std140.
#pragma once

#include <array>
#include <glm/ext/vector_int3.hpp>

#include "render/gl/device.hpp"
#include "render/light/shadow_views.hpp"

namespace diorama::render {

/// Positions are relative to the eye, and colours are linear.
struct FrameData {
  /// Fills in the view, the fog and the exposure, but no lights.
  static FrameData of(const Frame& frame);

  Vec3 forward{0};
  float orthographic = 0;
  Vec3 fogColor{0};
  float fogNear = 0;
  Vec3 sky{0};
  float fogSlope = 0;
  float exposure = 1;
  float cascadesFade = 0;
  float sunTexel = 0;
  float spotTexel = 0;
  glm::ivec3 cells{1};
  int cascadeCount = 0;
  Vec2 cellsPerPixel{0};
  float nearestSlice = 1;
  float slicesPerOctave = 0;
  /// The picture's, in pixels.
  Vec2 size{1};
  float pointTexel = 0;
  float bloom = 0;
  std::array<Vec4, 9> diffuse{};
  std::array<Vec4, kMaxSuns> sunDirections{};
  std::array<Vec4, kMaxSuns> sunIrradiances{};
  std::array<Vec4, 3> sunAxes{};
  /// For each cascade: its centre along the sun's axes, and the reciprocal of its half size.
  std::array<Vec4, kMaxCascades> cascades{};
  std::array<Mat4, kMaxSpotShadows> spotClips{};
  std::array<Mat4, kMaxPointShadows * 6> pointClips{};
};

class FrameBlock {
 public:
  explicit FrameBlock(GpuMemoryStats& memoryStats) : buffer_(memoryStats) { data_.resize(1); }

  /// Binds the block, and uploads the data if it differs from the last.
  void bind(const FrameData& data);

 private:
  MirroredArray<FrameData> data_;
  GpuBuffer buffer_;
};

}  // namespace diorama::render
