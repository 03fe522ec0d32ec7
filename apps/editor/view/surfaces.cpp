#include "view/surfaces.hpp"

#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "view/orbit.hpp"

namespace diorama::editor {

PickOptions shownSurfaces(const Stage& stage, Ignored ignored) {
  return {.filter = [&stage, ignored = std::move(ignored)](NodeId node) {
    return !stage.display.hides(stage.world(), node) && !(ignored && ignored(node));
  }};
}

std::optional<Hit> surfaceAlong(const Stage& stage, const Ray& ray, const Ignored& ignored) {
  const Vicinity here = stage.vicinity();
  if (const auto hit = here.pick(ray, shownSurfaces(stage, ignored))) return hit;
  const auto point = hitPlane(ray, kWorldUp * here.floor(), kWorldUp);
  if (!point) return std::nullopt;
  return Hit{{}, glm::distance(ray.origin, *point), {point->x, here.floor(), point->z}, kWorldUp};
}

Hit surfaceBelow(const Stage& stage, Vec3 from, const Ignored& ignored) {
  return surfaceAlong(stage, {from, -kWorldUp}, ignored)
      .value_or(Hit{{}, 0, {from.x, stage.vicinity().floor(), from.z}, kWorldUp});
}

Hit surfaceOnGrid(const Stage& stage, const Hit& hit, float step, const Ignored& ignored) {
  if (step <= 0) return hit;
  const Vec3 onGrid = stage.vicinity().snapped(hit.point, step);
  return surfaceBelow(stage, {onGrid.x, hit.point.y + step / 2, onGrid.z}, ignored);
}

Bounds boundsOrOrigin(const Vicinity& here, NodeId node) {
  const Bounds bounds = here.bounds(node);
  const Vec3 origin = here.position(node);
  return bounds.empty() ? Bounds{origin, origin} : bounds;
}

float heightOfOrigin(const Vicinity& here, NodeId node) {
  return here.position(node).y - boundsOrOrigin(here, node).min.y;
}

void forEachGeometry(const Vicinity& here, NodeId node,
                     const std::function<void(const Geometry&, const Affine&)>& visit) {
  const std::optional<NodeMesh> drawn = here.world.mesh(node);
  if (!drawn || !here.world.visible(node)) return;
  const Affine matrix = here.matrix(node) * toAffine(Transform{.scale = drawn->scale});
  for (const Primitive& primitive : drawn->mesh->primitives) {
    if (drawn->mesh->instances.empty()) visit(*primitive.geometry, matrix);
    for (const Affine& repeat : drawn->mesh->instances) visit(*primitive.geometry, matrix * repeat);
  }
}

void forEachVertex(const Vicinity& here, NodeId root, const std::function<void(Vec3)>& visit) {
  const auto visitAll = [&](const Geometry& geometry, const Affine& matrix) {
    for (const Vec3& position : geometry.positions) visit(matrix.point(position));
  };
  here.world.forEach([&](NodeId node) { forEachGeometry(here, node, visitAll); }, root);
}

Quat turnBetween(Vec3 from, Vec3 to) { return {from, to}; }

}  // namespace diorama::editor
