#include "world/spatial/frustum.hpp"

#include <cmath>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "core/exact.hpp"

namespace diorama {

Frustum Frustum::of(const View& view, float aspect) { return of(view, {0, 0}, {aspect, 1}, {aspect, 1}); }

Frustum Frustum::of(const View& view, Vec2 corner, Vec2 opposite, Vec2 size) {
  const Camera& camera = view.camera;
  const bool isOrtho = camera.ortho > 0;
  const float height = isOrtho ? camera.ortho : 2 * std::tan(glm::radians(camera.fov) / 2);
  const auto onFilm = [&](Vec2 pixel) { return (pixel - size / 2.F) * Vec2(1, -1) * (height / size.y); };
  const Vec2 low = glm::min(onFilm(corner), onFilm(opposite));
  const Vec2 high = glm::max(onFilm(corner), onFilm(opposite));
  const auto side = [&](Vec2 inward, float edge) {
    return isOrtho ? Vec4(inward, 0, -edge) : Vec4(inward, edge, 0);
  };
  Frustum own;
  own.add(side({1, 0}, low.x));
  own.add(side({-1, 0}, -high.x));
  own.add(side({0, 1}, low.y));
  own.add(side({0, -1}, -high.y));
  own.add({0, 0, -1, -camera.near});
  if (std::isfinite(camera.far)) own.add({0, 0, 1, camera.far});
  return own.seenFrom(inverse(toAffine(Transform{view.position, view.rotation})).value_or(Affine{}));
}

Frustum Frustum::seenFrom(const Affine& matrix) const {
  Frustum result;
  for (int i = 0; i < count; ++i) {
    const Vec4 p = planes[i];
    result.add(p.x * matrix.rows[0] + p.y * matrix.rows[1] + p.z * matrix.rows[2] + Vec4(0, 0, 0, p.w));
  }
  return result;
}

Frustum Frustum::inWorld(DVec3 origin) const {
  if (origin == DVec3(0)) return *this;
  Frustum result = widened(slackAt(origin));
  for (int i = 0; i < count; ++i)
    result.planes[i].w = static_cast<float>(result.planes[i].w - glm::dot(DVec3(planes[i]), origin));
  return result;
}

Frustum Frustum::widened(float slack) const {
  Frustum result = *this;
  for (int i = 0; i < count; ++i) result.planes[i].w += slack * glm::length(Vec3(planes[i]));
  return result;
}

Coverage Frustum::covers(const Bounds& box) const {
  if (box.empty()) return Coverage::Outside;
  Coverage result = Coverage::Inside;
  for (int i = 0; i < count; ++i) {
    const Vec4 p = planes[i];
    const auto inFront = [&](const Vec3& along, const Vec3& against) {
      const Vec3 v(p.x > 0 ? along.x : against.x, p.y > 0 ? along.y : against.y,
                   p.z > 0 ? along.z : against.z);
      return v.x * p.x + v.y * p.y + v.z * p.z + p.w >= 0;
    };
    if (!inFront(box.max, box.min)) return Coverage::Outside;
    if (!inFront(box.min, box.max)) result = Coverage::Partly;
  }
  return result;
}

}  // namespace diorama
