#include "document/storage/node_table.hpp"

#include <span>

namespace diorama {

NodeTable::NodeTable(std::string_view source, PackedNodes packed)
    : source_(source.data()),
      size_(static_cast<DefId>(packed.nodes.size())),
      parsedSize_(size_),
      packed_(std::move(packed)) {}

/// From the ranges that the children had when they were parsed, whatever has become of them since.
Cut NodeTable::childrenOf(DefId id) const {
  const PackedNode& first = packed_.nodes[id + 1];
  return {first.begin - 1, first.begin, packed_.nodes[first.previous].end, -1};
}

bool NodeTable::copiesEntry(DefId id) const {
  return unpacked(id) == nullptr && (packed_.nodes[id].flags & PackedNode::kHasChildren) != 0;
}

Entry NodeTable::entry(DefId id) const {
  if (const UnpackedNode* const node = unpacked(id)) return node->entry;
  const PackedNode& node = packed_.nodes[id];
  const EntryRange range{node.begin, node.begin + node.leadLength, node.end - node.tailLength, node.end};
  const std::string_view source(source_, node.end);
  if ((node.flags & PackedNode::kHasChildren) == 0) return entryOf(source, range, {});
  const Cut cut = childrenOf(id);
  return entryOf(source, range, std::span(&cut, 1));
}

std::pair<std::string_view, std::string_view> NodeTable::textAroundChildren(DefId id) const {
  const PackedNode& node = packed_.nodes[id];
  const Cut cut = (node.flags & PackedNode::kHasChildren) != 0 ? childrenOf(id) : Cut{0, node.end, node.end};
  return {{source_ + node.begin, cut.begin - node.begin}, {source_ + cut.end, node.end - cut.end}};
}

std::size_t NodeTable::keyOffset(DefId id) const {
  const UnpackedNode* const node = unpacked(id);
  return packed_.nodes[id].begin + (node != nullptr ? node->entry.keyAt : packed_.nodes[id].leadLength);
}

UnpackedNode NodeTable::copy(DefId id) const {
  if (const UnpackedNode* const node = unpacked(id)) return *node;
  const Definition node = (*this)[id];
  return {node, node.fields, transform(id), entry(id)};
}

void NodeTable::replace(DefId id, UnpackedNode node) {
  if (id >= parsedSize_) {
    *added_[id - parsedSize_] = std::move(node);
  } else if (PackedNode& packed = packed_.nodes[id]; (packed.flags & PackedNode::kUnpacked) != 0) {
    *replaced_[packed.style] = std::move(node);
  } else {
    replaced_.push_back(std::make_unique<UnpackedNode>(std::move(node)));
    packed.style = static_cast<std::uint32_t>(replaced_.size() - 1);
    packed.flags |= PackedNode::kUnpacked;
  }
}

DefId NodeTable::add(UnpackedNode node) {
  added_.push_back(std::make_unique<UnpackedNode>(std::move(node)));
  return size_++;
}

void NodeTable::truncate(DefId size) {
  added_.resize(size - parsedSize_);
  size_ = size;
}

}  // namespace diorama
