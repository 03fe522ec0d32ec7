/// The nodes of one text, stored so that a node which was never spliced takes little room.
#pragma once

#include <cstddef>
#include <cstdint>
#include <diorama/math.hpp>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "document/storage/definition.hpp"

namespace diorama {

/// A node as it was parsed. Ids are depth first, so a node's first child is the next node.
struct PackedNode {
  /// Bits of `flags`.
  static constexpr std::uint8_t kPosition = 1, kRotation = 2, kScale = 4, kHasChildren = 8, kUnpacked = 16,
                                kRest = 32;

  DefId parent = kNoDef;
  /// The previous sibling; for a first child, the last sibling.
  DefId previous = kNoDef;
  DefId next = kNoDef;
  /// An index of PackedNodes::styles; with kUnpacked, the index of the UnpackedNode that replaces this one.
  std::uint32_t style = 0;
  /// An index of PackedNodes::transforms.
  std::uint32_t transformAt = 0;
  /// The range of the source text that holds the node's entry and those of its descendants.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint8_t leadLength = 0;
  std::uint8_t keyLength = 0;
  std::uint8_t tailLength = 0;
  std::uint8_t flags = 0;
};

struct PackedNodes {
  std::vector<PackedNode> nodes;
  /// For each node, the components that its flags name: position, rotation (w first), scale and the rest of a
  /// far position.
  std::vector<float> transforms;
  /// The shared fields. Each points to a Style.
  std::vector<std::shared_ptr<const Fields>> styles;
};

/// A node stays packed until it is first replaced. The few that do not fit a PackedNode are unpacked from the
/// start; see NodePacker. The `const` calls change nothing, so any number of threads may make them.
class NodeTable {
 public:
  NodeTable() = default;
  /// `source` must outlive the table.
  NodeTable(std::string_view source, PackedNodes packed);

  DefId size() const { return size_; }
  /// The number of nodes that were parsed from the text, as opposed to added later.
  DefId parsedSize() const { return parsedSize_; }

  Definition operator[](DefId id) const {
    if (const UnpackedNode* const node = unpacked(id)) return {*node, node->fields};
    const PackedNode& node = packed_.nodes[id];
    const bool hasChildren = (node.flags & PackedNode::kHasChildren) != 0;
    return {{.key = {source_ + node.begin + node.leadLength + 1, node.keyLength},
             .parent = node.parent,
             .firstChild = hasChildren ? id + 1 : kNoDef,
             .lastChild = hasChildren ? (&node + 1)->previous : kNoDef,
             .previous = id == node.parent + 1 ? kNoDef : node.previous,
             .next = node.next},
            packed_.styles[node.style]};
  }

  const std::shared_ptr<const Fields>& fields(DefId id) const {
    const UnpackedNode* const node = unpacked(id);
    return node != nullptr ? node->fields : packed_.styles[packed_.nodes[id].style];
  }

  /// Packed nodes share their fields exactly when this is the same. It is `styleCount()` for any other node.
  std::uint32_t styleIndex(DefId id) const {
    return unpacked(id) != nullptr ? styleCount() : packed_.nodes[id].style;
  }
  std::uint32_t styleCount() const { return static_cast<std::uint32_t>(packed_.styles.size()); }

  ExactTransform transform(DefId id) const {
    if (const UnpackedNode* const node = unpacked(id)) return node->transform;
    const PackedNode& node = packed_.nodes[id];
    const float* at = packed_.transforms.data() + node.transformAt;
    ExactTransform transform;
    if ((node.flags & PackedNode::kPosition) != 0) {
      transform.position = {at[0], at[1], at[2]};
      at += 3;
    }
    if ((node.flags & PackedNode::kRotation) != 0) {
      transform.rotation = {at[0], at[1], at[2], at[3]};
      at += 4;
    }
    if ((node.flags & PackedNode::kScale) != 0) {
      transform.scale = {at[0], at[1], at[2]};
      at += 3;
    }
    if ((node.flags & PackedNode::kRest) != 0) {
      for (std::int16_t& rest : transform.rest) rest = static_cast<std::int16_t>(*at++);
    }
    return transform;
  }

  /// The node's unpacked form; null while it is packed.
  const UnpackedNode* unpacked(DefId id) const {
    if (id >= parsedSize_) [[unlikely]]
      return added_[id - parsedSize_].get();
    const PackedNode& node = packed_.nodes[id];
    if ((node.flags & PackedNode::kUnpacked) != 0) [[unlikely]]
      return replaced_[node.style].get();
    return nullptr;
  }

  /// The node's own text. For a packed node with children, each call makes a new copy that the result owns.
  Entry entry(DefId id) const;
  /// Whether `entry` would copy the node's text.
  bool copiesEntry(DefId id) const;
  /// Whether parsing the node's text gives warnings. A packed node never does.
  bool warns(DefId id) const { return unpacked(id) != nullptr && unpacked(id)->entry.warns; }
  /// A packed node's own text, before its children and after them. With no children, the second is empty.
  std::pair<std::string_view, std::string_view> textAroundChildren(DefId id) const;
  /// Where the key stands in the source, for a node that has not been spliced.
  std::size_t keyOffset(DefId id) const;

  UnpackedNode copy(DefId id) const;
  void replace(DefId id, UnpackedNode node);
  DefId add(UnpackedNode node);
  /// Drops added nodes, so that `size` ids are left.
  void truncate(DefId size);

 private:
  Cut childrenOf(DefId id) const;

  const char* source_ = nullptr;
  DefId size_ = 0;
  DefId parsedSize_ = 0;
  PackedNodes packed_;
  std::vector<std::unique_ptr<UnpackedNode>> replaced_;
  std::vector<std::unique_ptr<UnpackedNode>> added_;
};

}  // namespace diorama
