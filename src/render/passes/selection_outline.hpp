/// The line around the selected nodes.
#pragma once

#include <memory>
#include <vector>

#include "render/gl/gpu_queue.hpp"
#include "render/gl/screen_pass.hpp"
#include "render/gl/target.hpp"

namespace diorama::render {

/// The outline's colour, in sRGB.
inline constexpr Vec3 kSelectionColor{1, 0.6F, 0.1F};

/// Outlines the silhouette of the whole selection. The line shows through objects in front of it.
class SelectionOutline {
 public:
  explicit SelectionOutline(GpuMemoryStats& memoryStats) : meshes_(memoryStats) {}

  void draw(Device& device, const Frame& frame, const Target& picture);

 private:
  void findParts(const Frame& frame);

  std::vector<NodeId> selection_;
  StructureStamp stamp_;
  std::shared_ptr<const PartsBySlot> parts_;
  GpuList meshes_;
  Target mask_;
  ScreenPass line_{HelperProgram::SelectionOutline};
};

}  // namespace diorama::render
