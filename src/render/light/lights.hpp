/// The lights that reach a view.
#pragma once

#include <cstdint>
#include <vector>

#include "render/lens.hpp"
#include "render/scene/scene_tables.hpp"

namespace diorama::render {

inline constexpr std::size_t kMaxSuns = 8;
inline constexpr std::size_t kMaxSpotShadows = 8;

struct Sun {
  /// Towards the sun.
  Vec3 direction{0, 1, 0};
  /// Linear colour times lux.
  Vec3 irradiance{0};
};

/// A point light or a spot.
struct LocalLight {
  PlacedLight placed;
  /// Linear colour times candela.
  Vec3 intensity{0};
  /// Its range, or the distance at which it no longer shows.
  float reach = 0;
  /// A layer of the spots' shadow maps, or -1.
  int shadow = -1;
};

struct Lights {
  /// Brightest first. The first casts shadows.
  std::vector<Sun> suns;
  /// Nearest first.
  std::vector<LocalLight> lamps;
  std::size_t spotShadows = 0;
};

/// A scene that has no light, not even a hidden one, gets the default sun.
Lights gatherLights(const SceneTables& tables, const Lens& lens, float exposure, bool shadows);

}  // namespace diorama::render
