/// The lights that reach a view.
#pragma once

#include <cstdint>
#include <vector>

#include "render/lens.hpp"
#include "render/scene/scene_tables.hpp"

namespace diorama::render {

inline constexpr std::size_t kMaxSuns = 8;
inline constexpr std::size_t kMaxSpotShadows = 8;
inline constexpr std::size_t kMaxPointShadows = 8;

struct Sun {
  /// The direction towards the sun.
  Vec3 direction{0, 1, 0};
  /// Linear colour times lux.
  Vec3 irradiance{0};
  bool shadows = true;
};

/// A point light or a spot.
struct LocalLight {
  PlacedLight placed;
  /// Linear colour times candela.
  Vec3 intensity{0};
  /// The light's range, or the distance at which it becomes too dim to see.
  float reach = 0;
  /// The light's number among those of its kind that have shadow maps; -1 if it has none.
  int shadow = -1;
};

struct Lights {
  /// The directional lights: the brightest that casts shadows, and then the others by brightness.
  std::vector<Sun> suns;
  /// The point and spot lights, nearest first.
  std::vector<LocalLight> localLights;
  std::size_t spotShadows = 0;
  std::size_t pointShadows = 0;
};

/// Collects the lights that reach a view. A scene with no light at all, not even a hidden one, gets the
/// default sun.
Lights gatherLights(const SceneTables& tables, const Lens& lens, float exposure, bool shadows);

}  // namespace diorama::render
