#include "view/orbit.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

namespace diorama::editor {
namespace {

constexpr float kDegreesPerPixel = 0.3F;
constexpr float kNearestOrbit = 0.01F;
constexpr float kFarthestOrbit = 1e6F;

float halfHeightAtOneMetre(float fov) { return std::tan(glm::radians(fov) / 2); }

}  // namespace

Orbit::Numbers Orbit::numbers() const {
  return {pivot_.x, pivot_.y, pivot_.z, distance_, pitch_, yaw_, fov_, orthographic_ ? 1.F : 0.F};
}

std::optional<Orbit> Orbit::fromNumbers(const Numbers& numbers) {
  std::array<float, std::tuple_size_v<Numbers>> floats{};
  std::ranges::copy(numbers, floats.begin());
  const auto [x, y, z, distance, pitch, yaw, fov, orthographic] = floats;
  if (!std::isfinite(glm::length(Vec3(x, y, z)) + distance + pitch + yaw) || !(fov > 0 && fov < 180))
    return std::nullopt;
  Orbit orbit;
  orbit.pivot_ = {numbers[0], numbers[1], numbers[2]};
  orbit.distance_ = std::clamp(distance, kNearestOrbit, kFarthestOrbit);
  orbit.pitch_ = std::clamp(pitch, -90.F, 90.F);
  orbit.yaw_ = yaw;
  orbit.fov_ = fov;
  orbit.orthographic_ = orthographic != 0;
  return orbit;
}

DVec3 Orbit::turned(Vec3 offset) const { return rotation() * offset; }

View Orbit::view() const {
  View view{.rotation = rotation(), .camera = {.fov = fov_}};
  view.camera.near = std::clamp(distance_ / 200, 0.001F, 1.F);
  if (orthographic_) view.camera.ortho = 2 * distance_ * halfHeightAtOneMetre(fov_);
  // Zooming an orthographic view in must not cut into the scene.
  view.setExactPosition(pivot_ + turned({0, 0, orthographic_ ? 5 * distance_ + 50 : distance_}));
  return view;
}

void Orbit::adopt(const View& view, float distance) {
  const Vec3 forward = view.rotation * Vec3(0, 0, -1);
  distance_ = std::clamp(distance, kNearestOrbit, kFarthestOrbit);
  pivot_ = view.exactPosition() + DVec3(forward * distance_);
  fov_ = view.camera.fov;
  orthographic_ = false;
  lookFrom(-forward);
}

void Orbit::orbit(Vec2 pixels) {
  yaw_ -= pixels.x * kDegreesPerPixel;
  pitch_ = std::clamp(pitch_ - pixels.y * kDegreesPerPixel, -90.F, 90.F);
}

void Orbit::look(Vec2 pixels) {
  const DVec3 eye = pivot_ + turned({0, 0, distance_});
  orbit(pixels * 0.6F);
  pivot_ = eye - turned({0, 0, distance_});
}

void Orbit::pan(Vec2 pixels, float viewHeight) {
  fly(Vec3(-pixels.x, pixels.y, 0) * metresPerPixel(view().from(pivot_), Vec3(0), viewHeight));
}

void Orbit::zoom(float factor, DVec3 towards) {
  factor = std::clamp(distance_ * factor, kNearestOrbit, kFarthestOrbit) / distance_;
  pivot_ = towards + (pivot_ - towards) * double{factor};
  distance_ *= factor;
}

void Orbit::fly(Vec3 offset) { pivot_ += turned(offset); }

void Orbit::frame(const Bounds& bounds, float aspect, DVec3 origin) {
  if (bounds.empty()) return;
  constexpr float kMargin = 1.2F;
  const Vec3 half = bounds.size() / 2.F;
  const Quat toView = glm::conjugate(rotation());
  // The eye stays outside the box, whichever way it then orbits.
  float distance = kMargin * glm::length(half);
  for (int i = 0; i < 8; ++i) {
    const Vec3 corner =
        toView * (half * Vec3((i & 1) != 0 ? 1 : -1, (i & 2) != 0 ? 1 : -1, (i & 4) != 0 ? 1 : -1));
    const float reach = kMargin * std::max(std::abs(corner.x) / aspect, std::abs(corner.y));
    distance = std::max(distance, reach / halfHeightAtOneMetre(fov_) + (orthographic_ ? 0 : corner.z));
  }
  pivot_ = origin + DVec3(bounds.center());
  distance_ = std::clamp(distance > 0 ? distance : 5, kNearestOrbit, kFarthestOrbit);
}

void Orbit::lookFrom(Vec3 direction) {
  pitch_ = -glm::degrees(std::asin(std::clamp(direction.y, -1.F, 1.F)));
  yaw_ = std::abs(direction.y) > 0.9999F ? 0 : glm::degrees(std::atan2(direction.x, direction.z));
}

float metresPerPixel(const View& view, Vec3 point, float viewHeight) {
  if (view.camera.ortho > 0) return view.camera.ortho / viewHeight;
  const float depth = glm::dot(point - view.position, view.rotation * Vec3(0, 0, -1));
  return 2 * depth * halfHeightAtOneMetre(view.camera.fov) / viewHeight;
}

std::optional<Vec3> hitPlane(const Ray& ray, Vec3 point, Vec3 normal) {
  const Vec3 direction = glm::normalize(ray.direction);
  const float slope = glm::dot(direction, normal);
  if (std::abs(slope) < 0.01F) return std::nullopt;
  const float distance = glm::dot(point - ray.origin, normal) / slope;
  return distance < 0 ? std::nullopt : std::optional(ray.origin + direction * distance);
}

}  // namespace diorama::editor
