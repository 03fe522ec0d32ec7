#include <algorithm>
#include <cmath>
#include <diorama/view.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

#include "core/exact.hpp"

namespace diorama {
namespace {

/// The height of the picture: in metres for an orthographic camera, else at one metre's distance.
float filmHeight(const Camera& camera) {
  return camera.ortho > 0 ? camera.ortho : 2 * std::tan(glm::radians(camera.fov) / 2);
}

/// Metres from the near plane to the far one, for an orthographic camera that sets no `far`.
constexpr float kDefaultOrthographicDepth = 10'000;

/// The projection whose depth is 1 at the near plane, and 0 at the far one or at infinity.
Mat4 reversedProjection(const Camera& camera, float aspect) {
  const float halfHeight = filmHeight(camera) / 2;
  const float near = camera.near;
  Mat4 matrix(0);
  matrix[0][0] = 1 / (halfHeight * aspect);
  matrix[1][1] = 1 / halfHeight;
  if (camera.ortho > 0) {
    const float far = std::isfinite(camera.far) ? camera.far : near + kDefaultOrthographicDepth;
    matrix[2][2] = 1 / (far - near);
    matrix[3][2] = far / (far - near);
    matrix[3][3] = 1;
  } else {
    const float slope = std::isfinite(camera.far) ? near / (camera.far - near) : 0;
    matrix[2][2] = slope;
    matrix[2][3] = -1;
    matrix[3][2] = near * (1 + slope);
  }
  return matrix;
}

}  // namespace

DVec3 View::exactPosition() const { return refined(position, farPosition); }

void View::setExactPosition(DVec3 point) {
  position = point;
  farPosition = isFar(position) ? refined(position, point) : DVec3(0);
}

View View::from(DVec3 origin) const {
  View moved = *this;
  moved.setExactPosition(exactPosition() - origin);
  return moved;
}

View View::framing(const Bounds& bounds, float aspect) {
  constexpr float kFill = 0.92F;
  const bool hasSize =
      !bounds.empty() && std::isfinite(glm::length(bounds.size())) && bounds.min != bounds.max;
  const Vec3 center =
      bounds.empty() || !std::isfinite(glm::length(bounds.center())) ? Vec3(0) : bounds.center();
  const Vec3 half = hasSize ? bounds.size() / 2.F : Vec3(1);
  const Vec3 back = glm::normalize(Vec3(0.6F, 0.5F, 1));
  View view;
  view.rotation = lookRotation(-back);
  view.camera.near = std::min(view.camera.near, glm::length(half) / 50);
  const Vec2 slope = Vec2(aspect > 0 ? aspect : 1, 1) * (filmHeight(view.camera) / 2 * kFill);
  float distance = 0;
  for (unsigned corner = 0; corner < 8; ++corner) {
    const Vec3 signs = Vec3(corner & 1U, corner >> 1U & 1U, corner >> 2U) * 2.F - 1.F;
    const Vec3 seen = glm::conjugate(view.rotation) * (half * signs);
    const float depth =
        std::max({std::abs(seen.x) / slope.x, std::abs(seen.y) / slope.y, 2 * view.camera.near});
    distance = std::max(distance, seen.z + depth);
  }
  view.position = center + back * distance;
  return view;
}

Ray View::ray(Vec2 pixel, Vec2 size) const {
  const Vec2 film = (pixel - size / 2.F) * Vec2(1, -1) * (filmHeight(camera) / size.y);
  if (camera.ortho > 0) return {position + rotation * Vec3(film, 0), rotation * Vec3(0, 0, -1)};
  return {position, rotation * glm::normalize(Vec3(film, -1))};
}

std::optional<Vec2> View::project(Vec3 point, Vec2 size) const {
  const Vec3 seen = glm::conjugate(rotation) * (point - position);
  if (!(seen.z < 0)) return std::nullopt;
  const Vec2 film = Vec2(seen) / (camera.ortho > 0 ? 1 : -seen.z);
  return size / 2.F + film * Vec2(1, -1) * (size.y / filmHeight(camera));
}

Mat4 View::viewMatrix() const {
  const glm::mat3 turn = glm::transpose(glm::mat3_cast(glm::normalize(rotation)));
  Mat4 matrix(turn);
  matrix[3] = Vec4(turn * -position, 1);
  return matrix;
}

Mat4 View::projectionMatrix(float aspect, DepthRange depth) const {
  Mat4 matrix = reversedProjection(camera, aspect);
  if (depth == DepthRange::OneToZero) return matrix;
  // The other depths are 1 - d and 1 - 2d of the reversed depth d. Before the division, 1 is w.
  const float span = depth == DepthRange::ZeroToOne ? 1 : 2;
  for (int column = 2; column < 4; ++column) matrix[column][2] = matrix[column][3] - span * matrix[column][2];
  return matrix;
}

}  // namespace diorama
