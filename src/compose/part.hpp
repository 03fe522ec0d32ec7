/// What is known of one composed node: its fields after overrides, and what it draws.
#pragma once

#include <cstdint>
#include <diorama/mesh.hpp>
#include <memory>
#include <vector>

#include "document/format/field_table.hpp"
#include "document/format/fields.hpp"

namespace diorama {

/// The switches that pass down the hierarchy. Zero is a node that is drawn in the ordinary way.
struct Flags {
  static constexpr std::uint16_t kHidden = 1, kInactive = 2, kNoCast = 4, kNoReceive = 8, kNoBatch = 16,
                                 kRemoved = 64;
  /// Any one of these keeps a node from being drawn or picked.
  static constexpr std::uint16_t kUnseen = kHidden | kInactive | kRemoved;
  /// The nearest node that sets one of these decides; the same bits, moved up by 8, say that one has.
  static constexpr std::uint16_t kNearest = kNoCast | kNoReceive | kNoBatch;

  /// The flags that a node alone contributes, from its switches as Fields::set and Fields::on have them.
  static constexpr std::uint16_t own(unsigned set, unsigned on) {
    return static_cast<std::uint16_t>((~on & (kHidden | kInactive | kNearest)) | (on & kRemoved) |
                                      ((set & kNearest) << 8U));
  }
  /// The flags of a node with the flags `inner`, seen from above an ancestor with the flags `outer`.
  static constexpr std::uint16_t combine(std::uint16_t outer, std::uint16_t inner) {
    return static_cast<std::uint16_t>((outer & ~((inner >> 8U) & kNearest)) | inner);
  }
};

/// An image that takes the place of one of a material's textures.
struct TextureImage {
  TextureSlot slot = TextureSlot::Color;
  std::shared_ptr<const Image> image;

  bool operator==(const TextureImage&) const = default;
};

/// What a node draws: each primitive of the mesh, with `paint` laid over its material, under the
/// node's world matrix times `size`. It never changes: a restyled node gets another.
struct Look {
  std::shared_ptr<const Mesh> mesh;
  /// A primitive's dimensions; ones for a model's mesh.
  Vec3 size{1};
  MaterialFields paint;
  std::vector<TextureImage> maps;

  /// In the node's space.
  Bounds bounds() const {
    return mesh->bounds.empty() ? Bounds{} : Bounds{mesh->bounds.min * size, mesh->bounds.max * size};
  }
  /// The material that a primitive of the mesh is drawn with.
  Material material(std::size_t primitive) const;
};

struct NodeState {
  /// Never null. Its transform and switches are not kept current: the live ones are stored beside it.
  std::shared_ptr<const Fields> fields;
  /// Null when the node draws nothing.
  std::shared_ptr<const Look> look;
  /// As Fields::set and Fields::on, for the switches alone, with run-time writes.
  std::uint16_t set = 0;
  std::uint16_t on = 0;
  /// For a part, the Flags from its instance down to it, the instance's own left out. For a scene's own
  /// node, those from the top.
  std::uint16_t flags = 0;
  /// The bits of Fields::set, among the transform and the switches, that were written at run time.
  std::uint16_t written = 0;

  /// The Flags that this node alone contributes.
  std::uint16_t ownFlags() const { return Flags::own(set, on); }
};

static_assert(Flags::kHidden == Fields::kVisible && Flags::kInactive == Fields::kActive &&
              Flags::kNoCast == Fields::kCastShadows && Flags::kNoReceive == Fields::kReceiveShadows &&
              Flags::kNoBatch == Fields::kAutoBatch && Flags::kRemoved == Fields::kRemoved);

/// A node of a prefab or a model.
struct Part {
  /// From the part's space to its instance's: the world matrix is the instance's times this.
  Affine matrix;
  Transform local;
  NodeState state;
};

}  // namespace diorama
