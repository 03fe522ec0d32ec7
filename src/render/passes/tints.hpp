/// The colours that RenderOptions::tints lays over nodes.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "render/gl/gpu_queue.hpp"
#include "render/gl/screen_pass.hpp"
#include "render/gl/target.hpp"

namespace diorama::render {

/// The tinted meshes are drawn once more, in flat colours, and that image is laid over the picture. So a
/// pixel is tinted once, and see-through surfaces are tinted as opaque ones are.
class Tints {
 public:
  explicit Tints(GpuMemoryStats& memoryStats) : memoryStats_(memoryStats) {}

  /// `scratch` holds the depths of the opaque things. Its colours and depths are overwritten.
  void draw(Device& device, const Frame& frame, const Target& scratch, const Target& picture);

 private:
  /// The meshes that have one tint.
  struct Group {
    explicit Group(GpuMemoryStats& memoryStats) : meshes(memoryStats) {}

    /// The colour times the strength, and the strength.
    Vec4 color{0};
    std::shared_ptr<const PartsBySlot> parts;
    GpuList meshes;
  };

  void findGroups(const World& world);

  GpuMemoryStats& memoryStats_;
  std::vector<NodeTint> tints_;
  StructureStamp stamp_;
  std::deque<Group> groups_;
  Target layer_;
  ScreenPass overlay_{HelperProgram::Overlay};
};

}  // namespace diorama::render
