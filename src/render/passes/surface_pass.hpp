/// Ids, depths and normals.
#pragma once

#include <diorama/picture.hpp>

#include "render/gl/gpu_queue.hpp"

namespace diorama::render {

/// It keeps nothing from one call to the next, so its result depends on the world alone.
Surfaces drawSurfaces(Device& device, const Frame& frame);

}  // namespace diorama::render
