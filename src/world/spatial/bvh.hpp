/// A bounding volume hierarchy (BVH) with eight children a node, over numbered items: slots, parts or
/// triangles.
#pragma once

#include <array>
#include <cstdint>
#include <diorama/math.hpp>
#include <functional>
#include <vector>

#include "world/spatial/line_allocator.hpp"

namespace diorama {

/// One node of a Bvh. Its children's boxes are stored by coordinate, so that one vector instruction tests
/// them all. The lanes from `count` on hold empty boxes.
struct alignas(64) BoxNode {
  static constexpr std::uint32_t kWidth = 8;
  /// Set in a child that is an item, not a node.
  static constexpr std::uint32_t kItem = 1U << 31U;
  static constexpr std::uint32_t kNowhere = ~0U;

  /// The boxes' minimum X, Y and Z, then their maximum X, Y and Z.
  std::array<std::array<float, kWidth>, 6> sides;
  std::array<std::uint32_t, kWidth> children{};
  std::uint32_t count = 0;

  // The rest is for DynamicBvh.
  /// The node's position in the tree: its parent's index times kWidth, plus its lane in the parent.
  std::uint32_t place = kNowhere;
  /// The sum of the node's width, height and depth at the time that its children were chosen.
  float chosenGirth = 0;
  /// The lanes whose nodes wait for a refit.
  std::uint8_t staleLanes = 0;
  bool stale = false;
  bool loose = false;

  BoxNode() {
    for (std::size_t side = 0; side < 6; ++side) sides[side].fill(side < 3 ? kInfinity : -kInfinity);
  }
  Bounds box(std::uint32_t lane) const {
    return {{sides[0][lane], sides[1][lane], sides[2][lane]},
            {sides[3][lane], sides[4][lane], sides[5][lane]}};
  }
  void setBox(std::uint32_t lane, const Bounds& box) {
    sides[0][lane] = box.min.x;
    sides[1][lane] = box.min.y;
    sides[2][lane] = box.min.z;
    sides[3][lane] = box.max.x;
    sides[4][lane] = box.max.y;
    sides[5][lane] = box.max.z;
  }
  /// The bounds of all the node's children.
  Bounds bounds() const;
};

using BoxNodes = std::vector<BoxNode, LineAllocator<BoxNode>>;

struct BoxEntry {
  Bounds box;
  std::uint32_t item = 0;
};

/// A box as a tree stores it: empty if it has a NaN, and clamped so that its area cannot overflow.
inline Bounds storable(const Bounds& box) {
  constexpr float kLimit = 1e18F;
  if (!(box.min.x <= box.max.x && box.min.y <= box.max.y && box.min.z <= box.max.z)) return {};
  return {glm::clamp(box.min, -kLimit, kLimit), glm::clamp(box.max, -kLimit, kLimit)};
}

inline float halfArea(const Bounds& box) {
  const Vec3 size = box.size();
  return size.x * size.y + (size.x + size.y) * size.z;
}

class Bvh {
 public:
  /// The most nodes that any item has above it.
  static constexpr std::size_t kMaxDepth = 48;

  Bvh() = default;
  /// Builds the tree by the surface area heuristic, in parallel if there are many entries. Empty boxes are
  /// left out.
  explicit Bvh(std::vector<BoxEntry> entries);

  const BoxNodes& nodes() const { return nodes_; }
  std::uint32_t root() const { return root_; }
  std::size_t size() const { return size_; }
  Bounds bounds() const { return nodes_[root_].bounds(); }

  /// Updates every item's box without changing the shape of the tree.
  void refit(const std::function<Bounds(std::uint32_t)>& boxOf) { refitBelow(root_, boxOf); }

  /// Calls `visit(item)` for each item where `enter(box)` holds for its box and for those above it.
  template <class Enter, class Visit>
  void walk(const Enter& enter, const Visit& visit) const {
    walkBelow(root_, enter, visit);
  }

 private:
  friend class DynamicBvh;

  Bounds refitBelow(std::uint32_t index, const std::function<Bounds(std::uint32_t)>& boxOf);

  template <class Enter, class Visit>
  void walkBelow(std::uint32_t index, const Enter& enter, const Visit& visit) const {
    const BoxNode& node = nodes_[index];
    for (std::uint32_t lane = 0; lane < node.count; ++lane) {
      if (!enter(node.box(lane))) continue;
      const std::uint32_t child = node.children[lane];
      if ((child & BoxNode::kItem) != 0) {
        visit(child ^ BoxNode::kItem);
      } else {
        walkBelow(child, enter, visit);
      }
    }
  }

  BoxNodes nodes_ = BoxNodes(1);
  std::uint32_t root_ = 0;
  std::size_t size_ = 0;
};

}  // namespace diorama
