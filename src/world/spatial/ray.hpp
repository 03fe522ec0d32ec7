/// Rays against triangles, and through matrices.
#pragma once

#include <array>
#include <cmath>
#include <diorama/math.hpp>
#include <glm/geometric.hpp>
#include <optional>

namespace diorama {

/// Transforms a ray into the local space of `matrix`, keeping distances along it. Nothing if the matrix is
/// singular, or so nearly that its inverse would be mostly rounding error.
inline std::optional<Ray> seenFrom(const Ray& ray, const Affine& matrix) {
  const Vec3 x = matrix.axis(0);
  const Vec3 y = matrix.axis(1);
  const Vec3 z = matrix.axis(2);
  const Vec3 yz = glm::cross(y, z);
  const Vec3 zx = glm::cross(z, x);
  const Vec3 xy = glm::cross(x, y);
  const float volume = glm::dot(x, yz);
  const double fullVolumeSquared = double{glm::dot(x, x)} * glm::dot(y, y) * glm::dot(z, z);
  if (!(double{volume} * volume > 1e-4 * fullVolumeSquared) || !std::isnormal(volume)) return std::nullopt;
  const float scale = 1 / volume;
  const auto undo = [&](Vec3 v) { return Vec3(glm::dot(yz, v), glm::dot(zx, v), glm::dot(xy, v)) * scale; };
  return Ray{undo(ray.origin - matrix.position()), undo(ray.direction)};
}

/// A ray prepared for watertight triangle tests. It shears triangles into a space where the ray runs along an
/// axis, so two triangles that share an edge agree on which side of it the ray passes, and no ray slips
/// between them.
class TriangleProbe {
 public:
  explicit TriangleProbe(const Ray& ray) : origin_(ray.origin) {
    const Vec3 length = glm::abs(ray.direction);
    along_ = length.y > length.x ? 1 : 0;
    if (length.z > length[along_]) along_ = 2;
    across_ = along_ == 2 ? 0 : along_ + 1;
    up_ = across_ == 2 ? 0 : across_ + 1;
    shear_ = Vec3(ray.direction[across_], ray.direction[up_], 1) / ray.direction[along_];
  }

  /// The distance at which the ray hits either face of the triangle; infinite if it misses.
  float distanceTo(const std::array<Vec3, 3>& triangle) const {
    const Vec3 a = sheared(triangle[0]);
    const Vec3 b = sheared(triangle[1]);
    const Vec3 c = sheared(triangle[2]);
    // Products of floats are exact as doubles, so these signs are too.
    const auto side = [](Vec3 p, Vec3 q) { return double{p.x} * q.y - double{p.y} * q.x; };
    const double u = side(b, c);
    const double v = side(c, a);
    const double w = side(a, b);
    if ((u < 0 || v < 0 || w < 0) && (u > 0 || v > 0 || w > 0)) return kInfinity;
    const double area = u + v + w;
    if (area == 0) return kInfinity;
    const auto distance = static_cast<float>((u * a.z + v * b.z + w * c.z) / area);
    return distance >= 0 ? distance : kInfinity;
  }

 private:
  Vec3 sheared(Vec3 point) const {
    const std::array<float, 3> p{point.x - origin_.x, point.y - origin_.y, point.z - origin_.z};
    return {p[across_] - shear_.x * p[along_], p[up_] - shear_.y * p[along_], shear_.z * p[along_]};
  }

  Vec3 origin_;
  Vec3 shear_;
  int along_;
  int across_;
  int up_;
};

}  // namespace diorama
