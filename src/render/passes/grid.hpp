/// The editor's lines on the plane Y = 0, or on an upright plane when that one is seen edge-on.
#pragma once

#include "render/gl/objects.hpp"
#include "render/lens.hpp"

namespace diorama::render {

/// Its spacing is a power of ten that follows the eye's height. The X axis is red, Y green and Z blue.
class Grid {
 public:
  /// Draws into the bound framebuffer. Blending and the depth test must be on.
  void draw(const Lens& lens, DVec3 origin);

 private:
  GlObject program_;
  GlObject noVertices_;
};

}  // namespace diorama::render
