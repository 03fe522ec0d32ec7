/// Goes down a Bvh with the widest vector instructions that the processor has.
#pragma once

#include <cstdint>
#include <vector>

#include "world/spatial/bvh.hpp"
#include "world/spatial/frustum.hpp"

namespace diorama {

/// A ray prepared for box tests. It widens each box by a few rounding errors, so that it misses none that it
/// touches. Distances are in units of the length of the ray's direction.
struct BoxProbe {
  explicit BoxProbe(const Ray& ray);

  /// Whether it touches the box no further away than `limit`.
  bool reaches(const Bounds& box, float limit) const {
    float enter = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const bool forward = enterScale[axis] > 0;
      const float near = ((forward ? box.min : box.max)[axis] - enterOrigin[axis]) * enterScale[axis];
      const float far = ((forward ? box.max : box.min)[axis] - leaveOrigin[axis]) * leaveScale[axis];
      enter = near > enter ? near : enter;
      limit = far < limit ? far : limit;
    }
    return enter <= limit;
  }

  Vec3 enterOrigin;
  Vec3 enterScale;
  Vec3 leaveOrigin;
  Vec3 leaveScale;
};

/// A non-owning reference to a function of an item. Unlike a std::function it never allocates.
struct ItemVisitor {
  const void* function;
  void (*call)(const void* function, std::uint32_t item);
};

void traceItems(const Bvh& tree, const BoxProbe& probe, const float& limit, ItemVisitor visitor);

/// Calls `visit(item)` for each item that the probe reaches within `limit`, mostly the nearest first.
/// `visit` may lower the limit.
template <class Visit>
void trace(const Bvh& tree, const BoxProbe& probe, const float& limit, const Visit& visit) {
  const auto call = [](const void* function, std::uint32_t item) {
    (*static_cast<const Visit*>(function))(item);
  };
  traceItems(tree, probe, limit, {&visit, call});
}

struct CoveredItems {
  std::vector<std::uint32_t> inside;
  std::vector<std::uint32_t> partly;
};

/// Classifies the items exactly as Frustum::covers would. `rootLanes` is a mask of the root's lanes to
/// search.
CoveredItems coveredItems(const Bvh& tree, const Frustum& frustum, unsigned rootLanes = ~0U);

}  // namespace diorama
