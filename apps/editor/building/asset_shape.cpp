#include "building/asset_shape.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <glm/gtc/quaternion.hpp>
#include <map>
#include <utility>

#include "view/surfaces.hpp"

namespace diorama::editor {
namespace {

using ShapeEdge = std::array<Vec3, 2>;

constexpr std::size_t kMostPreviewEdges = 300;
/// A larger asset is previewed as its box.
constexpr std::size_t kMostPreviewTriangles = 20'000;
/// The cosine of the least angle between two faces that makes a crease.
constexpr float kCreaseCosine = 0.9F;

std::vector<ShapeEdge> edgesOfBox(const Bounds& box) {
  const auto corner = [&](unsigned bits) {
    return glm::mix(box.min, box.max, glm::bvec3((bits & 1U) != 0, (bits & 2U) != 0, (bits & 4U) != 0));
  };
  std::vector<ShapeEdge> edges;
  for (unsigned bits = 0; bits < 8; ++bits) {
    for (const unsigned axis : {1U, 2U, 4U}) {
      if ((bits & axis) == 0) edges.push_back({corner(bits), corner(bits | axis)});
    }
  }
  return edges;
}

/// The edges at which a surface bends or ends; none if there are too many triangles to look at.
std::vector<ShapeEdge> creasesOf(const World& world, NodeId root) {
  // Each edge by its two ends, with the normal of a face beside it. A second face in that plane removes it.
  std::map<std::array<float, 6>, Vec3> open;
  std::size_t triangles = 0;
  const auto addFaces = [&](const Geometry& geometry, const Affine& matrix) {
    const auto& indices = geometry.unposed().indices;
    triangles += indices.size() / 3;
    if (geometry.unposed().topology != Topology::Triangles || triangles > kMostPreviewTriangles) return;
    for (std::size_t first = 0; first + 2 < indices.size(); first += 3) {
      const auto at = [&](std::size_t i) { return matrix.point(geometry.positions[indices[first + i % 3]]); };
      const Vec3 across = glm::cross(at(1) - at(0), at(2) - at(0));
      if (!(glm::length(across) > 0)) continue;
      const Vec3 normal = glm::normalize(across);
      for (std::size_t side = 0; side < 3; ++side) {
        const Vec3 a = at(side);
        const Vec3 b = at(side + 1);
        const auto [edge, isNew] = open.emplace(
            std::min(std::array{a.x, a.y, a.z, b.x, b.y, b.z}, std::array{b.x, b.y, b.z, a.x, a.y, a.z}),
            normal);
        if (!isNew && glm::dot(edge->second, normal) > kCreaseCosine) open.erase(edge);
      }
    }
  };
  world.forEach(
      [&](NodeId node) {
        if (triangles <= kMostPreviewTriangles) forEachGeometry({world}, node, addFaces);
      },
      root);
  std::vector<ShapeEdge> edges;
  if (triangles > kMostPreviewTriangles) return edges;
  edges.reserve(open.size());
  for (const auto& [ends, normal] : open)
    edges.push_back({Vec3(ends[0], ends[1], ends[2]), Vec3(ends[3], ends[4], ends[5])});
  std::ranges::sort(edges, {}, [](const ShapeEdge& edge) { return -glm::distance(edge[0], edge[1]); });
  edges.resize(std::min(edges.size(), kMostPreviewEdges));
  return edges;
}

}  // namespace

Vec3 AssetShape::originOver(Vec3 point, Quat turn, float scale) const {
  return point - turn * kWorldUp * bounds.min.y * scale;
}

Result<AssetShape> measureAsset(Stage& stage, const Value& definition, bool withEdges) {
  World& world = stage.world();
  stage.workspace().begin({});
  Result<AssetShape> shape = stage.scene().edit(Edit::add("", definition)).map([&](const Edited& added) {
    const NodeId node = added.node();
    AssetShape measured{world.transform(node), {}, {}};
    const Transform atOrigin{Vec3(0), measured.rest.rotation, measured.rest.scale};
    if (world.worldMatrix(node) != toAffine(atOrigin)) world.setWorldTransform(node, atOrigin);
    stage.game().settle();
    measured.bounds = boundsOrOrigin({world}, node);
    if (withEdges) measured.edges = creasesOf(world, node);
    if (withEdges && measured.edges.empty()) measured.edges = edgesOfBox(measured.bounds);
    return measured;
  });
  stage.workspace().cancel();
  return shape;
}

}  // namespace diorama::editor
