/// A node as one file defines it.
#pragma once

#include <cstdint>
#include <diorama/math.hpp>
#include <memory>
#include <string_view>

#include "document/format/fields.hpp"
#include "document/storage/entry.hpp"

namespace diorama {

/// Identifies a node within one document. Ids are dense, and survive edits, moves, renames, undo and
/// `assign`.
using DefId = std::uint32_t;
/// The file itself: the parent of the top-level nodes, whose own fields are `env`, `camera` and so on.
inline constexpr DefId kFileDef = 0;
inline constexpr DefId kNoDef = ~DefId{0};

/// The key and the address of a file's `root`.
inline constexpr std::string_view kRootKey = "__root";
/// The NodeHeader::holder of the `root`. In the document it is a child of kFileDef, beside the top-level
/// nodes.
inline constexpr std::int32_t kRootHolder = -2;

/// A node's key, and its place in the file's tree.
struct NodeHeader {
  /// Valid for the life of the document.
  std::string_view key;
  DefId parent = kNoDef;
  /// The index of the parent's override that adds this node, or -1 for one of the parent's `children`. A
  /// parent that is not an instance may still have `overrides`; the nodes that they add have no effect.
  /// Below kFileDef it is an index of FileFields::choiceOverrides, or kRootHolder.
  std::int32_t holder = -1;
  /// A node's children form one linked list, in the order of the text, whatever their holder.
  DefId firstChild = kNoDef;
  DefId lastChild = kNoDef;
  DefId previous = kNoDef;
  DefId next = kNoDef;
  /// False once the node or one of its ancestors is removed.
  bool alive = true;
};

/// A cheap view of a node, made on request. A splice invalidates it.
struct Definition : NodeHeader {
  /// The same fields as Document::fields returns.
  const std::shared_ptr<const Fields>& fields;
};

/// Everything about one node, in the form that splices change and undo records keep.
struct UnpackedNode : NodeHeader {
  /// Always points to a Style.
  std::shared_ptr<const Fields> fields;
  ExactTransform transform;
  Entry entry;
};

}  // namespace diorama
