/// The BVHs of immutable geometry and templates. Each is built on first use, which may be on any thread.
#pragma once

#include "compose/template.hpp"
#include "world/spatial/bvh.hpp"

namespace diorama {

/// A BVH over the triangles of a Geometry.
class TriangleTree : public Bvh {
 public:
  explicit TriangleTree(Bvh tree) : Bvh(std::move(tree)) {}
  static const TriangleTree& of(const Geometry& geometry);
};

/// The BVHs over a Template's parts. Items are PartIndex values, and boxes are in the instance's space.
class PartTree {
 public:
  explicit PartTree(const Template& source);
  static const PartTree& of(const Template& source);

  Bvh looks;
  /// The points where the parts that have a marker stand.
  Bvh markers;
};

/// The bounds of a part's look in the instance's space; empty for a part that draws nothing.
inline Bounds lookBounds(const Part& part) {
  return part.state.look ? part.matrix * part.state.look->bounds() : Bounds{};
}

inline std::array<Vec3, 3> triangleOf(const Geometry& geometry, std::size_t triangle) {
  const std::uint32_t* corners = &geometry.unposed().indices[triangle * 3];
  return {geometry.positions[corners[0]], geometry.positions[corners[1]], geometry.positions[corners[2]]};
}

/// `matrix` combined with the look's size, so that it transforms from the space of the look's mesh.
inline Affine sized(const Affine& matrix, const Look& look) {
  const Vec4 size(look.size, 1);
  return {{matrix.rows[0] * size, matrix.rows[1] * size, matrix.rows[2] * size}};
}

}  // namespace diorama
