#include <cmath>

#include "command.hpp"
#include "console.hpp"
#include "open.hpp"

namespace diorama::cli {
namespace {

Result<> runStats(const Arguments& arguments) {
  const auto opened = openScene(arguments);
  if (!opened) return fail(opened.error());
  const WorldStats stats = opened->world.stats();
  const Bounds bounds = opened->world.bounds();
  // Each corner is measured again from an origin near it.
  const auto corner = [&](Vec3 Bounds::* which) {
    const DVec3 origin = originNear(bounds.*which);
    const bool isExact = origin == DVec3(0) || !std::isfinite(origin.x + origin.y + origin.z);
    return isExact ? Value(bounds.*which)
                   : Value::position(origin + DVec3(opened->world.boundsFrom(origin).*which));
  };
  const Value box =
      bounds.empty() ? Value() : Value::Object{{"min", corner(&Bounds::min)}, {"max", corner(&Bounds::max)}};
  printLine(Value(Value::Object{{"nodes", stats.nodes},
                                {"meshes", stats.meshes},
                                {"bounds", box},
                                {"files", opened->world.files().size()}})
                .text());
  return {};
}

const Registration kStatsCommand({
    .name = "stats",
    .group = Group::Look,
    .summary = "Count a scene's nodes and meshes, and measure its bounds",
    .details = "Prints one JSON object: nodes (parts and generated nodes included), meshes, bounds (min and "
               "max around what is visible, or null when nothing is) and the number of files in use.",
    .opens = Opens::ForPlay,
    .arguments = {kSceneArgument},
    .examples = {{"stats town.scene.json", "The size of a level"}, {"stats fox.glb", "The size of a model"}},
    .run = runStats,
});

}  // namespace
}  // namespace diorama::cli
