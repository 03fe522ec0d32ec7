#include "render/lens.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

namespace diorama::render {

Mat4 reversedPerspective(float tanHalfHeight, float aspect, float near, float far) {
  const float slope = std::isfinite(far) ? near / (far - near) : 0;
  Mat4 matrix(0);
  matrix[0][0] = 1 / (tanHalfHeight * aspect);
  matrix[1][1] = 1 / tanHalfHeight;
  matrix[2][2] = slope;
  matrix[2][3] = -1;
  matrix[3][2] = near * (1 + slope);
  return matrix;
}

Mat4 reversedOrthographic(Vec2 halfSize, float near, float far) {
  Mat4 matrix(1);
  matrix[0][0] = 1 / halfSize.x;
  matrix[1][1] = 1 / halfSize.y;
  matrix[2][2] = 1 / (far - near);
  matrix[3][2] = far / (far - near);
  return matrix;
}

Lens::Lens(const View& view, int width, int height, const Bounds& scene)
    : view(view), size(width, height), axes(glm::mat3_cast(glm::normalize(view.rotation))) {
  const Camera& camera = view.camera;
  const float aspect = size.x / size.y;
  halfSize = Vec2(aspect, 1) * (orthographic() ? camera.ortho / 2 : std::tan(glm::radians(camera.fov) / 2));
  pixels = size.y / (2 * halfSize.y);
  Mat4 projection;
  if (orthographic()) {
    // Markers and the grid lie outside the scene's bounds.
    const float reach = std::max(scene.empty() ? 0 : farthestIn(scene, eye()), 32 * camera.ortho + 100);
    const float far =
        std::isfinite(camera.far) ? camera.far : camera.near + std::exp2(std::ceil(std::log2(reach)) + 1);
    projection = reversedOrthographic(halfSize, camera.near, far);
  } else {
    projection = reversedPerspective(halfSize.y, aspect, camera.near, camera.far);
  }
  clipFromEye = projection * Mat4(glm::transpose(axes));
  frustum = Frustum::of(view, aspect);
}

float nearestIn(const Bounds& box, Vec3 point) {
  return glm::distance(point, glm::clamp(point, box.min, box.max));
}

float farthestIn(const Bounds& box, Vec3 point) {
  return glm::length(glm::max(glm::abs(point - box.min), glm::abs(point - box.max)));
}

}  // namespace diorama::render
