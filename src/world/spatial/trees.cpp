#include "world/spatial/trees.hpp"

#include "world/spatial/marker_kind.hpp"

namespace diorama {
namespace {

Bounds triangleBounds(const Geometry& geometry, std::uint32_t triangle) {
  Bounds box;
  for (const Vec3& corner : triangleOf(geometry, triangle)) box.add(corner);
  return box;
}

Bvh buildTriangleTree(const Geometry& geometry) {
  if (geometry.rest) {
    // Neighbours at rest are neighbours in any pose, and a refit costs a tenth of a build.
    Bvh tree = TriangleTree::of(*geometry.rest);
    tree.refit([&](std::uint32_t triangle) { return triangleBounds(geometry, triangle); });
    return tree;
  }
  std::vector<BoxEntry> entries(geometry.topology == Topology::Triangles ? geometry.indices.size() / 3 : 0);
  for (std::uint32_t i = 0; i < entries.size(); ++i) entries[i] = {triangleBounds(geometry, i), i};
  return Bvh(std::move(entries));
}

}  // namespace

const TriangleTree& TriangleTree::of(const Geometry& geometry) {
  std::call_once(geometry.treeBuilt,
                 [&] { geometry.tree = std::make_shared<TriangleTree>(buildTriangleTree(geometry)); });
  return *geometry.tree;
}

PartTree::PartTree(const Template& source) {
  std::vector<BoxEntry> drawn;
  std::vector<BoxEntry> marked;
  drawn.reserve(source.drawn.size());
  for (PartIndex index = 0; index < source.size(); ++index) {
    const Part& part = source.parts[index];
    const auto item = static_cast<std::uint32_t>(index);
    if (part.state.look) drawn.push_back({lookBounds(part), item});
    if (partMarkerKind(source, index, part.state)) {
      marked.push_back({{part.matrix.position(), part.matrix.position()}, item});
    }
  }
  looks = Bvh(std::move(drawn));
  markers = Bvh(std::move(marked));
}

const PartTree& PartTree::of(const Template& source) {
  std::call_once(source.treeBuilt, [&] { source.tree = std::make_shared<PartTree>(source); });
  return *source.tree;
}

}  // namespace diorama
