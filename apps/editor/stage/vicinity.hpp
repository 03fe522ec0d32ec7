/// A world as measured from an origin near the work, so that the tools' floats are exact far away too.
#pragma once

#include <diorama/world.hpp>
#include <optional>

namespace diorama::editor {

/// Its points, matrices, boxes and rays are all measured from `origin`, which is zero near the world's own.
struct Vicinity {
  static Vicinity around(const World& world, NodeId node) {
    return {world, originNear(world.exactWorldPosition(node))};
  }

  Affine matrix(NodeId node) const { return world.worldMatrixFrom(origin, node); }
  Vec3 position(NodeId node) const { return matrix(node).position(); }
  Transform transform(NodeId node) const { return decompose(matrix(node)); }
  Bounds bounds(NodeId root = {}) const { return world.boundsFrom(origin, root); }
  std::optional<Hit> pick(const Ray& ray, PickOptions options) const;

  DVec3 inWorld(Vec3 point) const { return origin + DVec3(point); }
  /// The point in a node's space; in the world's if the node has a zero scale.
  DVec3 inNode(NodeId node, Vec3 point) const;
  /// The height of the world's plane Y = 0.
  float floor() const { return static_cast<float>(0 - origin.y); }
  /// What a point needs added for its multiples of `step` to be those of the world's grid.
  Vec3 gridOffset(float step) const;
  /// The nearest point of the world's grid; the point itself when the step is 0.
  Vec3 snapped(Vec3 point, float step) const;

  const World& world;
  DVec3 origin{0};
};

}  // namespace diorama::editor
