#include <algorithm>
#include <cmath>
#include <diorama/math.hpp>
#include <glm/gtc/quaternion.hpp>
#include <numbers>

namespace diorama {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

glm::dquat turnAbout(glm::dvec3 axis, float degrees) {
  return degrees == 0 ? glm::dquat(1, 0, 0, 0) : glm::angleAxis(degrees * kRadiansPerDegree, axis);
}

Vec3 anyPerpendicular(Vec3 v) {
  return glm::normalize(glm::cross(v, std::abs(v.x) < 0.9F ? Vec3(1, 0, 0) : Vec3(0, 1, 0)));
}

bool hasLength(Vec3 v) { return glm::dot(v, v) > 1e-30F; }

}  // namespace

DVec3 originNear(DVec3 point) {
  constexpr double kStep = 1000;
  // Adding zero turns -0 into 0.
  return isFar(point) ? glm::round(point / kStep) * kStep + 0.0 : DVec3(0);
}

Affine toAffine(const Transform& transform) {
  const float x = transform.rotation.x;
  const float y = transform.rotation.y;
  const float z = transform.rotation.z;
  const float w = transform.rotation.w;
  const Vec3 p = transform.position;
  const Vec4 s(transform.scale, 1);
  return {{Vec4{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), p.x} * s,
           Vec4{2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), p.y} * s,
           Vec4{2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), p.z} * s}};
}

Affine toAffine(const Mat4& matrix) {
  const Mat4 byRows = glm::transpose(matrix);
  return {{byRows[0], byRows[1], byRows[2]}};
}

Mat4 toMat4(const Affine& matrix) {
  return glm::transpose(Mat4(matrix.rows[0], matrix.rows[1], matrix.rows[2], Vec4(0, 0, 0, 1)));
}

float determinant(const Affine& matrix) {
  return glm::dot(Vec3(matrix.rows[0]), glm::cross(Vec3(matrix.rows[1]), Vec3(matrix.rows[2])));
}

std::optional<Affine> inverse(const Affine& matrix) {
  const Vec3 x = matrix.axis(0);
  const Vec3 y = matrix.axis(1);
  const Vec3 z = matrix.axis(2);
  const Vec3 yz = glm::cross(y, z);
  const float scale = 1 / glm::dot(x, yz);
  if (!std::isfinite(scale) || scale == 0) return std::nullopt;
  const auto row = [&](Vec3 r) { return Vec4(r * scale, -glm::dot(r * scale, matrix.position())); };
  return Affine{{row(yz), row(glm::cross(z, x)), row(glm::cross(x, y))}};
}

Transform decompose(const Affine& matrix) {
  std::array<Vec3, 3> axes{matrix.axis(0), matrix.axis(1), matrix.axis(2)};
  Vec3 scale(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2]));
  if (determinant(matrix) < 0) {
    scale.x = -scale.x;
    axes[0] = -axes[0];
  }
  // Starting from the longest axis keeps the rotation of a matrix with a zero scale.
  const Vec3 lengths = glm::abs(scale);
  std::size_t a = lengths.y > lengths.x ? 1 : 0;
  if (lengths.z > std::max(lengths.x, lengths.y)) a = 2;
  const std::size_t b = (a + 1) % 3;
  const std::size_t c = (a + 2) % 3;
  if (!hasLength(axes[a])) return {matrix.position(), Quat(1, 0, 0, 0), scale};
  axes[a] = glm::normalize(axes[a]);
  Vec3 second = axes[b] - axes[a] * glm::dot(axes[a], axes[b]);
  if (!hasLength(second)) second = glm::cross(axes[c], axes[a]);
  axes[b] = hasLength(second) ? glm::normalize(second) : anyPerpendicular(axes[a]);
  axes[c] = glm::cross(axes[a], axes[b]);
  return {matrix.position(), glm::normalize(glm::quat_cast(glm::mat3(axes[0], axes[1], axes[2]))), scale};
}

Quat fromEuler(Vec3 degrees) {
  // The commonest turn, which needs no product. Adding zero turns -0 into 0.
  if (degrees.x == 0 && degrees.z == 0) return Quat(turnAbout({0, 1, 0}, degrees.y) + glm::dquat(0, 0, 0, 0));
  return Quat(turnAbout({0, 1, 0}, degrees.y) * turnAbout({1, 0, 0}, degrees.x) *
              turnAbout({0, 0, 1}, degrees.z));
}

Vec3 toEuler(Quat rotation) {
  const glm::dmat3 m = glm::mat3_cast(glm::normalize(glm::dquat(rotation)));
  const double cosX = std::hypot(m[0][1], m[1][1]);
  glm::dvec3 radians(std::atan2(-m[2][1], cosX), std::atan2(m[2][0], m[2][2]), std::atan2(m[0][1], m[1][1]));
  if (cosX < 1e-6) radians = {radians.x, std::atan2(-m[0][2], m[0][0]), 0};
  return Vec3(radians / kRadiansPerDegree) + Vec3(0);  // Adding zero turns -0 into 0.
}

Quat lookRotation(Vec3 forward, Vec3 up) {
  if (!hasLength(forward)) return {1, 0, 0, 0};
  const Vec3 z = -glm::normalize(forward);
  Vec3 x = glm::cross(up, z);
  if (glm::dot(x, x) < 1e-12F) x = std::abs(z.x) < 0.9F ? Vec3(1, 0, 0) - z * z.x : anyPerpendicular(z);
  x = glm::normalize(x);
  return glm::normalize(glm::quat_cast(glm::mat3(x, glm::cross(z, x), z)));
}

Vec3 srgbToLinear(Vec3 color) {
  const auto one = [](float c) { return c <= 0.04045F ? c / 12.92F : std::pow((c + 0.055F) / 1.055F, 2.4F); };
  return {one(color.r), one(color.g), one(color.b)};
}

Vec3 linearToSrgb(Vec3 color) {
  const auto one = [](float c) {
    // The formula misses white by one step.
    if (c == 1) return c;
    return c <= 0.0031308F ? c * 12.92F : 1.055F * std::pow(c, 1 / 2.4F) - 0.055F;
  };
  return {one(color.r), one(color.g), one(color.b)};
}

Bounds operator*(const Affine& matrix, const Bounds& bounds) {
  if (bounds.empty()) return {};
  Bounds result{matrix.position(), matrix.position()};
  for (int i = 0; i < 3; ++i) {
    const Vec3 a = matrix.axis(i) * bounds.min[i];
    const Vec3 b = matrix.axis(i) * bounds.max[i];
    result.min += glm::min(a, b);
    result.max += glm::max(a, b);
  }
  return result;
}

}  // namespace diorama
