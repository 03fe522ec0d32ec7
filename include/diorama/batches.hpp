/// @file
/// What to draw, for a host program that has a renderer of its own. It needs no GL.
#pragma once

#include <diorama/ids.hpp>
#include <diorama/mesh.hpp>
#include <diorama/view.hpp>
#include <memory>
#include <vector>

namespace diorama {

class World;

/// One appearance of one primitive, with the values of its material that split no batch.
struct BatchInstance {
  NodeId node;
  /// From the geometry's space to the world's; a primitive's dimensions are in it.
  Affine matrix;
  /// Linear.
  Vec4 color{1};
  Vec3 emissive{0};
  float roughness = 0;
  float metalness = 0;
  bool castsShadows = true;
  bool receivesShadows = true;
};

/// What one instanced draw call can show.
struct Batch {
  std::shared_ptr<const Geometry> geometry;
  /// The first instance's. The others differ from it only in what BatchInstance has.
  Material material;
  /// Front faces wind clockwise.
  bool mirrored = false;
  std::vector<BatchInstance> instances;
};

/// The visible meshes, grouped by value; what has `autoBatch: false` is alone in its batch. It visits
/// every mesh, so keep the result and use World::changes to learn which nodes to ask for again: with a
/// `root` it lists only that node and what is below it.
std::vector<Batch> collectBatches(const World& world, NodeId root = {});
/// The same, for what may be in a view. `aspect` is width over height.
std::vector<Batch> collectBatches(const World& world, const View& view, float aspect);

}  // namespace diorama
