/// The line around the selected nodes.
#pragma once

#include <memory>
#include <vector>

#include "render/gl/gpu_queue.hpp"
#include "render/gl/target.hpp"

namespace diorama::render {

/// sRGB.
inline constexpr Vec3 kSelectionColor{1, 0.6F, 0.1F};

/// It follows the silhouette of all that is selected, and shows through what is in front.
class SelectionOutline {
 public:
  explicit SelectionOutline(GpuMemoryStats& memoryStats) : meshes_(memoryStats) {}

  void draw(Device& device, const Frame& frame, const Target& picture);

 private:
  void findParts(const Frame& frame);

  std::vector<NodeId> selection_;
  std::uint64_t structureVersion_ = 0;
  std::weak_ptr<const bool> world_;
  std::shared_ptr<const PartsBySlot> parts_;
  GpuList meshes_;
  Target mask_;
  GlObject program_;
  GlObject noVertices_;
};

}  // namespace diorama::render
