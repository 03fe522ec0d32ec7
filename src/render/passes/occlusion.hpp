/// Ambient occlusion: how much of the sky each pixel sees, judged from the depths around it.
#pragma once

#include "render/gl/gpu_queue.hpp"
#include "render/gl/screen_pass.hpp"
#include "render/gl/target.hpp"

namespace diorama::render {

class Occlusion {
 public:
  /// Draws the list's depths at half the picture's size, and binds the result for the colour pass.
  void prepare(Device& device, const Frame& frame, GpuQueue& queue, DrawQueue& list);

 private:
  Target depths_;
  Target noisy_;
  Target smooth_;
  ScreenPass measure_{HelperProgram::Occlusion};
  ScreenPass blur_{HelperProgram::OcclusionBlur};
};

}  // namespace diorama::render
