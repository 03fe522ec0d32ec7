#include "project/review/outlines.hpp"

#include <array>
#include <cmath>
#include <diorama/mesh.hpp>
#include <glm/geometric.hpp>
#include <map>
#include <memory>
#include <utility>

namespace diorama {
namespace {

using OutlineEdges = std::vector<std::pair<Vec3, Vec3>>;

constexpr std::size_t kMostOutlinedIndices = 30'000;
constexpr std::size_t kMostDetailedOutlineLines = 100'000;
/// Faces that meet at less than about three degrees count as one.
constexpr float kFlatEdgeCosine = 0.9985F;

OutlineEdges boxEdgesOf(const Bounds& box) {
  OutlineEdges edges;
  const auto corner = [&](unsigned bits) {
    return glm::mix(box.min, box.max, Vec3(bits & 1U, (bits >> 1U) & 1U, bits >> 2U));
  };
  for (unsigned from = 0; from < 8 && !box.empty(); ++from) {
    for (const unsigned axis : {1U, 2U, 4U}) {
      if ((from & axis) == 0) edges.emplace_back(corner(from), corner(from | axis));
    }
  }
  return edges;
}

/// The edges at which the surface bends or ends.
void addCreases(const Geometry& geometry, OutlineEdges& edges) {
  using Point = std::array<float, 3>;
  struct Faces {
    Vec3 normal;
    bool flat = false;
  };
  // By position, since vertices are repeated wherever their normals differ.
  std::map<std::pair<Point, Point>, Faces> faces;
  const std::vector<std::uint32_t>& indices = geometry.unposed().indices;
  for (std::size_t first = 0; first + 2 < indices.size(); first += 3) {
    const auto at = [&](std::size_t corner) { return geometry.positions[indices[first + (corner % 3)]]; };
    const Vec3 normal = glm::normalize(glm::cross(at(1) - at(0), at(2) - at(0)));
    if (!std::isfinite(normal.x + normal.y + normal.z)) continue;
    for (std::size_t corner = 0; corner < 3; ++corner) {
      const Point a{at(corner).x, at(corner).y, at(corner).z};
      const Point b{at(corner + 1).x, at(corner + 1).y, at(corner + 1).z};
      const auto [edge, isNew] = faces.try_emplace(a < b ? std::pair(a, b) : std::pair(b, a), Faces{normal});
      if (!isNew) edge->second.flat = glm::dot(edge->second.normal, normal) > kFlatEdgeCosine;
    }
  }
  for (const auto& [ends, around] : faces) {
    const auto& [a, b] = ends;
    if (!around.flat) edges.emplace_back(Vec3(a[0], a[1], a[2]), Vec3(b[0], b[1], b[2]));
  }
}

OutlineEdges outlineEdgesOf(const Mesh& mesh) {
  std::size_t indices = 0;
  for (const Primitive& primitive : mesh.primitives) indices += primitive.geometry->unposed().indices.size();
  OutlineEdges edges;
  if (indices <= kMostOutlinedIndices && mesh.instances.empty()) {
    for (const Primitive& primitive : mesh.primitives) {
      if (primitive.geometry->unposed().topology == Topology::Triangles)
        addCreases(*primitive.geometry, edges);
    }
  }
  return edges.empty() ? boxEdgesOf(mesh.bounds) : edges;
}

}  // namespace

void addOutlines(const World& world, std::span<const NodeId> nodes, Vec3 color,
                 std::vector<MarkerLine>& lines) {
  std::map<std::shared_ptr<const Mesh>, OutlineEdges> known;
  for (const NodeId node : nodes) {
    const DVec3 origin = originNear(world.exactWorldPosition(node));
    const Affine matrix = world.worldMatrixFrom(origin, node);
    const std::optional<NodeMesh> drawn = world.mesh(node);
    if (!drawn) {
      if (world.hasChildren(node)) continue;
      for (const Vec3 arm : {Vec3(0.25F, 0, 0), Vec3(0, 0.25F, 0), Vec3(0, 0, 0.25F)})
        lines.push_back({matrix.position() - arm, matrix.position() + arm, color, origin});
      continue;
    }
    const auto add = [&](const OutlineEdges& edges) {
      for (const auto& [from, to] : edges)
        lines.push_back({matrix.point(from * drawn->scale), matrix.point(to * drawn->scale), color, origin});
    };
    if (lines.size() > kMostDetailedOutlineLines) {
      add(boxEdgesOf(drawn->mesh->bounds));
      continue;
    }
    const auto [edges, isNew] = known.try_emplace(drawn->mesh);
    if (isNew) edges->second = outlineEdgesOf(*drawn->mesh);
    add(edges->second);
  }
}

}  // namespace diorama
