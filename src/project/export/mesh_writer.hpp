#pragma once

#include <map>
#include <optional>
#include <span>
#include <tuple>

#include "compose/part.hpp"
#include "project/export/glb_builder.hpp"
#include "project/export/material_writer.hpp"

namespace diorama {

/// Writes each mesh once. Meshes that differ only in their materials share their vertex data.
class MeshWriter {
 public:
  explicit MeshWriter(GlbBuilder& glb) : glb_(glb), materials_(glb) {}

  /// Writes the look's mesh, without its `size` and instances, and returns its index; nothing if it has no
  /// geometry. With `rig`, it writes that mesh with its joints and morph targets instead of the current pose.
  /// `model` is the one whose clips may change the look's materials, or null.
  std::optional<std::size_t> write(const Look& look, const Mesh* rig, const Model* model);
  /// The index in the file of a primitive's material, which is written if it is new.
  std::size_t material(const Look& look, std::size_t primitive, const Model* model);

  /// The value of a node's EXT_mesh_gpu_instancing.
  Value instancing(std::span<const Affine> instances);

 private:
  /// A primitive without its material. It has at least `uvSets` UV sets, and exactly `targets` morph targets.
  const Value& primitive(const Geometry& geometry, bool rigged, std::size_t uvSets, std::size_t targets);
  Value attributes(const Geometry& geometry, bool rigged, std::size_t uvSets);
  Value morphTarget(const Geometry& geometry, std::size_t index);

  GlbBuilder& glb_;
  MaterialWriter materials_;
  std::map<std::pair<const Look*, bool>, std::optional<std::size_t>> looks_;
  std::map<std::tuple<const Geometry*, bool, std::size_t, std::size_t>, Value> primitives_;
};

}  // namespace diorama
