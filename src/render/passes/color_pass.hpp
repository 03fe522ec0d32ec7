/// The pass that draws the visible picture.
#pragma once

#include "render/gl/target.hpp"
#include "render/passes/grid.hpp"
#include "render/passes/lighting.hpp"
#include "render/passes/marker_lines.hpp"
#include "render/passes/selection_outline.hpp"

namespace diorama::render {

class ColorPass {
 public:
  explicit ColorPass(GpuMemoryStats& memoryStats)
      : lighting_(memoryStats),
        opaque_(memoryStats),
        blended_(memoryStats),
        markers_(memoryStats),
        outline_(memoryStats) {}

  RenderStats draw(Device& device, const Frame& frame);
  /// The target that holds the last frame; null before the first.
  const Target* result() const { return result_; }

 private:
  void begin(const Frame& frame);

  Lighting lighting_;
  DrawList list_;
  GpuQueue opaque_;
  GpuQueue blended_;
  Grid grid_;
  MarkerLines markers_;
  SelectionOutline outline_;
  Target drawn_;
  Target resolved_;
  const Target* result_ = nullptr;
};

}  // namespace diorama::render
