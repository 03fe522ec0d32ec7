/// A view at a size, as the passes need it.
#pragma once

#include <diorama/view.hpp>

#include "world/spatial/frustum.hpp"

namespace diorama::render {

/// From the world's axes, with the eye as the origin, to clip space with reversed depth.
Mat4 clipFromEyeOf(Quat rotation, const Camera& camera, float aspect);

/// Shaders work in the world's axes with the eye as the origin, which keeps precision far from zero.
struct Lens {
  /// `scene` gives a far plane to an orthographic view that has none.
  Lens(const View& view, int width, int height, const Bounds& scene);

  bool orthographic() const { return view.camera.ortho > 0; }
  Vec3 eye() const { return view.position; }
  Vec3 forward() const { return -axes[2]; }
  /// Half the width and height of what is seen at a depth.
  Vec2 halfSizeAt(float depth) const { return orthographic() ? halfSize : halfSize * depth; }

  View view;
  Vec2 size;
  /// Right, up and backward.
  glm::mat3 axes;
  /// At a depth of one metre, as is `pixels`.
  Vec2 halfSize;
  float pixels;
  Mat4 clipFromEye;
  Frustum frustum;
};

/// The distances from a point to the nearest and the farthest point of a box.
float nearestIn(const Bounds& box, Vec3 point);
float farthestIn(const Bounds& box, Vec3 point);

}  // namespace diorama::render
