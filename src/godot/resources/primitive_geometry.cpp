// For the primitive meshes that Diorama's own shapes cannot stand for. The defaults are Godot's.
#include <algorithm>
#include <glm/geometric.hpp>
#include <numbers>

#include "godot/resources/geometry.hpp"

namespace diorama::godot {
namespace {

constexpr double kHalfTurn = std::numbers::pi;
/// More sides or rings than these look no rounder.
constexpr int kMostSides = 256;

struct Corner {
  Point position;
  glm::dvec2 uv;
};

void addVertex(Geometry& shape, const Point& position, const Point& normal, const glm::dvec2& uv) {
  shape.positions.emplace_back(position);
  shape.normals.emplace_back(glm::length(normal) > 1e-30 ? glm::normalize(normal) : Point(0, 1, 0));
  shape.uvs[0].emplace_back(uv);
}

/// A flat, convex face, counterclockwise from outside.
void addFace(Geometry& shape, const std::vector<Corner>& corners, const Point& normal) {
  const auto first = static_cast<std::uint32_t>(shape.positions.size());
  for (const Corner& corner : corners) addVertex(shape, corner.position, normal, corner.uv);
  for (std::uint32_t index = 2; index < corners.size(); ++index)
    shape.indices.insert(shape.indices.end(), {first, first + index - 1, first + index});
}

/// `right` and `up` reach from its centre to its edges. `uv` is its top left corner in the texture.
void addRectangle(Geometry& shape, const Point& center, const Point& right, const Point& up, glm::dvec2 uv,
                  glm::dvec2 uvSize) {
  std::vector<Corner> corners;
  for (const glm::dvec2 at : {glm::dvec2(0, 0), {0, 1}, {1, 1}, {1, 0}})
    corners.push_back({center + (2 * at.x - 1) * right + (1 - 2 * at.y) * up, uv + at * uvSize});
  addFace(shape, corners, glm::cross(right, up));
}

/// A box's faces are the cells of a texture that is three wide and two high.
const glm::dvec2 kBoxCell(1 / 3.0, 0.5);

void addBox(Geometry& shape, const Point& size) {
  const Point x(size.x / 2, 0, 0);
  const Point y(0, size.y / 2, 0);
  const Point z(0, 0, size.z / 2);
  addRectangle(shape, z, x, y, kBoxCell * glm::dvec2(0, 0), kBoxCell);
  addRectangle(shape, x, -z, y, kBoxCell * glm::dvec2(1, 0), kBoxCell);
  addRectangle(shape, -z, -x, y, kBoxCell * glm::dvec2(2, 0), kBoxCell);
  addRectangle(shape, -x, z, y, kBoxCell * glm::dvec2(0, 1), kBoxCell);
  addRectangle(shape, y, -x, z, kBoxCell * glm::dvec2(1, 1), kBoxCell);
  addRectangle(shape, -y, x, z, kBoxCell * glm::dvec2(2, 1), kBoxCell);
}

void addPrism(Geometry& shape, const Point& size, double leftToRight) {
  const Point z(0, 0, size.z / 2);
  const Point top = Point(leftToRight - 0.5, 0.5, 0) * size;
  const Point left = Point(-0.5, -0.5, 0) * size;
  const Point right = Point(0.5, -0.5, 0) * size;
  const auto uv = [](double u, double v) { return kBoxCell * glm::dvec2(u, v); };
  addFace(shape, {{top + z, uv(leftToRight, 0)}, {left + z, uv(0, 1)}, {right + z, uv(1, 1)}}, z);
  addFace(shape, {{top - z, uv(3 - leftToRight, 0)}, {right - z, uv(2, 1)}, {left - z, uv(3, 1)}}, -z);
  addRectangle(shape, (top + right) / 2.0, -z, (top - right) / 2.0, uv(1, 0), kBoxCell);
  addRectangle(shape, (top + left) / 2.0, z, (top - left) / 2.0, uv(0, 1), kBoxCell);
  addRectangle(shape, (left + right) / 2.0, (right - left) / 2.0, z, uv(2, 1), kBoxCell);
}

void addPlane(Geometry& shape, const Properties& properties, bool isQuad) {
  const Point half = properties["size"].asPoint(Point(isQuad ? 1 : 2)) / 2.0;
  const int facing = properties["orientation"].asInteger(isQuad ? 2 : 1, 0, 2);
  const Point right = facing == 0 ? Point(0, 0, -1) : Point(1, 0, 0);
  const Point up = facing == 1 ? Point(0, 0, -1) : Point(0, 1, 0);
  addRectangle(shape, properties["center_offset"].asPoint(), right * half.x, up * half.y, {0, 0}, {1, 1});
}

/// A point of an outline, which has its distance from the Y axis in x.
struct Ring {
  glm::dvec2 position;
  glm::dvec2 normal;
  double v = 0;
};

/// Where a ring's points are: `start` is the angle from +Z towards +X at which U is 0.
struct Sweep {
  int sides = 0;
  double start = 0;

