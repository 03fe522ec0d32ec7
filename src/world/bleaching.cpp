#include "world/bleaching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <set>

#include "core/text.hpp"
#include "world/store/hierarchy.hpp"

namespace diorama {
namespace {

/// The default sun's, which shows white as white.
constexpr float kUsualLux = 3;
/// Under this much, even a dark grey comes out white.
constexpr float kBleachingLux = 100;

/// What a light casts on the middle of its model. From inside the model it lights what lies around it.
float luxOnModel(const World& world, NodeId node, NodeId model, const Light& light) {
  const Vec3 color = srgbToLinear(light.color);
  const float strength = light.intensity * std::max({color.x, color.y, color.z});
  if (light.kind == LightKind::Sun) return strength;
  const DVec3 origin = originNear(world.exactWorldPosition(node));
  const Bounds box = world.boundsFrom(origin, model);
  const Vec3 place = world.worldMatrixFrom(origin, node).position();
  const bool isInside = box.empty() || glm::clamp(place, box.min, box.max) == place;
  const float reach = box.empty() ? 0 : glm::length(box.size()) / 2;
  const float away = std::max(reach, isInside ? 1 : glm::distance(place, box.center()));
  return away < light.range ? strength / (away * away) : 0;
}

}  // namespace

void warnOfBleaching(const World& world, Diagnostics& out) {
  const WorldState& state = world.state();
  const float exposure = world.environment().exposure;
  // The instances of one model share their lights' fields, and one of them stands for all.
  std::set<const Fields*> seen;
  std::vector<NodeRef> lights;
  walkNodes(state, {}, Walk::Notable, [&](NodeRef node) {
    const ModelNode* const part = state.modelNodeOf(node);
    if (part == nullptr || !part->light || (state.flagsOf(node) & Flags::kUnseen) != 0) return;
    const Fields& fields = *state.stateOf(node).fields;
    if (seen.insert(&fields).second) lights.push_back(node);
  });
  float most = 0;
  NodeId brightest;
  NodeId itsModel;
  for (const NodeRef node : lights) {
    const NodeId model = state.id({node.slot, state.instanceOf(node.slot)->source().info[node.part].owner});
    const float lux = luxOnModel(world, state.id(node), model, *world.light(state.id(node)));
    if (lux <= most) continue;
    most = lux;
    brightest = state.id(node);
    itsModel = model;
  }
  if (most * exposure <= kBleachingLux) return;
  out.push_back(
      {Severity::Warning, "too-bright", world.location(itsModel),
       fmt::format(R"(the light {} casts about {:.0f} lux, which bleaches the picture; give the scene )"
                   R"("env": {{"exposure": {:.2g}}}, or override the light's intensity)",
                   quote(world.address(brightest)), most, kUsualLux / most)});
}

}  // namespace diorama
