/// Draws the markers of empty nodes, cameras and lights.
#pragma once

#include <vector>

#include "render/gl/device.hpp"

namespace diorama::render {

class MarkerLines {
 public:
  explicit MarkerLines(GpuMemoryStats& memoryStats) : buffer_(memoryStats) {}

  /// Into the bound framebuffer, with blending and the depth test on. Hidden lines show faintly.
  void draw(const Device& device, const Frame& frame);

 private:
  /// Relative to the eye; sRGB.
  struct Vertex {
    Vec3 position;
    Vec3 color;
  };
  /// What the vertices were made from.
  struct Inputs {
    std::uint64_t version = 0;
    View view;
    Vec2 size{0};
    std::vector<NodeId> selection;

    bool operator==(const Inputs&) const = default;
  };

  void create();
  void collect(const Frame& frame);

  Inputs inputs_;
  MirroredArray<Vertex> vertices_;
  GpuBuffer buffer_;
  GlObject layout_;
  GlObject program_;
};

}  // namespace diorama::render
