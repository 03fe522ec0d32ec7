/// The pass that draws the visible picture.
#pragma once

#include "render/gl/target.hpp"
#include "render/passes/bloom.hpp"
#include "render/passes/grid.hpp"
#include "render/passes/lighting.hpp"
#include "render/passes/marker_lines.hpp"
#include "render/passes/occlusion.hpp"
#include "render/passes/see_through.hpp"
#include "render/passes/selection_outline.hpp"
#include "render/passes/sky.hpp"
#include "render/passes/texts.hpp"
#include "render/passes/tints.hpp"

namespace diorama::render {

class ColorPass {
 public:
  explicit ColorPass(GpuMemoryStats& memoryStats)
      : lighting_(memoryStats),
        meshes_(memoryStats),
        seeThrough_(memoryStats),
        markers_(memoryStats),
        outline_(memoryStats) {}

  RenderStats draw(Device& device, const Frame& frame);
  /// The target that holds the last frame; null before the first.
  const Target* result() const { return result_; }

 private:
  void drawOpaque(Device& device, const Frame& frame, const Pass& pass);

  Lighting lighting_;
  DrawList list_;
  GpuQueue meshes_;
  SeeThrough seeThrough_;
  /// Each is null, and holds no memory, while the frames do not need it.
  std::unique_ptr<Occlusion> occlusion_;
  std::unique_ptr<Sky> sky_;
  std::unique_ptr<Bloom> bloom_;
  std::unique_ptr<Texts> texts_;
  std::unique_ptr<Tints> tints_;
  Grid grid_;
  MarkerLines markers_;
  SelectionOutline outline_;
  Target drawn_;
  Target resolved_;
  const Target* result_ = nullptr;
};

}  // namespace diorama::render
