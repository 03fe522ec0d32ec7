/// A view together with a picture size, and the values that the passes derive from them.
#pragma once

#include <diorama/view.hpp>

#include "world/spatial/frustum.hpp"

namespace diorama::render {

/// Transforms from world axes with the eye as the origin to clip space with reversed depth.
Mat4 clipFromEyeOf(Quat rotation, const Camera& camera, float aspect);

/// Shaders work in the world's axes with the eye as the origin, which keeps precision far from zero.
struct Lens {
  /// The bounds `scene` supply a far plane for an orthographic view that has none.
  Lens(const View& view, int width, int height, const Bounds& scene);

  bool orthographic() const { return view.camera.ortho > 0; }
  Vec3 eye() const { return view.position; }
  Vec3 forward() const { return -axes[2]; }
  /// Half the width and height of what is seen at a depth.
  Vec2 halfSizeAt(float depth) const { return orthographic() ? halfSize : halfSize * depth; }

  View view;
  Vec2 size;
  /// The view's right, up and backward directions.
  glm::mat3 axes;
  /// Half the view's width and height, and the pixels that one metre covers, both at a depth of one metre.
  Vec2 halfSize;
  float pixels;
  Mat4 clipFromEye;
  Frustum frustum;
};

/// The distances from a point to the nearest and the farthest point of a box.
float nearestIn(const Bounds& box, Vec3 point);
float farthestIn(const Bounds& box, Vec3 point);

}  // namespace diorama::render
