/// What floats leave out of a position that is far from the origin, and how to work with it in doubles.
#pragma once

#include <array>
#include <cstdint>
#include <diorama/math.hpp>
#include <glm/ext/matrix_double3x3.hpp>

namespace diorama {

/// Whether a coordinate is kept with more digits than its float has. One that is no place on any map is not.
inline bool hasMoreDigits(float coordinate) {
  constexpr float kFarthest = 1e12F;
  return std::abs(coordinate) >= kFarDistance && std::abs(coordinate) < kFarthest;
}

/// A transform as a file gives it. It is small enough to share its padding with its neighbours.
struct ExactTransform : Transform {
  /// What each far coordinate has beyond its float, in 65,536ths of the step to the next float.
  std::array<std::int16_t, 3> rest{};

  /// A far coordinate is the shortest decimal that is stored so: within 8 micrometres at 10,000 km.
  DVec3 exactPosition() const { return isFar(position) ? farPosition() : DVec3(position); }
  void setExactPosition(DVec3 point);
  void takePosition(const ExactTransform& other) {
    position = other.position;
    rest = other.rest;
  }

  bool operator==(const ExactTransform&) const = default;

 private:
  DVec3 farPosition() const;
};

/// The transform with another position.
ExactTransform withPosition(const Transform& transform, DVec3 position);
inline Affine withPosition(Affine matrix, Vec3 position) {
  for (int axis = 0; axis < 3; ++axis) matrix.rows[axis].w = position[axis];
  return matrix;
}

/// `floats`, with the digits of `exact` for each far coordinate that is `exact` rounded.
inline DVec3 refined(Vec3 floats, DVec3 exact) {
  const auto one = [](float rounded, double whole) {
    return hasMoreDigits(rounded) && static_cast<float>(whole) == rounded ? whole : rounded;
  };
  return {one(floats.x, exact.x), one(floats.y, exact.y), one(floats.z, exact.z)};
}

/// Whether the rounding of a parent's axes to floats could move a point this far from it by a good part of a
/// millimetre.
inline bool isLongLever(DVec3 offset) { return isFar(offset * 4.0); }

inline glm::dmat3 axesOf(const Affine& matrix) {
  return {DVec3(matrix.axis(0)), DVec3(matrix.axis(1)), DVec3(matrix.axis(2))};
}
/// The rotation and the scale, as the short decimals that they were most likely written as: a scale of 0.001,
/// or a turn by 30 degrees, is then no longer a rounded one.
glm::dmat3 exactAxesOf(const Transform& transform);
/// A point of a node's space in its parent's. `position` stands in for that of `local`.
DVec3 inParentSpace(const Transform& local, DVec3 position, DVec3 point);

/// More than the rounding errors of a few float operations on a far point; 0 for a near one.
float slackAt(Vec3 point);
inline float slackOf(const Bounds& box) {
  return box.empty() ? 0 : slackAt(glm::max(glm::abs(box.min), glm::abs(box.max)));
}
/// A box that surely holds what this one was worked out from.
inline Bounds withSlack(const Bounds& box) { return {box.min - slackOf(box), box.max + slackOf(box)}; }

}  // namespace diorama
