#include "render/light/lights.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

namespace diorama::render {
namespace {

/// In lux, after exposure: on white it gives about one step of eight bits in the darkest grey that a lit
/// scene shows.
constexpr float kFaintestLight = 0.01F;

float brightest(Vec3 color) { return std::max({color.x, color.y, color.z}); }

void addLocalLight(std::vector<LocalLight>& localLights, const PlacedLight& placed, Vec3 intensity,
                   const Lens& lens, float exposure) {
  const float reach =
      std::min(placed.light.range, std::sqrt(brightest(intensity) * exposure / kFaintestLight));
  if (!(reach > 0) || !std::isfinite(reach + glm::distance(placed.position, lens.eye()))) return;
  if (lens.frustum.covers({placed.position - reach, placed.position + reach}) == Coverage::Outside) return;
  localLights.push_back({placed, intensity, reach});
}

}  // namespace

Lights gatherLights(const SceneTables& tables, const Lens& lens, float exposure, bool shadows) {
  Lights lights;
  if (tables.lights().empty()) lights.suns.push_back({glm::normalize(Vec3(0.2F, 0.8F, 0.58F)), Vec3(3)});
  for (const auto& [slot, placedLights] : tables.lights()) {
    for (const PlacedLight& placed : placedLights) {
      const Vec3 power = srgbToLinear(placed.light.color) * placed.light.intensity;
      if (!placed.visible || !(brightest(power) > 0)) continue;
      if (placed.light.kind == LightKind::Sun) {
        lights.suns.push_back({-placed.direction, power, placed.light.castsShadows()});
      } else {
        addLocalLight(lights.localLights, placed, power, lens, exposure);
      }
    }
  }
  std::ranges::stable_sort(lights.suns, {}, [](const Sun& sun) { return -brightest(sun.irradiance); });
  lights.suns.resize(std::min(lights.suns.size(), kMaxSuns));
  if (const auto caster = std::ranges::find(lights.suns, true, &Sun::shadows); caster != lights.suns.end())
    std::rotate(lights.suns.begin(), caster, caster + 1);
  std::ranges::stable_sort(lights.localLights, {}, [&](const LocalLight& localLight) {
    const Vec3 offset = localLight.placed.position - lens.eye();
    return glm::dot(offset, offset);
  });
  for (LocalLight& localLight : lights.localLights) {
    const bool isSpot = localLight.placed.light.kind == LightKind::Spot;
    std::size_t& count = isSpot ? lights.spotShadows : lights.pointShadows;
    if (shadows && localLight.placed.light.castsShadows() &&
        count < (isSpot ? kMaxSpotShadows : kMaxPointShadows))
      localLight.shadow = static_cast<int>(count++);
  }
  return lights;
}

}  // namespace diorama::render
