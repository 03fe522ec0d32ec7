/// @file
/// What to draw, for a host program that has a renderer of its own. It is part of `diorama::world`, and
/// needs no GL.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <diorama/ids.hpp>
#include <diorama/mesh.hpp>
#include <diorama/view.hpp>
#include <functional>
#include <memory>
#include <vector>

namespace diorama {

class World;

/// One instance of a primitive, with the material values that may differ within a batch.
struct BatchInstance {
  NodeId node;
  /// Transforms from the geometry's space to world space. It includes a built-in shape's dimensions.
  Affine matrix;
  /// The colour, in linear RGBA.
  Vec4 color{1};
  Vec3 emissive{0};
  float roughness = 0;
  float metalness = 0;
  bool castsShadows = true;
  bool receivesShadows = true;
};

/// Names a batch by what it draws, so that a renderer can keep its GPU objects from frame to frame. No two
/// batches of one list have the same key. A batch keeps its key while its instances move, change colour,
/// come and go, and whichever root or view is asked for. Keys may change between versions of Diorama.
struct BatchKey {
  /// Geometry::hash of the unposed geometry: the key for vertex and index buffers.
  ContentHash geometry{};
  /// A digest of the textures, the pipeline state and Batch::mirrored: the key for a pipeline.
  ContentHash shading{};
  /// The node that has this batch to itself, because it is posed or has `autoBatch: false`. Otherwise null.
  NodeId node{};
  /// Tells the batches of that node apart, when its mesh has several primitives or instances. Otherwise 0.
  std::uint32_t item = 0;

  /// An order for containers.
  auto operator<=>(const BatchKey&) const = default;
};

/// What one instanced draw call can show.
struct Batch {
  /// The geometry that all instances share. Posed geometry (see Geometry::rest) is replaced whenever the pose
  /// changes, under the same key.
  std::shared_ptr<const Geometry> geometry;
  /// The first instance's material. The others differ from it only in the values that BatchInstance has.
  Material material;
  /// Whether the instances are mirrored, so that front faces wind clockwise.
  bool mirrored = false;
  std::vector<BatchInstance> instances;
  /// Identifies the batch from frame to frame.
  BatchKey key{};
};

/// The visible meshes, grouped by equal geometry and shading. A node that is posed or has `autoBatch: false`
/// is alone in its batch. The call visits every mesh, so keep the result, and use World::changes to learn
/// which nodes to collect again: with a `root` it lists only that node and its descendants.
std::vector<Batch> collectBatches(const World& world, NodeId root = {});
/// The batches of the meshes that may be visible in a view. `aspect` is width over height.
std::vector<Batch> collectBatches(const World& world, const View& view, float aspect);

}  // namespace diorama

/// Lets a BatchKey be the key of an unordered container.
template <>
struct std::hash<diorama::BatchKey> {
  std::size_t operator()(const diorama::BatchKey& key) const noexcept {
    return key.geometry[0] ^ key.shading[0] ^ (std::hash<diorama::NodeId>{}(key.node) * 31 + key.item);
  }
};
