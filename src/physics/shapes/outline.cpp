#include "physics/shapes/outline.hpp"

#include <LinearMath/btConvexHullComputer.h>

#include <numbers>

namespace diorama::physics {
namespace {

/// A shape with more corners or triangles than this is shown as its box.
constexpr std::size_t kMaxOutlined = 2000;

class Outliner {
 public:
  Outliner(const btTransform& pose, Vec3 color, std::vector<MarkerLine>& lines)
      : pose_(pose), color_(color), lines_(lines) {}

  void line(const btVector3& from, const btVector3& to) {
    const DVec3 origin = originNear(toDVec(pose_.getOrigin()));
    lines_.push_back({toDVec(pose_(from)) - origin, toDVec(pose_(to)) - origin, color_, origin});
  }

  void box(const btVector3& low, const btVector3& high) {
    const auto corner = [&](unsigned bits) {
      return btVector3((bits & 1U) != 0 ? high.x() : low.x(), (bits & 2U) != 0 ? high.y() : low.y(),
                       (bits & 4U) != 0 ? high.z() : low.z());
    };
    for (unsigned bits = 0; bits < 8; ++bits) {
      for (const unsigned axis : {1U, 2U, 4U}) {
        if ((bits & axis) == 0) line(corner(bits), corner(bits | axis));
      }
    }
  }

  /// From `centre + u` towards `centre + v`.
  void arc(const btVector3& centre, const btVector3& u, const btVector3& v, int quarters) {
    constexpr int kSteps = 6;
    const auto at = [&](int step) {
      const double angle = std::numbers::pi / 2 * step / kSteps;
      return centre + u * std::cos(angle) + v * std::sin(angle);
    };
    for (int step = 0; step < quarters * kSteps; ++step) line(at(step), at(step + 1));
  }

  /// A cylinder, with a dome of this height at each end.
  void round(const btVector3& half, btScalar dome) {
    const btVector3 x(half.x(), 0, 0);
    const btVector3 z(0, 0, half.z());
    const btVector3 top(0, half.y() - dome, 0);
    for (const btScalar side : {1.0, -1.0}) {
      if (side > 0 || top.y() > 0) arc(top * side, x, z, 4);
      for (const btVector3& out : {x, z}) {
        if (dome > 0) arc(top * side, out, {0, dome * side, 0}, 2);
        if (top.y() > 0) line(out * side + top, out * side - top);
      }
    }
  }

  void hull(const btConvexHullShape& shape) {
    btConvexHullComputer hull;
    hull.compute(&shape.getUnscaledPoints()[0][0], sizeof(btVector3), shape.getNumPoints(), 0, 0);
    for (int i = 0; i < hull.edges.size(); ++i) {
      const btConvexHullComputer::Edge& edge = hull.edges[i];
      if (edge.getSourceVertex() < edge.getTargetVertex())
        line(hull.vertices[edge.getSourceVertex()], hull.vertices[edge.getTargetVertex()]);
    }
  }

  void triangles(const Geometry& geometry, Vec3 scale) {
    const auto corner = [&](std::size_t place) {
      return toBullet(geometry.positions[geometry.indices[place]] * scale);
    };
    for (std::size_t place = 0; place < geometry.indices.size() / 3 * 3; ++place)
      line(corner(place), corner(place % 3 == 2 ? place - 2 : place + 1));
  }

 private:
  const btTransform& pose_;
  Vec3 color_;
  std::vector<MarkerLine>& lines_;
};

}  // namespace

void appendOutline(const Shape& shape, const btTransform& pose, Vec3 color, std::vector<MarkerLine>& lines) {
  using Kind = ShapeSpec::Kind;
  Outliner outliner(pose, color, lines);
  const ShapeSpec& spec = shape.spec;
  const btVector3 half = toBullet(spec.size) / 2;
  if (spec.kind == Kind::Sphere) return outliner.round(half, half.y());
  if (spec.kind == Kind::Capsule) return outliner.round(half, std::min(half.x(), half.y()));
  if (spec.kind == Kind::Cylinder) return outliner.round(half, 0);
  if (spec.kind == Kind::Triangles && spec.meshes.front().geometry->indices.size() <= 3 * kMaxOutlined)
    return outliner.triangles(*spec.meshes.front().geometry, spec.size);
  if (spec.kind == Kind::Hull) {
    const auto& hull = static_cast<const btConvexHullShape&>(*shape.bullet);
    if (static_cast<std::size_t>(hull.getNumPoints()) <= kMaxOutlined / 10) return outliner.hull(hull);
  }
  btVector3 low;
  btVector3 high;
  shape.bullet->getAabb(btTransform::getIdentity(), low, high);
  outliner.box(low, high);
}

}  // namespace diorama::physics
