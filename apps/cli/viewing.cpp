#include "viewing.hpp"

#include <fmt/core.h>

namespace diorama::cli {

Vec2 pictureSize(const Arguments& arguments) {
  const Size size = arguments.size("--size").value_or(Size{1280, 720});
  return {size.width, size.height};
}

Result<View> chosenView(const Arguments& arguments, const World& world) {
  const Vec2 size = pictureSize(arguments);
  if (!arguments.has("--camera")) return world.view(size.x / size.y);
  const auto node = world.require(arguments.text("--camera"));
  if (!node) return fail(node.error());
  if (const auto view = world.view(*node)) return *view;
  return fail("bad-value",
              fmt::format("\"{}\" is not a camera; name a node that has a `camera`", world.address(*node)),
              world.location(*node));
}

}  // namespace diorama::cli
