/// A node as one file defines it.
#pragma once

#include <cstdint>
#include <diorama/math.hpp>
#include <memory>
#include <string_view>

#include "document/format/fields.hpp"
#include "document/storage/entry.hpp"

namespace diorama {

/// A node of one document. It survives edits, moves, renames, undo and `assign`, and ids are dense.
using DefId = std::uint32_t;
/// The file itself: the parent of the top-level nodes, whose own fields are `env`, `camera` and so on.
inline constexpr DefId kFileDef = 0;
inline constexpr DefId kNoDef = ~DefId{0};

/// A node's key, and its place in the file's tree.
struct NodeHeader {
  /// Valid for the life of the document.
  std::string_view key;
  DefId parent = kNoDef;
  /// -1 for one of the parent's `children`; else the index of the parent's override that adds it.
  /// A parent that is no instance may still have `overrides`, and the nodes that they add have no effect.
  std::int32_t holder = -1;
  /// One list, in the order of the text, holds a node's children whatever their holder.
  DefId firstChild = kNoDef;
  DefId lastChild = kNoDef;
  DefId previous = kNoDef;
  DefId next = kNoDef;
  /// False once it, or a node above it, is removed.
  bool alive = true;
};

/// A cheap view of a node, made on request. Ask again after a splice.
struct Definition : NodeHeader {
  /// As Document::fields.
  const std::shared_ptr<const Fields>& fields;
};

/// Everything about one node, in the form that splices change and undo records keep.
struct UnpackedNode : NodeHeader {
  /// Always a Style.
  std::shared_ptr<const Fields> fields;
  Transform transform;
  Entry entry;
};

}  // namespace diorama
