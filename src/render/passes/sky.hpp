/// The sky as the backdrop: the scene's panorama at its full size, or the built-in sky.
#pragma once

#include <memory>

#include "render/gl/device.hpp"
#include "render/gl/screen_pass.hpp"

namespace diorama::render {

class Sky {
 public:
  /// Fills what the opaque things have left of the bound target. `image` is null for the built-in sky.
  void draw(GpuMemoryStats& memoryStats, const Lens& lens, const std::shared_ptr<const Image>& image);

 private:
  void upload(GpuMemoryStats& memoryStats);

  ScreenPass pass_{HelperProgram::Sky};
  std::shared_ptr<const Image> image_;
  GlObject texture_;
  GpuAllocation allocation_;
};

}  // namespace diorama::render
