#include "physics/shapes/shape.hpp"

#include <LinearMath/btConvexHullComputer.h>

#include <algorithm>
#include <bit>
#include <numbers>

namespace diorama::physics {
namespace {

using Kind = ShapeSpec::Kind;

/// Bullet rounds the edges of a shape by its margin, which makes shallow contacts quick to find.
constexpr btScalar kMargin = 0.01;

/// Appends the first 16 bits of a number's fraction, so that the noise of a rotated matrix makes no new key.
void appendRounded(std::string& key, float number) {
  const std::uint32_t bits = (std::bit_cast<std::uint32_t>(number + 0.F) + 0x40U) >> 7U;
  key.append(reinterpret_cast<const char*>(&bits), sizeof bits);
}

std::string keyOf(const ShapeSpec& spec) {
  std::string key(1, static_cast<char>(spec.kind));
  for (int axis = 0; axis < 3; ++axis) appendRounded(key, spec.size[axis]);
  for (const auto& [geometry, matrix] : spec.meshes) {
    key.append(reinterpret_cast<const char*>(geometry->hash.data()), sizeof geometry->hash);
    const float unit = std::max(glm::length(matrix.axis(0)), glm::length(matrix.axis(1)));
    appendRounded(key, unit);
    for (int entry = 0; entry < 12; ++entry)
      appendRounded(key, std::round(matrix.rows[entry / 4][entry % 4] / unit * 4096));
  }
  return key;
}

/// Sets the volume, the centre and the inner radius, from tetrahedra between the faces and one corner.
void measureHull(const btConvexHullComputer& hull, Shape& shape) {
  const btVector3 corner = hull.vertices[0];
  btVector3 weighted(0, 0, 0);
  btScalar volume = 0;
  std::vector<std::pair<btVector3, btVector3>> planes;
  for (int face = 0; face < hull.faces.size(); ++face) {
    const btConvexHullComputer::Edge* first = &hull.edges[hull.faces[face]];
    const btVector3 a = hull.vertices[first->getSourceVertex()];
    btVector3 normal(0, 0, 0);
    for (const auto* edge = first->getNextEdgeOfFace(); edge != first; edge = edge->getNextEdgeOfFace()) {
      const btVector3 b = hull.vertices[edge->getSourceVertex()];
      const btVector3 c = hull.vertices[edge->getTargetVertex()];
      const btScalar part = std::abs((a - corner).triple(b - corner, c - corner)) / 6;
      volume += part;
      weighted += part * (corner + a + b + c) / 4;
      normal += (b - a).cross(c - a);
    }
    if (normal.length2() > 0) planes.emplace_back(a, normal.normalized());
  }
  if (!(volume > 1e-12)) {
    for (int i = 0; i < hull.vertices.size(); ++i) shape.centre += hull.vertices[i] / hull.vertices.size();
    shape.volume = 1e-9;
    return;
  }
  shape.volume = volume;
  shape.centre = weighted / volume;
  shape.innerRadius = BT_LARGE_FLOAT;
  for (const auto& [point, normal] : planes)
    shape.innerRadius = std::min(shape.innerRadius, std::abs(normal.dot(point - shape.centre)));
}

void makeHull(const std::vector<btVector3>& points, Shape& shape) {
  btConvexHullComputer hull;
  const auto compute = [&](btScalar shrink) {
    return hull.compute(&points[0][0], sizeof(btVector3), static_cast<int>(points.size()), shrink, 0.25);
  };
  compute(0);
  measureHull(hull, shape);
  // The margin goes around the points, so they move in by as much. A flat hull has no room for that.
  btScalar margin = shape.innerRadius > 0 ? compute(kMargin) : 0;
  if (!(margin > 0) || hull.vertices.size() == 0) {
    compute(0);
    margin = kMargin / 4;
  }
  auto made = std::make_unique<btConvexHullShape>();
  for (int i = 0; i < hull.vertices.size(); ++i) made->addPoint(hull.vertices[i] - shape.centre, false);
  made->setMargin(margin);
  made->recalcLocalAabb();
  shape.innerRadius = std::max(shape.innerRadius, margin);
  shape.bullet = std::move(made);
}

std::vector<btVector3> pointsOf(const ShapeSpec& spec) {
  std::vector<btVector3> points;
  for (const auto& [geometry, matrix] : spec.meshes) {
    for (const Vec3 position : geometry->positions) points.push_back(toBullet(matrix.point(position)));
  }
  constexpr int kSides = 32;
  for (int side = 0; spec.kind == Kind::Cylinder && side < 2 * kSides; ++side) {
    const double angle = 2 * std::numbers::pi * side / kSides;
    points.push_back(btVector3(std::cos(angle), side < kSides ? 1 : -1, std::sin(angle)) *
                     toBullet(spec.size) / 2);
  }
  return points;
}

/// A sphere or a capsule that is stretched along some axis. Bullet's own scaled spheres are not convex.
class StretchedShape final : public btConvexInternalShape {
 public:
  /// Before it was stretched, its radius was `half.x()`, and its two centres were `straight` from the middle.
  StretchedShape(const btVector3& half, btScalar straight) : radii_(half), half_(half) {
    m_shapeType = CUSTOM_CONVEX_SHAPE_TYPE;
    radii_.setY(half.y() * half.x() / (half.x() + straight));
    m_collisionMargin = std::min(kMargin, radii_[radii_.minAxis()] / 10);
  }

