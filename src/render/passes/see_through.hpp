/// Blended surfaces and glass.
///
/// They are drawn in any order, and so in batches. Each fragment goes into a list for its pixel, and one more
/// pass sorts each list and lays it over the opaque picture, in linear light.
#pragma once

#include <array>

#include "render/gl/gpu_queue.hpp"
#include "render/gl/screen_pass.hpp"
#include "render/gl/target.hpp"

namespace diorama::render {

class SeeThrough {
 public:
  explicit SeeThrough(GpuMemoryStats& memoryStats) : heads_(memoryStats), fragments_(memoryStats) {}

  /// `opaque` holds the opaque things and their depths, and `picture` a copy of it with one sample a pixel.
  /// `queue` has drawn `list` into the first.
  void draw(Device& device, GpuQueue& queue, DrawQueue& list, Pass pass, const Target& opaque,
            const Target& picture);
  /// Frees the memory, in a frame that has nothing to see through.
  void release();

 private:
  /// The picture is cut into this many tiles each way, and only those that have fragments are blended.
  static constexpr int kTiles = 32;
  /// What the shaders note while they fill the lists.
  struct Tally {
    /// How many fragments wanted room.
    GLuint wanted = 0;
    std::array<std::array<GLuint, kTiles>, kTiles> tiles{};
  };

  /// Copies the picture for glass to bend and blur, and binds the copy.
  void bindBackdrop(GpuMemoryStats& memoryStats, const Target& picture);
  /// Fills the lists of some rows.
  Tally gather(Device& device, GpuQueue& queue, DrawQueue& list, const Pass& pass, int rows);
  void blend(const Pass& pass, int rows, const Tally& tally, const Target& opaque, const Target& picture);

  GpuBuffer heads_;
  GpuBuffer fragments_;
  std::size_t room_ = 0;
  GlObject backdrop_;
  glm::ivec2 backdropSize_{0};
  GpuAllocation backdropAllocation_;
  ScreenPass oneSample_{HelperProgram::SeeThrough};
  ScreenPass fourSamples_{HelperProgram::SeeThroughSamples};
};

}  // namespace diorama::render
