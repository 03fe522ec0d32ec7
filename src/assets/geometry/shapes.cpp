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

/// An even count puts a row on the equator. The cap keeps the vertices in proportion to `segments`.
int ringsFor(int segments) {
  return std::clamp((segments + 3) / 4 * 2, 2, std::max(2, (1 << 20) / segments / 2 * 2));
}

void addSphereRows(Geometry& shape, int segments) {
  const int rings = ringsFor(segments);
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

/// A sphere with its equator twice, and the two halves apart.
void addCapsuleRows(Geometry& shape, int segments, float slenderness) {
  const int rings = ringsFor(segments);
  const float straight = slenderness - 1;
  const float outline = straight + std::numbers::pi_v<float> / 2;
  for (int row = 0; row <= rings + 1; ++row) {
    const bool lower = row > rings / 2;
    const int ring = lower ? row - 1 : row;
    const Vec2 latitude = sineAndCosine(ring, 2 * rings);
    const float uShift = ring == 0 || ring == rings ? 0.5F : 0.F;
    const float arc = std::numbers::pi_v<float> / 2 * static_cast<float>(ring) / static_cast<float>(rings);
    const float height = (latitude.y + (lower ? -straight : straight)) / slenderness;
    for (int segment = 0; segment <= segments; ++segment) {
      const Vec3 outward = outwardAt(segment, segments) * latitude.x;
      addShapeVertex(shape, (outward + Vec3(0, height, 0)) * 0.5F,
                     glm::normalize(outward + Vec3(0, latitude.y * slenderness, 0)),
                     Vec2(segment + uShift, arc + (lower ? straight : 0)) / Vec2(segments, outline));
    }
    if (row > 0) joinRows(shape, (row - 1) * (segments + 1), segments, row == 1, row == rings + 1);
  }
}

void addConeFaces(Geometry& shape, int segments) {
  for (const int row : {0, 1}) {
    for (int segment = 0; segment <= segments; ++segment) {
      // Each side's copy of the tip lies halfway between its two lower corners.
      const int halfSteps = 2 * segment + 1 - row;
      const Vec3 outward = outwardAt(halfSteps, 2 * segments);
      addShapeVertex(shape, row == 0 ? Vec3(0, 0.5F, 0) : outward * 0.5F - Vec3(0, 0.5F, 0),
                     glm::normalize(outward + Vec3(0, 0.5F, 0)),
                     Vec2(halfSteps, row) / Vec2(2 * segments, 1));
    }
  }
  joinRows(shape, 0, segments, true, false);
  addCylinderCap(shape, segments, -1);
}

void addRampFaces(Geometry& shape) {
  addSquare(shape, Vec3(0, -0.5F, 0), Vec3(0, -1, 0), Vec3(0, 0, 1));
  addSquare(shape, Vec3(0, 0, -0.5F), Vec3(0, 0, -1), Vec3(0, 1, 0));
  const auto slope = static_cast<std::uint32_t>(shape.positions.size());
  for (const Vec2 uv : {Vec2(0, 0), Vec2(0, 1), Vec2(1, 1), Vec2(1, 0)})
    addShapeVertex(shape, Vec3(uv.x - 0.5F, 0.5F - uv.y, uv.y - 0.5F), glm::normalize(Vec3(0, 1, 1)), uv);
  for (const std::uint32_t corner : {0, 1, 2, 0, 2, 3}) shape.indices.push_back(slope + corner);
  for (const float side : {1.F, -1.F}) {
    // The height and the depth of the corners, counterclockwise from outside.
    for (const Vec2 corner : {Vec2(1, -1), Vec2(-1, side), Vec2(-1, -side)}) {
      shape.indices.push_back(addShapeVertex(shape, Vec3(side, corner) * 0.5F, Vec3(side, 0, 0),
                                             Vec2(1 - side * corner.y, 1 - corner.x) * 0.5F));
    }
  }
}

}  // namespace

std::shared_ptr<Geometry> makeShape(MeshKind kind, int segments, float slenderness) {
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
    case MeshKind::Capsule:
      addCapsuleRows(*shape, segments, slenderness);
      break;
    case MeshKind::Cone:
      addConeFaces(*shape, segments);
      break;
    case MeshKind::Ramp:
      addRampFaces(*shape);
      break;
  }
  return shape;
}

}  // namespace diorama
