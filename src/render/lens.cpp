#include "render/lens.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

namespace diorama::render {

Mat4 clipFromEyeOf(Quat rotation, const Camera& camera, float aspect) {
  const View atOrigin{Vec3(0), rotation, camera};
  return atOrigin.projectionMatrix(aspect, DepthRange::OneToZero) * atOrigin.viewMatrix();
}

Lens::Lens(const View& view, int width, int height, const Bounds& scene)
    : view(view), size(width, height), axes(glm::mat3_cast(glm::normalize(view.rotation))) {
  Camera camera = view.camera;
  const float aspect = size.x / size.y;
  halfSize = Vec2(aspect, 1) * (orthographic() ? camera.ortho / 2 : std::tan(glm::radians(camera.fov) / 2));
  pixels = size.y / (2 * halfSize.y);
  if (orthographic() && !std::isfinite(camera.far)) {
    // Markers and the grid lie outside the scene's bounds.
    const float reach = std::max(scene.empty() ? 0 : farthestIn(scene, eye()), 32 * camera.ortho + 100);
    camera.far = camera.near + std::exp2(std::ceil(std::log2(reach)) + 1);
  }
  clipFromEye = clipFromEyeOf(view.rotation, camera, aspect);
  frustum = Frustum::of(view, aspect);
}

float nearestIn(const Bounds& box, Vec3 point) {
  return glm::distance(point, glm::clamp(point, box.min, box.max));
}

float farthestIn(const Bounds& box, Vec3 point) {
  return glm::length(glm::max(glm::abs(point - box.min), glm::abs(point - box.max)));
}

}  // namespace diorama::render
