#include "render/passes/frame_data.hpp"

#include <algorithm>

namespace diorama::render {

FrameData FrameData::of(const Frame& frame) {
  FrameData data{.forward = frame.lens.forward(),
                 .orthographic = frame.lens.orthographic() ? 1.F : 0.F,
                 .exposure = frame.environment.exposure,
                 .size = frame.lens.size,
                 .bloom = frame.environment.bloom};
  if (const auto& fog = frame.environment.fog) {
    data.fogColor = srgbToLinear(fog->color);
    data.fogNear = fog->near;
    data.fogSlope = 1 / std::max(fog->far - fog->near, 1e-6F);
  }
  return data;
}

void FrameBlock::bind(const FrameData& data) {
  data_.set(0, data);
  buffer_.follow(data_);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer_.name());
}

}  // namespace diorama::render