  Point outward(int side) const {
    const double angle = start + 2 * kHalfTurn * (side % sides) / sides;
    return {std::sin(angle), 0, std::cos(angle)};
  }
};

/// Turns an outline, which runs downwards on the outside, about the Y axis.
void addLathe(Geometry& shape, const std::vector<Ring>& rings, const Sweep& sweep) {
  for (std::size_t row = 0; row < rings.size(); ++row) {
    const Ring& ring = rings[row];
    for (int side = 0; side <= sweep.sides; ++side) {
      const Point outward = sweep.outward(side);
      const auto here = static_cast<std::uint32_t>(shape.positions.size());
      addVertex(shape, outward * ring.position.x + Point(0, ring.position.y, 0),
                outward * ring.normal.x + Point(0, ring.normal.y, 0),
                {static_cast<double>(side) / sweep.sides, ring.v});
      const std::uint32_t above = here - sweep.sides - 1;
      if (row > 0 && side > 0)
        shape.indices.insert(shape.indices.end(), {above - 1, here - 1, here, above - 1, here, above});
    }
  }
}

int sidesOf(const Properties& properties) {
  return properties["radial_segments"].asInteger(64, 4, kMostSides);
}

void addSphere(Geometry& shape, const Properties& properties) {
  const bool isHalf = properties["is_hemisphere"].asBool();
  const glm::dvec2 radii(properties["radius"].asNumber(0.5),
                         properties["height"].asNumber(1) * (isHalf ? 1 : 0.5));
  const int steps = properties["rings"].asInteger(32, 1, kMostSides) + 1;
  std::vector<Ring> rings;
  for (int step = 0; step <= steps; ++step) {
    const double v = static_cast<double>(step) / steps;
    const glm::dvec2 unit(std::sin(kHalfTurn * v), std::cos(kHalfTurn * v));
    rings.push_back(isHalf && unit.y < 0 ? Ring{{radii.x * unit.x, 0}, {0, -1}, v}
                                         : Ring{radii * unit, unit * glm::dvec2(radii.y, radii.x), v});
  }
  addLathe(shape, rings, {sidesOf(properties)});
}

void addCapsule(Geometry& shape, const Properties& properties) {
  const double radius = properties["radius"].asNumber(0.5);
  const double straight = std::max(properties["height"].asNumber(2) / 2 - radius, 0.0);
  const int steps = properties["rings"].asInteger(8, 0, kMostSides) + 1;
  std::vector<Ring> rings;
  for (const int end : {0, 1}) {
    for (int step = 0; step <= steps; ++step) {
      const double share = static_cast<double>(step) / steps;
      const glm::dvec2 unit(std::sin(kHalfTurn * (end + share) / 2), std::cos(kHalfTurn * (end + share) / 2));
      rings.push_back(
          {radius * unit + glm::dvec2(0, end == 0 ? straight : -straight), unit, (2 * end + share) / 3});
    }
  }
  addLathe(shape, rings, {sidesOf(properties), kHalfTurn});
}

void addCylinder(Geometry& shape, const Properties& properties) {
  const double half = properties["height"].asNumber(2) / 2;
  const glm::dvec2 top(properties["top_radius"].asNumber(0.5), half);
  const glm::dvec2 bottom(properties["bottom_radius"].asNumber(0.5), -half);
  const glm::dvec2 normal(2 * half, bottom.x - top.x);
  const Sweep sweep{sidesOf(properties)};
  addLathe(shape, {{top, normal, 0}, {bottom, normal, 0.5}}, sweep);
  for (const int way : {1, -1}) {
    const glm::dvec2 rim = way > 0 ? top : bottom;
    if (rim.x <= 0 || !properties[way > 0 ? "cap_top" : "cap_bottom"].asBool(true)) continue;
    std::vector<Corner> corners;
    for (int side = 0; side < sweep.sides; ++side) {
      const Point outward = sweep.outward(way > 0 ? side : sweep.sides - side);
      corners.push_back({outward * rim.x + Point(0, rim.y, 0),
                         {0.5 - way * 0.25 + outward.x / 4, 0.75 + way * outward.z / 4}});
    }
    addFace(shape, corners, {0, way, 0});
  }
}

void addTorus(Geometry& shape, const Properties& properties) {
  const double inner = properties["inner_radius"].asNumber(0.5);
  const double outer = properties["outer_radius"].asNumber(1);
  const int steps = properties["ring_segments"].asInteger(32, 3, kMostSides);
  std::vector<Ring> rings;
  for (int step = 0; step <= steps; ++step) {
    const double v = static_cast<double>(step) / steps;
    const glm::dvec2 unit(-std::cos(2 * kHalfTurn * v), std::sin(2 * kHalfTurn * v));
    rings.push_back({glm::dvec2((inner + outer) / 2, 0) + unit * std::abs(outer - inner) / 2.0, unit, v});
  }
  addLathe(shape, rings, {properties["rings"].asInteger(64, 3, kMostSides), kHalfTurn});
}

}  // namespace

std::shared_ptr<Geometry> primitiveGeometry(const Resource& mesh) {
  const Properties& properties = mesh.properties;
  auto shape = std::make_shared<Geometry>();
  if (mesh.type == "BoxMesh") addBox(*shape, properties["size"].asPoint(Point(1)));
  if (mesh.type == "PrismMesh")
    addPrism(*shape, properties["size"].asPoint(Point(1)),
             std::clamp(properties["left_to_right"].asNumber(0.5), -100.0, 100.0));
  if (mesh.type == "PlaneMesh" || mesh.type == "QuadMesh")
    addPlane(*shape, properties, mesh.type == "QuadMesh");
  if (mesh.type == "SphereMesh") addSphere(*shape, properties);
  if (mesh.type == "CapsuleMesh") addCapsule(*shape, properties);
  if (mesh.type == "CylinderMesh") addCylinder(*shape, properties);
  if (mesh.type == "TorusMesh") addTorus(*shape, properties);
  if (shape->indices.empty()) return nullptr;

  if (properties["flip_faces"].asBool()) {
    std::ranges::reverse(shape->indices);
    for (Vec3& normal : shape->normals) normal = -normal;
  }
  return shape;
}

}  // namespace diorama::godot
