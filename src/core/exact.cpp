#include "core/exact.hpp"

#include <algorithm>
#include <cmath>
#include <diorama/value.hpp>
#include <glm/gtc/quaternion.hpp>
#include <limits>

namespace diorama {
namespace {

/// The length that one unit of ExactTransform::rest stands for; 0 for a coordinate that has no rest.
double restUnitOf(float coordinate) {
  constexpr int kDigits = std::numeric_limits<float>::digits + std::numeric_limits<std::int16_t>::digits;
  return hasMoreDigits(coordinate) ? std::ldexp(1.0, std::ilogb(coordinate) - kDigits) : 0;
}

std::int16_t restOf(double exact, float coordinate) {
  constexpr double kMost = std::numeric_limits<std::int16_t>::max();
  const double unit = restUnitOf(coordinate);
  return static_cast<std::int16_t>(
      unit > 0 ? std::clamp(std::round((exact - coordinate) / unit), -kMost, kMost) : 0);
}

double shortestWithRest(float coordinate, std::int16_t rest) {
  constexpr int kMostDecimals = 8;
  const double stored = coordinate + rest * restUnitOf(coordinate);
  double scale = 1;
  for (int decimals = 0; rest != 0 && decimals <= kMostDecimals; ++decimals, scale *= 10) {
    const double rounded = std::round(stored * scale) / scale;
    if (static_cast<float>(rounded) == coordinate && restOf(rounded, coordinate) == rest) return rounded;
  }
  return stored;
}

/// The rotation of angles with three decimals, if floats cannot tell that from the given one.
glm::dquat likeliestRotation(Quat given) {
  constexpr double kNoise = 2e-7;
  const glm::dquat unit = glm::normalize(glm::dquat(given));
  const DVec3 radians = glm::radians(glm::round(DVec3(toEuler(given)) * 1000.0) / 1000.0);
  const glm::dquat plain = glm::angleAxis(radians.y, DVec3(0, 1, 0)) *
                           glm::angleAxis(radians.x, DVec3(1, 0, 0)) *
                           glm::angleAxis(radians.z, DVec3(0, 0, 1));
  return std::min(glm::length(plain - unit), glm::length(plain + unit)) <= kNoise ? plain : unit;
}

}  // namespace

void ExactTransform::setExactPosition(DVec3 point) {
  position = point;
  for (int axis = 0; axis < 3; ++axis) rest[axis] = restOf(point[axis], position[axis]);
}

DVec3 ExactTransform::farPosition() const {
  return {shortestWithRest(position.x, rest[0]), shortestWithRest(position.y, rest[1]),
          shortestWithRest(position.z, rest[2])};
}

ExactTransform withPosition(const Transform& transform, DVec3 position) {
  ExactTransform moved{transform};
  moved.setExactPosition(position);
  return moved;
}

glm::dmat3 exactAxesOf(const Transform& transform) {
  glm::dmat3 axes(1);
  if (transform.rotation != Transform().rotation)
    axes = glm::mat3_cast(likeliestRotation(transform.rotation));
  for (int axis = 0; axis < 3; ++axis) {
    if (transform.scale[axis] != 1) axes[axis] *= Value(transform.scale[axis]).asNumber();
  }
  return axes;
}

DVec3 inParentSpace(const Transform& local, DVec3 position, DVec3 point) {
  if (local.rotation == Transform().rotation && local.scale == Vec3(1)) return position + point;
  const DVec3 offset = axesOf(toAffine(local)) * point;
  return position + (isLongLever(offset) || isLongLever(point) ? exactAxesOf(local) * point : offset);
}

float slackAt(Vec3 point) {
  constexpr float kShare = 2e-6F;
  const float longest = std::max({std::abs(point.x), std::abs(point.y), std::abs(point.z)});
  return isFar(point) && std::isfinite(longest) ? longest * kShare : 0;
}

}  // namespace diorama
