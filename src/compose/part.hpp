/// One composed node: its fields after overrides, and what it draws.
#pragma once

#include <cstdint>
#include <diorama/mesh.hpp>
#include <memory>
#include <vector>

#include "compose/look.hpp"
#include "document/format/field_table.hpp"
#include "document/format/fields.hpp"

namespace diorama {

/// The switches that nodes inherit from their ancestors. Zero means that a node is drawn in the ordinary way.
struct Flags {
  static constexpr std::uint16_t kHidden = 1, kInactive = 2, kNoCast = 4, kNoReceive = 8, kNoBatch = 16,
                                 kRemoved = 64;
  /// On a part at or below one that has an Instance::Anchor: its flags are those in force, whatever its
  /// slot's.
  static constexpr std::uint16_t kDetached = 128;
  /// Any one of these keeps a node from being drawn or picked.
  static constexpr std::uint16_t kUnseen = kHidden | kInactive | kRemoved;
  /// For these flags the nearest ancestor that sets one decides. The same bits, shifted left by 8, record
  /// that it was set.
  static constexpr std::uint16_t kNearest = kNoCast | kNoReceive | kNoBatch;

  /// The flags that one node contributes, from its switches in the form of Fields::set and Fields::on.
  static constexpr std::uint16_t own(unsigned set, unsigned on) {
    return static_cast<std::uint16_t>((~on & (kHidden | kInactive | kNearest)) | (on & kRemoved) |
                                      ((set & kNearest) << 8U));
  }
  /// The effective flags of a node with the flags `inner` below an ancestor with the flags `outer`.
  static constexpr std::uint16_t combine(std::uint16_t outer, std::uint16_t inner) {
    if ((inner & kDetached) != 0) return inner;
    return static_cast<std::uint16_t>((outer & ~((inner >> 8U) & kNearest)) | inner);
  }
};

struct NodeState {
  /// Never null. Its transform and switches may be stale: the live ones are stored separately.
  std::shared_ptr<const Fields> fields;
  /// Null when the node draws nothing.
  std::shared_ptr<const Look> look;
  /// The switches, including run-time writes, in the form of Fields::set and Fields::on.
  std::uint16_t set = 0;
  std::uint16_t on = 0;
  /// The inherited Flags. For a part they cover the nodes below its instance down to the part; for a scene's
  /// own node, all nodes from the top level down.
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
  /// Transforms from the part's space to its instance's. The world matrix is the instance's matrix times
  /// this.
  Affine matrix;
  Transform local;
  NodeState state;
};

}  // namespace diorama
