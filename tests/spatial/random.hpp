/// Seeded values for the spatial tests.
#pragma once

#include <diorama/view.hpp>
#include <glm/geometric.hpp>
#include <random>

#include "world/spatial/frustum.hpp"

namespace diorama::test {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  float between(float low, float high) {
    return low + (high - low) * static_cast<float>(below(100'000)) / 1e5F;
  }
  Vec3 point(float reach) { return {between(-reach, reach), between(-reach, reach), between(-reach, reach)}; }
  Bounds box(float reach) {
    const Vec3 corner = point(reach);
    return {corner, corner + glm::abs(point(2))};
  }
  Ray rayTo(Vec3 target, float reach) {
    const Vec3 origin = point(reach);
    return {origin, glm::normalize(target - origin)};
  }
  Frustum frustum(float reach) {
    View view{point(reach)};
    view.rotation = lookRotation(point(reach / 4) - view.position);
    view.camera = {between(20, 90), 0.1F, between(reach / 2, reach * 3), below(3) == 0 ? reach : 0};
    return Frustum::of(view, 1.5F);
  }

 private:
  std::mt19937 engine_;
};

}  // namespace diorama::test
