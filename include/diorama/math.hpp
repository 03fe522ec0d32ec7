/// @file
/// Vectors, transforms, boxes and rays. Space is glTF's: right-handed, Y up, metres.
#pragma once

#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <glm/ext/matrix_float4x4.hpp>
#include <glm/ext/quaternion_float.hpp>
#include <glm/ext/vector_double3.hpp>
#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_float3.hpp>
#include <glm/ext/vector_float4.hpp>
#include <limits>
#include <optional>

namespace diorama {

/// Two floats.
using Vec2 = glm::vec2;
/// Three floats.
using Vec3 = glm::vec3;
/// Three doubles: a position that stays true far from the origin.
using DVec3 = glm::dvec3;
/// Four floats.
using Vec4 = glm::vec4;
/// A 4×4 matrix, stored by columns.
using Mat4 = glm::mat4;
/// A rotation. The constructor takes (w, x, y, z), while files spell it [x, y, z, w].
using Quat = glm::quat;

/// No limit, as a range or a distance.
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// From this many metres along any axis, a float no longer holds a position to a quarter of a millimetre.
inline constexpr float kFarDistance = 8192;

/// Whether a coordinate of the point reaches kFarDistance. It may be a DVec3 too.
inline bool isFar(Vec3 point) {
  return std::abs(point.x) >= kFarDistance || std::abs(point.y) >= kFarDistance ||
         std::abs(point.z) >= kFarDistance;
}

/// An origin from which floats can measure what is around the point: the nearest whole kilometre on each
/// axis, or zero unless the point is far. docs/guides/precision.md shows its use.
DVec3 originNear(DVec3 point);

/// A node's place relative to its parent. Its matrix is T·R·S.
struct Transform {
  Vec3 position{0};
  Quat rotation{1, 0, 0, 0};
  Vec3 scale{1};

  bool operator==(const Transform&) const = default;
};

/// A 4×4 matrix without its constant last row, stored by rows. It can hold shear.
struct Affine {
  std::array<Vec4, 3> rows{Vec4{1, 0, 0, 0}, Vec4{0, 1, 0, 0}, Vec4{0, 0, 1, 0}};

  /// The translation: where the matrix puts the origin.
  Vec3 position() const { return {rows[0].w, rows[1].w, rows[2].w}; }
  /// Where the local X (0), Y (1) or Z (2) axis points, scale included.
  Vec3 axis(int index) const { return {rows[0][index], rows[1][index], rows[2][index]}; }
  /// Transforms a vector, without the translation.
  Vec3 direction(Vec3 v) const {
    const auto dot = [&](const Vec4& r) { return r.x * v.x + r.y * v.y + r.z * v.z; };
    return {dot(rows[0]), dot(rows[1]), dot(rows[2])};
  }
  /// Transforms a point.
  Vec3 point(Vec3 p) const { return direction(p) + position(); }

  bool operator==(const Affine&) const = default;
};

/// The matrix that applies `b` first, then `a`.
inline Affine operator*(const Affine& a, const Affine& b) {
  const auto row = [&](const Vec4& r) {
    return r.x * b.rows[0] + r.y * b.rows[1] + r.z * b.rows[2] + Vec4(0, 0, 0, r.w);
  };
  return {{row(a.rows[0]), row(a.rows[1]), row(a.rows[2])}};
}

/// The matrix T·R·S.
Affine toAffine(const Transform& transform);
/// Converts a 4×4 matrix by dropping its last row.
Affine toAffine(const Mat4& matrix);
/// Converts to a 4×4 matrix by adding the last row.
Mat4 toMat4(const Affine& matrix);
/// The determinant, which is negative when the matrix mirrors.
float determinant(const Affine& matrix);
/// The inverse; nothing if the matrix is singular.
std::optional<Affine> inverse(const Affine& matrix);
/// Splits a matrix into position, rotation and scale. Shear is lost, and a mirror becomes a negative X scale.
Transform decompose(const Affine& matrix);

/// The rotation Ry·Rx·Rz of angles [x, y, z] in degrees.
Quat fromEuler(Vec3 degrees);
/// The reverse of fromEuler.
Vec3 toEuler(Quat rotation);
/// The rotation that turns -Z to `forward` and keeps Y as near to `up` as it can.
Quat lookRotation(Vec3 forward, Vec3 up = {0, 1, 0});

/// Converts an sRGB colour, as files write it, to linear RGB for lighting.
Vec3 srgbToLinear(Vec3 color);
/// The reverse of srgbToLinear.
Vec3 linearToSrgb(Vec3 color);

/// An axis-aligned box, empty until something is added.
struct Bounds {
  Vec3 min{kInfinity};
  Vec3 max{-kInfinity};

  /// Whether it holds no point.
  bool empty() const { return !(min.x <= max.x); }
  /// The centre. The box must not be empty.
  Vec3 center() const { return (min + max) * 0.5F; }
  /// The width, height and depth. The box must not be empty.
  Vec3 size() const { return max - min; }
  /// Grows to hold the point.
  void add(Vec3 point) { add(Bounds{point, point}); }
  /// Grows to hold the other box.
  void add(const Bounds& other) {
    min = glm::min(min, other.min);
    max = glm::max(max, other.max);
  }

  bool operator==(const Bounds&) const = default;
};

/// The smallest box around the transformed one.
Bounds operator*(const Affine& matrix, const Bounds& bounds);

/// A ray. Its direction need not have unit length; distances along it are always in metres.
struct Ray {
  Vec3 origin{0};
  Vec3 direction{0, 0, -1};
};

}  // namespace diorama