  btVector3 localGetSupportingVertexWithoutMargin(const btVector3& direction) const override {
    const btVector3 radii = radii_ - btVector3(1, 1, 1) * m_collisionMargin;
    return radii * (radii * direction).safeNormalize() +
           btVector3(0, std::copysign(half_.y() - radii_.y(), direction.y()), 0);
  }
  void batchedUnitVectorGetSupportingVertexWithoutMargin(const btVector3* directions, btVector3* vertices,
                                                         int count) const override {
    for (int i = 0; i < count; ++i) vertices[i] = localGetSupportingVertexWithoutMargin(directions[i]);
  }
  /// That of the ellipsoid in the same box.
  void calculateLocalInertia(btScalar mass, btVector3& inertia) const override {
    inertia = (btVector3(1, 1, 1) * half_.length2() - half_ * half_) * mass / 5;
  }
  const char* getName() const override { return "Stretched"; }

 private:
  btVector3 radii_;
  btVector3 half_;
};

}  // namespace

Shape makeConvexShape(const ShapeSpec& spec) {
  const btVector3 half = toBullet(spec.size) / 2;
  const auto near = [](btScalar a, btScalar b) { return std::abs(a - b) <= 1e-4 * a; };
  const bool isRound = near(half.x(), half.z());
  Shape shape{.spec = spec};
  if (spec.kind == Kind::Hull || (spec.kind == Kind::Cylinder && !isRound)) {
    makeHull(pointsOf(spec), shape);
    return shape;
  }
  shape.innerRadius = half[half.minAxis()];
  const btScalar box = 8 * half.x() * half.y() * half.z();
  const btScalar straight = spec.kind == Kind::Capsule ? std::max(half.y() - half.x(), 0.0) : 0;
  if (spec.kind == Kind::Box || spec.kind == Kind::Cylinder) {
    shape.volume = spec.kind == Kind::Box ? box : box * std::numbers::pi / 4;
    shape.bullet = spec.kind == Kind::Box
                       ? std::unique_ptr<btCollisionShape>(std::make_unique<btBoxShape>(half))
                       : std::make_unique<btCylinderShape>(half);
    shape.bullet->setMargin(std::min(kMargin, shape.innerRadius / 10));
    return shape;
  }
  shape.volume = box * std::numbers::pi * (2 + straight / half.y()) / 12;
  if (!isRound || !near(half.y(), half.x() + straight)) {
    shape.bullet = std::make_unique<StretchedShape>(half, straight);
  } else if (straight > 0) {
    shape.bullet = std::make_unique<btCapsuleShape>(half.x(), 2 * straight);
  } else {
    shape.bullet = std::make_unique<btSphereShape>(half.x());
  }
  return shape;
}

Shape Shapes::makeTriangles(const ShapeSpec& spec) {
  Shape shape{.spec = spec};
  if (glm::distance(spec.size, Vec3(1)) > 1e-5F) {
    const std::shared_ptr<const Shape> unscaled = get({Kind::Triangles, Vec3(1), spec.meshes});
    shape.bullet = std::make_unique<btScaledBvhTriangleMeshShape>(
        static_cast<btBvhTriangleMeshShape*>(unscaled->bullet.get()), toBullet(spec.size));
    shape.data = unscaled;
    return shape;
  }
  const Geometry& geometry = *spec.meshes.front().geometry;
  btIndexedMesh mesh;
  mesh.m_numTriangles = static_cast<int>(geometry.indices.size() / 3);
  mesh.m_triangleIndexBase = reinterpret_cast<const unsigned char*>(geometry.indices.data());
  mesh.m_triangleIndexStride = 3 * sizeof(std::uint32_t);
  mesh.m_numVertices = static_cast<int>(geometry.positions.size());
  mesh.m_vertexBase = reinterpret_cast<const unsigned char*>(geometry.positions.data());
  mesh.m_vertexStride = sizeof(Vec3);
  mesh.m_vertexType = PHY_FLOAT;
  const auto triangles = std::make_shared<btTriangleIndexVertexArray>();
  triangles->addIndexedMesh(mesh, PHY_INTEGER);
  // The small nodes of a quantized tree have 21 bits for a triangle's number.
  shape.bullet = std::make_unique<btBvhTriangleMeshShape>(triangles.get(), mesh.m_numTriangles < 1 << 21);
  shape.data = triangles;
  return shape;
}

std::shared_ptr<const Shape> Shapes::get(const ShapeSpec& spec) {
  const std::string key = keyOf(spec);
  if (const auto found = known_.find(key); found != known_.end()) {
    if (std::shared_ptr<const Shape> shape = found->second.lock()) return shape;
  }
  if (known_.size() >= sweepAt_) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.expired(); });
    sweepAt_ = 2 * (known_.size() + 32);
  }
  auto shape = std::make_shared<const Shape>(spec.kind == Kind::Triangles ? makeTriangles(spec)
                                                                          : makeConvexShape(spec));
  known_[key] = shape;
  return shape;
}

}  // namespace diorama::physics
