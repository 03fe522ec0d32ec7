/// A Bvh whose items can be inserted, removed and moved.
#pragma once

#include <span>

#include "world/spatial/bvh.hpp"

namespace diorama {

/// A full node splits as a B-tree's does, so the depth stays logarithmic for any order of insertion. A move
/// refits the nodes above it; where that has stretched one, the items that moved are inserted anew.
/// Items are small numbers: memory grows with the largest.
class DynamicBvh {
 public:
  DynamicBvh() : DynamicBvh(std::vector<BoxEntry>{}) {}
  explicit DynamicBvh(std::vector<BoxEntry> entries) { build(std::move(entries)); }

  const Bvh& tree() const { return tree_; }
  /// Inserts or moves an item, or removes it if the box is empty. Call `commit` before the tree is read.
  /// Between two commits an item may be put several times, but only with the same box.
  void put(std::uint32_t item, const Bounds& box);
  /// Applies the calls of `put`. It costs O(log n) for each, and less when there are many.
  void commit();

 private:
  BoxNode& nodeAt(std::uint32_t place) { return tree_.nodes_[place / BoxNode::kWidth]; }
  bool holds(std::uint32_t item) const { return item < places_.size() && places_[item] != BoxNode::kNowhere; }

  void build(std::vector<BoxEntry> entries);
  Bounds refitStale(std::uint32_t index);
  void queueStrays(bool lookUp);
  void applyQueued();
  void rebuild();

  void insert(const BoxEntry& entry);
  std::uint32_t chooseNode(const Bounds& box) const;
  /// Adds a child, and splits the node and its ancestors as far up as they are full.
  void addChild(std::uint32_t index, BoxEntry child);
  void erase(std::uint32_t item);
  void refitUpwards(std::uint32_t index);
  /// `child.item` is a child as BoxNode holds it.
  void link(std::uint32_t index, std::uint32_t lane, const BoxEntry& child);
  void fill(std::uint32_t index, std::span<const BoxEntry> children);
  std::uint32_t newNode();

  Bvh tree_;
  /// Each item's position in the tree, encoded like BoxNode::place.
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> freeNodes_;
  /// How many levels the root has gained since the last build.
  int levelsGained_ = 0;
  /// How many items have been inserted or erased since the last build.
  std::size_t wear_ = 0;

  // The items that moved since the last commit.
  std::vector<std::uint32_t> moved_;
  std::vector<BoxEntry> queued_;
  std::vector<std::uint32_t> loose_;
};

}  // namespace diorama
