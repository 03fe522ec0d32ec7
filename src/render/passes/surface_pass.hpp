/// The pass that draws node ids, depths and normals.
#pragma once

#include <diorama/picture.hpp>

#include "render/gl/gpu_queue.hpp"

namespace diorama::render {

/// Draws the surfaces. It keeps no state between calls, so its result depends only on the world.
Surfaces drawSurfaces(Device& device, const Frame& frame);

}  // namespace diorama::render
