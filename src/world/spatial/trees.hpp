/// The trees of things that never change. Each is built at first use, which may come from any thread.
#pragma once

#include "compose/template.hpp"
#include "world/spatial/bvh.hpp"

namespace diorama {

/// Its items are the triangles of a Geometry.
class TriangleTree : public Bvh {
 public:
  explicit TriangleTree(Bvh tree) : Bvh(std::move(tree)) {}
  static const TriangleTree& of(const Geometry& geometry);
};

/// Its items are PartIndex values of a Template, and its boxes are in the instance's space.
class PartTree {
 public:
  explicit PartTree(const Template& source);
  static const PartTree& of(const Template& source);

  Bvh looks;
  /// The points where the parts that have a marker stand.
  Bvh markers;
};

/// In the instance's space; empty for a part that draws nothing.
inline Bounds lookBounds(const Part& part) {
  return part.state.look ? part.matrix * part.state.look->bounds() : Bounds{};
}

inline std::array<Vec3, 3> triangleOf(const Geometry& geometry, std::size_t triangle) {
  const std::uint32_t* corners = &geometry.unposed().indices[triangle * 3];
  return {geometry.positions[corners[0]], geometry.positions[corners[1]], geometry.positions[corners[2]]};
}

/// From the space of a look's mesh to that which `matrix` leads to.
inline Affine sized(const Affine& matrix, const Look& look) {
  const Vec4 size(look.size, 1);
  return {{matrix.rows[0] * size, matrix.rows[1] * size, matrix.rows[2] * size}};
}

}  // namespace diorama
