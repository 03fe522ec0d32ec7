/// A convex region of space, as the planes around it.
#pragma once

#include <array>
#include <cstdint>
#include <diorama/math.hpp>
#include <diorama/view.hpp>

namespace diorama {

enum class Coverage : std::uint8_t { Outside, Partly, Inside };

/// A point p is inside when dot(plane, (p, 1)) >= 0 for each plane. Planes need not have unit length.
/// With none it holds everything.
struct Frustum {
  static constexpr int kMaxPlanes = 8;

  std::array<Vec4, kMaxPlanes> planes{};
  int count = 0;

  /// What a view sees of a picture whose width over height is `aspect`.
  static Frustum of(const View& view, float aspect);
  /// The frustum through a rectangle of a picture, given by two opposite corners in pixels.
  static Frustum of(const View& view, Vec2 corner, Vec2 opposite, Vec2 size);

  void add(Vec4 plane) { planes[count++] = plane; }
  /// The same region expressed in the local space of `matrix`. The matrix may be singular.
  Frustum seenFrom(const Affine& matrix) const;
  /// The same region in the world, if it was measured from `origin`. It is wider by what floats lose there.
  Frustum inWorld(DVec3 origin) const;
  /// With each plane moved outwards by at least this distance.
  Frustum widened(float slack) const;
  /// Outside when one plane has the whole box behind it, or the box is empty.
  Coverage covers(const Bounds& box) const;

  bool operator==(const Frustum&) const = default;
};

}  // namespace diorama
