#include "assets/geometry/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>

namespace diorama {
namespace {

std::uint32_t addShapeVertex(Geometry& shape, Vec3 position, Vec3 normal, Vec2 uv) {
  shape.positions.push_back(position);
  shape.normals.push_back(normal);
  shape.uvs[0].push_back(uv);
  return static_cast<std::uint32_t>(shape.positions.size() - 1);
}

/// The sine and cosine of a share of a full turn: exact at each quarter, and the same at 0 and 1.
Vec2 sineAndCosine(int step, int steps) {
  const double angle = 2 * std::numbers::pi * (step % steps) / steps;
  const auto clean = [](double value) { return std::abs(value) < 1e-12 ? 0.F : static_cast<float>(value); };
  return {clean(std::sin(angle)), clean(std::cos(angle))};
}

Vec3 outwardAt(int segment, int segments) {
  const Vec2 turn = sineAndCosine(segment, segments);
  return Vec3(0) - Vec3(turn.x, 0, turn.y);
}

void addSquare(Geometry& shape, Vec3 center, Vec3 normal, Vec3 up) {
  const Vec3 right = glm::cross(up, normal);
  const auto first = static_cast<std::uint32_t>(shape.positions.size());
  for (const Vec2 uv : {Vec2(0, 0), Vec2(0, 1), Vec2(1, 1), Vec2(1, 0)}) {
    addShapeVertex(shape, center + (uv.x - 0.5F) * right + (0.5F - uv.y) * up, normal, uv);
  }
  for (const std::uint32_t corner : {0, 1, 2, 0, 2, 3}) shape.indices.push_back(first + corner);
}

void addBoxFaces(Geometry& shape) {
  for (const Vec3 normal :
       {Vec3(1, 0, 0), Vec3(-1, 0, 0), Vec3(0, 1, 0), Vec3(0, -1, 0), Vec3(0, 0, 1), Vec3(0, 0, -1)}) {
    addSquare(shape, normal * 0.5F, normal, normal.y == 0 ? Vec3(0, 1, 0) : Vec3(0, 0, -normal.y));
  }
}

/// Joins two rows of `segments + 1` vertices. A row that is a pole has no width, and gets no sliver
/// triangles.
void joinRows(Geometry& shape, std::uint32_t top, std::uint32_t segments, bool topIsPole, bool bottomIsPole) {
  for (std::uint32_t a = top; a < top + segments; ++a) {
    const std::uint32_t b = a + segments + 1;
    if (!bottomIsPole) shape.indices.insert(shape.indices.end(), {a, b, b + 1});
    if (!topIsPole) shape.indices.insert(shape.indices.end(), {a, bottomIsPole ? b : b + 1, a + 1});
  }
}

void addSphereRows(Geometry& shape, int segments) {
  // An even count puts a row on the equator. The cap keeps the vertices in proportion to `segments`.
  const int rings = std::clamp((segments + 3) / 4 * 2, 2, std::max(2, (1 << 20) / segments / 2 * 2));
  for (int ring = 0; ring <= rings; ++ring) {
    const Vec2 latitude = sineAndCosine(ring, 2 * rings);
    const float uShift = ring == 0 || ring == rings ? 0.5F : 0.F;
    for (int segment = 0; segment <= segments; ++segment) {
      const Vec3 normal = outwardAt(segment, segments) * latitude.x + Vec3(0, latitude.y, 0);
      addShapeVertex(shape, normal * 0.5F, normal, Vec2(segment + uShift, ring) / Vec2(segments, rings));
    }
    if (ring > 0) joinRows(shape, (ring - 1) * (segments + 1), segments, ring == 1, ring == rings);
  }
}

void addCylinderCap(Geometry& shape, int segments, float side) {
  const Vec3 normal(0, side, 0);
  const std::uint32_t center = addShapeVertex(shape, normal * 0.5F, normal, Vec2(0.5F));
  for (int segment = 0; segment < segments; ++segment) {
    const Vec3 rim = outwardAt(segment, segments) * 0.5F;
    const std::uint32_t here =
        addShapeVertex(shape, rim + normal * 0.5F, normal, Vec2(0.5F + rim.x, 0.5F + rim.z * side));
    const std::uint32_t next = center + 1 + (segment + 1) % segments;
    shape.indices.insert(shape.indices.end(), {center, side > 0 ? here : next, side > 0 ? next : here});
  }
}

void addCylinderFaces(Geometry& shape, int segments) {
  for (const float v : {0.F, 1.F}) {
    for (int segment = 0; segment <= segments; ++segment) {
      const Vec3 normal = outwardAt(segment, segments);
      addShapeVertex(shape, normal * 0.5F + Vec3(0, 0.5F - v, 0), normal,
                     Vec2(segment, v) / Vec2(segments, 1));
    }
  }
  joinRows(shape, 0, segments, false, false);
  addCylinderCap(shape, segments, 1);
  addCylinderCap(shape, segments, -1);
}

}  // namespace

std::shared_ptr<Geometry> makeShape(MeshKind kind, int segments) {
  segments = std::clamp(segments, 3, 65535);
  auto shape = std::make_shared<Geometry>();
  switch (kind) {
    case MeshKind::Box:
      addBoxFaces(*shape);
      break;
    case MeshKind::Sphere:
      addSphereRows(*shape, segments);
      break;
    case MeshKind::Cylinder:
      addCylinderFaces(*shape, segments);
      break;
    case MeshKind::Plane:
      addSquare(*shape, Vec3(0), Vec3(0, 1, 0), Vec3(0, 0, -1));
      break;
  }
  return shape;
}

}  // namespace diorama
