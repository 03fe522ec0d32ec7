/// Fits the views from which shadow maps are drawn.
#pragma once

#include <vector>

#include "render/light/lights.hpp"

namespace diorama::render {

inline constexpr std::size_t kMaxCascades = 4;

struct ShadowView {
  /// The point that positions are relative to before `clipFromOrigin` is applied.
  Vec3 origin{0};
  Mat4 clipFromOrigin{1};
  /// Contains everything that can cast a shadow into the map.
  Frustum frustum;
  /// For a cascade, half the side of its cube in metres; for a spot light, the tangent of half its field of
  /// view.
  float halfSize = 0;

  bool operator==(const ShadowView&) const = default;
};

struct Cascades {
  /// The sun's right, up and backward directions. It shines opposite to the last.
  glm::mat3 axes{1};
  /// The cascades, finest first. Each is a cube around its origin, aligned with `axes`.
  std::vector<ShadowView> views;
  /// Whether anything may be visible beyond the last cascade.
  bool fades = false;
};

/// Fits the sun's cascades to a view. Sizes come from a fixed series and positions snap to each map's texels,
/// so shadow edges do not shimmer while the view moves and turns.
Cascades fitCascades(const Lens& lens, Vec3 towardsSun, const Bounds& scene, int mapSize);

ShadowView fitSpot(const LocalLight& spot);
/// One of the six views around a point light, which look along +X, -X, +Y, -Y, +Z and -Z.
ShadowView fitPointFace(LocalLight point, int face);

}  // namespace diorama::render
