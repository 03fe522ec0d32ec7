/// What one node draws.
#pragma once

#include <diorama/mesh.hpp>
#include <map>
#include <memory>
#include <vector>

#include "assets/animation/skinning.hpp"
#include "assets/model.hpp"
#include "document/format/field_table.hpp"

namespace diorama {

/// An image that takes the place of one of a material's textures.
struct TextureImage {
  TextureSlot slot = TextureSlot::Color;
  std::shared_ptr<const Image> image;
};

/// The paint that few looks have.
struct RarePaint {
  struct Keys {
    MaterialFields values;
    std::vector<TextureImage> maps;
  };

  /// The images that go with Look::paint.
  std::vector<TextureImage> maps;
  /// What `materials` gives single primitives in place of those two, by the primitive's number.
  std::map<std::size_t, Keys> ofPrimitive;
};

using AnimatedFactors = std::map<FactorId, Vec4>;

/// What joints and clips have done to a model's part.
struct LookPose {
  /// Null unless the look's mesh is in its bind pose, and has yet to follow its joints.
  std::shared_ptr<const SkinPose> skin;
  std::shared_ptr<const AnimatedFactors> factors;

  bool operator==(const LookPose&) const = default;
};

/// Each primitive of the mesh, with `paint` applied to its material, transformed by the node's world matrix
/// times `size`. A look that has several owners never changes.
struct Look {
  /// Its vertices have not followed `skin()`; those of `posedMesh()` have.
  std::shared_ptr<const Mesh> mesh;
  /// The dimensions of a built-in shape; all ones for a model's mesh.
  Vec3 size{1};
  MaterialFields paint;
  std::shared_ptr<const RarePaint> rare;
  std::shared_ptr<const LookPose> pose;

  const SkinPose* skin() const { return pose ? pose->skin.get() : nullptr; }
  const std::shared_ptr<const Mesh>& posedMesh() const { return skin() != nullptr ? skin()->mesh() : mesh; }
  /// The bounds in the node's local space. Those of a skinned mesh may be larger than necessary.
  Bounds bounds() const {
    if (skin() != nullptr) return skin()->bounds();
    return mesh->bounds.empty() ? Bounds{} : Bounds{mesh->bounds.min * size, mesh->bounds.max * size};
  }
  /// The values that are laid over a primitive's own material.
  const MaterialFields& paintOf(std::size_t primitive) const;
  /// Whether those values replace one of `materialFactors()`, in whole or in part.
  bool paintsOver(std::size_t primitive, std::size_t factor) const;
  /// The material that a primitive of the mesh is drawn with.
  Material material(std::size_t primitive) const;
};

}  // namespace diorama
