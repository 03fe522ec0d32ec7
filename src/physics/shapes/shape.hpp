/// Collision shapes. Each has its scale built in, and is shared by all the colliders that are alike.
#pragma once

#include <diorama/mesh.hpp>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "physics/bullet.hpp"

namespace diorama::physics {

struct PlacedGeometry {
  std::shared_ptr<const Geometry> geometry;
  Affine matrix;
};

/// What a shape is made from.
struct ShapeSpec {
  enum class Kind : std::uint8_t { Box, Sphere, Capsule, Cylinder, Hull, Triangles };

  Kind kind = Kind::Box;
  /// The box around one of the first four, which may be stretched. For Triangles, the scale.
  Vec3 size{1};
  /// Those of a Hull; or the one of Triangles, whose matrix is unused.
  std::vector<PlacedGeometry> meshes{};
};

struct Shape {
  /// What `bullet` refers to, if anything.
  std::shared_ptr<const void> data;
  std::unique_ptr<btCollisionShape> bullet;
  /// The centre of its volume in the spec's space, which is the origin of `bullet`.
  btVector3 centre{0, 0, 0};
  btScalar volume = 1;
  /// A sphere of this radius around the centre lies inside it.
  btScalar innerRadius = 0;
  ShapeSpec spec;
};

/// Makes a shape that is shared with nothing. It must not be Triangles.
Shape makeConvexShape(const ShapeSpec& spec);

class Shapes {
 public:
  /// Specs that differ only by rounding give the same shape.
  std::shared_ptr<const Shape> get(const ShapeSpec& spec);

 private:
  Shape makeTriangles(const ShapeSpec& spec);

  std::unordered_map<std::string, std::weak_ptr<const Shape>> known_;
  std::size_t sweepAt_ = 0;
};

}  // namespace diorama::physics
