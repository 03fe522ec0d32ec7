#include <fmt/core.h>

#include "command.hpp"
#include "console.hpp"
#include "open.hpp"
#include "viewing.hpp"

namespace diorama::cli {
namespace {

Result<> checkPickUsage(const Arguments& arguments) {
  if (arguments.has("--ray") == arguments.has("--pixel")) return wrongUsage("give either --ray or --pixel");
  if (const auto ray = arguments.numbers("--ray"); !ray.empty()) {
    if (Vec3(ray[3], ray[4], ray[5]) == Vec3(0)) return wrongUsage("the direction of --ray must not be zero");
    return {};
  }
  const auto pixel = arguments.numbers("--pixel");
  const Vec2 size = pictureSize(arguments);
  if (pixel[0] < 0 || pixel[1] < 0 || pixel[0] >= size.x || pixel[1] >= size.y) {
    return wrongUsage(fmt::format("--pixel is outside a picture of {}x{}", size.x, size.y));
  }
  return {};
}

/// It also gives the origin from which the ray is measured.
Result<Ray> rayToPick(const Arguments& arguments, const World& world, DVec3& origin) {
  if (const auto ray = arguments.numbers("--ray"); !ray.empty()) {
    const DVec3 start(ray[0], ray[1], ray[2]);
    origin = originNear(start);
    return Ray{start - origin, {ray[3], ray[4], ray[5]}};
  }
  const auto pixel = arguments.numbers("--pixel");
  return chosenView(arguments, world).map([&](const View& view) {
    origin = originNear(view.exactPosition());
    return view.from(origin).ray(Vec2(pixel[0], pixel[1]) + 0.5F, pictureSize(arguments));
  });
}

Result<> runPick(const Arguments& arguments) {
  if (auto usage = checkPickUsage(arguments); !usage) return usage;
  const auto opened = openScene(arguments);
  if (!opened) return fail(opened.error());
  PickOptions options{.tag = arguments.text("--tag")};
  const auto ray = rayToPick(arguments, opened->world, options.origin);
  if (!ray) return fail(ray.error());

  Value result;
  if (const auto hit = opened->world.pick(*ray, options)) {
    result = Value::Object{{"address", opened->world.address(hit->node)},
                           {"distance", hit->distance},
                           {"point", Value::position(options.origin + DVec3(hit->point))},
                           {"normal", hit->normal}};
  }
  printLine(result.text());
  return {};
}

const Registration kPickCommand({
    .name = "pick",
    .group = Group::Look,
    .summary = "Find the nearest visible node along a ray or under a pixel",
    .details =
        "Prints JSON with address, distance, point and normal, or null when nothing is hit. It is exact "
        "to the triangle, and needs no OpenGL.",
    .opens = Opens::ForPlay,
    .arguments = {kSceneArgument},
    .options = {{"--ray X,Y,Z,DX,DY,DZ", "An origin and a direction, in world space"},
                {"--pixel X,Y", "A pixel of the picture that `render` draws, from its top left corner"},
                kSizeOption,
                kCameraOption,
                {"--tag TAG", "Hit only nodes that have this tag, or are below one that has"}},
    .examples = {{"pick town.scene.json --ray 0,50,0,0,-1,0", "What lies under a point in the sky"},
                 {"pick town.scene.json --pixel 640,360 --size 1280x720",
                  "What is in the middle of the view"}},
    .run = runPick,
});

}  // namespace
}  // namespace diorama::cli
