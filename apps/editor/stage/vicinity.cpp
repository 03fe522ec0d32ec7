#include "stage/vicinity.hpp"

#include <glm/common.hpp>

namespace diorama::editor {

std::optional<Hit> Vicinity::pick(const Ray& ray, PickOptions options) const {
  options.origin = origin;
  return world.pick(ray, options);
}

DVec3 Vicinity::inNode(NodeId node, Vec3 point) const {
  return world.toLocalSpace(node, inWorld(point)).value_or(inWorld(point));
}

Vec3 Vicinity::gridOffset(float step) const {
  if (step <= 0 || origin == DVec3(0)) return Vec3(0);
  // Millions of steps would add up the error of a float such as 0.1, so its decimal stands in.
  const double exact = Value(step).asNumber();
  return origin - glm::round(origin / exact) * exact;
}

Vec3 Vicinity::snapped(Vec3 point, float step) const {
  const Vec3 offset = gridOffset(step);
  return step > 0 ? glm::round((point + offset) / step) * step - offset : point;
}

}  // namespace diorama::editor
