/// Where shadow maps look.
#pragma once

#include <vector>

#include "render/light/lights.hpp"

namespace diorama::render {

inline constexpr std::size_t kMaxCascades = 4;

struct ShadowView {
  /// `clipFromOrigin` takes places relative to this point.
  Vec3 origin{0};
  Mat4 clipFromOrigin{1};
  /// Around all that can cast a shadow into the map.
  Frustum frustum;
  /// For a cascade, half the side of its cube in metres; for a spot, the tangent of half its field.
  float halfSize = 0;

  bool operator==(const ShadowView&) const = default;
};

struct Cascades {
  /// The sun's right, up and backward: it shines along the last one's opposite.
  glm::mat3 axes{1};
  /// Finest first. Each is a cube around its origin, along `axes`.
  std::vector<ShadowView> views;
  /// Whether something may be seen beyond the last.
  bool fades = false;
};

/// Sizes come from a fixed ladder, and places lie on the grid of each map's texels, so a shadow's edge
/// stays the same while the view moves and turns.
Cascades fitCascades(const Lens& lens, Vec3 towardsSun, const Bounds& scene, int mapSize);

ShadowView fitSpot(const LocalLight& spot);

}  // namespace diorama::render
