#include "view/surfaces.hpp"

#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "view/orbit.hpp"
#include "view/snapping.hpp"

namespace diorama::editor {

PickOptions shownSurfaces(const Stage& stage, Ignored ignored) {
  return {.filter = [&stage, ignored = std::move(ignored)](NodeId node) {
    return !stage.display.hides(stage.world(), node) && !(ignored && ignored(node));
  }};
}

std::optional<Hit> surfaceAlong(const Stage& stage, const Ray& ray, const Ignored& ignored) {
  if (const auto hit = stage.world().pick(ray, shownSurfaces(stage, ignored))) return hit;
  const auto point = hitPlane(ray, Vec3(0), kWorldUp);
  if (!point) return std::nullopt;
  return Hit{{}, glm::distance(ray.origin, *point), {point->x, 0, point->z}, kWorldUp};
}

Hit surfaceBelow(const Stage& stage, Vec3 from, const Ignored& ignored) {
  return surfaceAlong(stage, {from, -kWorldUp}, ignored).value_or(Hit{{}, 0, {from.x, 0, from.z}, kWorldUp});
}

Hit surfaceOnGrid(const Stage& stage, const Hit& hit, float step, const Ignored& ignored) {
  if (step <= 0) return hit;
  const Vec3 above(snapTo(hit.point.x, step), hit.point.y + step / 2, snapTo(hit.point.z, step));
  return surfaceBelow(stage, above, ignored);
}

Bounds boundsOrOrigin(const World& world, NodeId node) {
  const Bounds bounds = world.bounds(node);
  const Vec3 origin = world.worldMatrix(node).position();
  return bounds.empty() ? Bounds{origin, origin} : bounds;
}

float heightOfOrigin(const World& world, NodeId node) {
  return world.worldMatrix(node).position().y - boundsOrOrigin(world, node).min.y;
}

void forEachGeometry(const World& world, NodeId node,
                     const std::function<void(const Geometry&, const Affine&)>& visit) {
  const std::optional<NodeMesh> drawn = world.mesh(node);
  if (!drawn || !world.visible(node)) return;
  const Affine matrix = world.worldMatrix(node) * toAffine(Transform{.scale = drawn->scale});
  for (const Primitive& primitive : drawn->mesh->primitives) {
    if (drawn->mesh->instances.empty()) visit(*primitive.geometry, matrix);
    for (const Affine& repeat : drawn->mesh->instances) visit(*primitive.geometry, matrix * repeat);
  }
}

void forEachVertex(const World& world, NodeId root, const std::function<void(Vec3)>& visit) {
  const auto visitAll = [&](const Geometry& geometry, const Affine& matrix) {
    for (const Vec3& position : geometry.positions) visit(matrix.point(position));
  };
  world.forEach([&](NodeId node) { forEachGeometry(world, node, visitAll); }, root);
}

Quat turnBetween(Vec3 from, Vec3 to) { return {from, to}; }

}  // namespace diorama::editor
