#include <algorithm>
#include <bit>
#include <cmath>

#include "world/instruction_set.hpp"
#include "world/spatial/traverse.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "world/spatial/traverse_simd.cpp"  // NOLINT(bugprone-suspicious-include)
#include <hwy/foreach_target.h>
// It must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace diorama::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using NodeLanes = hn::CappedTag<float, BoxNode::kWidth>;
constexpr std::size_t kStackSize = Bvh::kMaxDepth * (BoxNode::kWidth - 1) + 1;

HWY_INLINE unsigned bitsOf(hn::Mask<NodeLanes> mask) {
  std::array<std::uint8_t, 8> bytes;
  hn::StoreMaskBits(NodeLanes(), mask, bytes.data());
  return bytes[0];
}

HWY_INLINE unsigned usedLanes(const BoxNode& node) { return (1U << node.count) - 1; }

/// The lanes that the probe reaches, and how far away it enters each. `firstSides` are those it meets first.
HWY_INLINE unsigned reachedLanes(const BoxNode& node, const BoxProbe& probe,
                                 const std::array<std::size_t, 3>& firstSides, float limit,
                                 float* distances) {
  const NodeLanes d;
  unsigned reached = 0;
  for (std::size_t lane = 0; lane < BoxNode::kWidth; lane += hn::Lanes(d)) {
    auto enter = hn::Zero(d);
    auto leave = hn::Set(d, limit);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const auto near = hn::Load(d, &node.sides[firstSides[axis]][lane]);
      const auto far = hn::Load(d, &node.sides[2 * axis + 3 - firstSides[axis]][lane]);
      enter = hn::Max(enter, hn::Mul(hn::Sub(near, hn::Set(d, probe.enterOrigin[axis])),
                                     hn::Set(d, probe.enterScale[axis])));
      leave = hn::Min(leave, hn::Mul(hn::Sub(far, hn::Set(d, probe.leaveOrigin[axis])),
                                     hn::Set(d, probe.leaveScale[axis])));
    }
    hn::StoreU(enter, d, distances + lane);
    reached |= bitsOf(hn::Le(enter, leave)) << lane;
  }
  return reached & usedLanes(node);
}

void traceKernel(const Bvh& tree, const BoxProbe& shared, const float& limit, ItemVisitor visitor) {
  struct Waiting {
    std::uint32_t child;
    float distance;
  };
  const BoxProbe probe = shared;  // A copy that no visitor can change may stay in registers.
  const std::array<std::size_t, 3> firstSides{
      probe.enterScale.x > 0 ? 0U : 3U, probe.enterScale.y > 0 ? 1U : 4U, probe.enterScale.z > 0 ? 2U : 5U};
  const BoxNode* nodes = tree.nodes().data();
  std::array<Waiting, kStackSize> stack;
  stack[0] = {tree.root(), 0};
  for (std::size_t size = 1; size > 0;) {
    const Waiting next = stack[--size];
    if (next.distance > limit) continue;
    if ((next.child & BoxNode::kItem) != 0) {
      visitor.call(visitor.function, next.child ^ BoxNode::kItem);
      continue;
    }
    const BoxNode& node = nodes[next.child];
    std::array<float, BoxNode::kWidth> distances;
    const std::size_t base = size;
    for (unsigned lanes = reachedLanes(node, probe, firstSides, limit, distances.data()); lanes != 0;
         lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      std::size_t at = size++;
      for (; at > base && stack[at - 1].distance < distances[lane]; --at) stack[at] = stack[at - 1];
      stack[at] = {node.children[lane], distances[lane]};
    }
  }
}

/// The lanes whose corner that lies furthest along (or against) the plane's normal is in front of it.
HWY_INLINE unsigned lanesInFront(const BoxNode& node, const Vec4& plane, bool furthest) {
  const NodeLanes d;
  const float* x = node.sides[(plane.x > 0) == furthest ? 3 : 0].data();
  const float* y = node.sides[(plane.y > 0) == furthest ? 4 : 1].data();
  const float* z = node.sides[(plane.z > 0) == furthest ? 5 : 2].data();
  unsigned inFront = 0;
  for (std::size_t lane = 0; lane < BoxNode::kWidth; lane += hn::Lanes(d)) {
    auto sum = hn::Mul(hn::Load(d, x + lane), hn::Set(d, plane.x));
    sum = hn::Add(sum, hn::Mul(hn::Load(d, y + lane), hn::Set(d, plane.y)));
    sum = hn::Add(sum, hn::Mul(hn::Load(d, z + lane), hn::Set(d, plane.z)));
    inFront |= bitsOf(hn::Ge(hn::Add(sum, hn::Set(d, plane.w)), hn::Zero(d))) << lane;
  }
  return inFront;
}

/// `planes` is a mask of those that the node is not yet known to be in front of.
void coverBelow(const Bvh& tree, std::uint32_t index, unsigned lanes, const Frustum& frustum, unsigned planes,
                CoveredItems& found) {
  const BoxNode& node = tree.nodes()[index];
  lanes &= usedLanes(node);
  unsigned inside = lanes;
  for (unsigned left = planes; left != 0; left &= left - 1) {
    const Vec4& plane = frustum.planes[std::countr_zero(left)];
    lanes &= lanesInFront(node, plane, true);
    const unsigned whole = lanesInFront(node, plane, false);
    inside &= whole;
    if ((lanes & ~whole) == 0) planes &= ~(left & -left);
  }
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const bool isInside = (inside >> lane & 1U) != 0;
    const std::uint32_t child = node.children[lane];
    if ((child & BoxNode::kItem) != 0) {
      (isInside ? found.inside : found.partly).push_back(child ^ BoxNode::kItem);
    } else {
      coverBelow(tree, child, ~0U, frustum, isInside ? 0 : planes, found);
    }
  }
}

void coverKernel(const Bvh& tree, const Frustum& frustum, unsigned rootLanes, CoveredItems& found) {
  coverBelow(tree, tree.root(), rootLanes, frustum, (1U << frustum.count) - 1, found);
}

}  // namespace
}  // namespace diorama::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace diorama {

BoxProbe::BoxProbe(const Ray& ray) {
  constexpr float kSlack = 4e-7F;
  constexpr float kLeastStep = 1e-30F;
  const Vec3 away = glm::abs(ray.origin);
  const float margin = std::max({away.x, away.y, away.z}) * kSlack + 1e-12F;
  for (int axis = 0; axis < 3; ++axis) {
    const float step = std::abs(ray.direction[axis]) > kLeastStep ? ray.direction[axis] : kLeastStep;
    enterOrigin[axis] = ray.origin[axis] + std::copysign(margin, step);
    leaveOrigin[axis] = ray.origin[axis] - std::copysign(margin, step);
    enterScale[axis] = 1 / step * (1 - kSlack);
    leaveScale[axis] = 1 / step * (1 + kSlack);
  }
}

void traceItems(const Bvh& tree, const BoxProbe& probe, const float& limit, ItemVisitor visitor) {
  DIORAMA_KERNEL(traceKernel)(tree, probe, limit, visitor);
}

CoveredItems coveredItems(const Bvh& tree, const Frustum& frustum, unsigned rootLanes) {
  CoveredItems found;
  DIORAMA_KERNEL(coverKernel)(tree, frustum, rootLanes, found);
  return found;
}

}  // namespace diorama
#endif
