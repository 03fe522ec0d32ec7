/// Draws the markers of empty nodes, cameras and lights, and the host's own lines.
#pragma once

#include <vector>

#include "render/gl/device.hpp"

namespace diorama::render {

class MarkerLines {
 public:
  explicit MarkerLines(GpuMemoryStats& memoryStats) : buffer_(memoryStats) {}

  /// Draws into the bound framebuffer, where blending and the depth test must be on. Hidden lines show
  /// faintly.
  void draw(const Device& device, const Frame& frame);

 private:
  /// A position relative to the eye, and an sRGB colour.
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
    bool markers = false;
    std::vector<MarkerLine> lines;
    std::vector<NodeId> hidden;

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
