// Placing nodes in world space, and many nodes at once.
#include <fmt/core.h>

#include <cmath>
#include <diorama/world.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

#include "world/frame/far_places.hpp"
#include "world/frame/place.hpp"
#include "world/kept_transform.hpp"
#include "world/state.hpp"

namespace diorama {
namespace {

/// From world space to that of the node's parent; nothing when the node is gone or there is no way.
std::optional<Affine> toParentSpace(const World& world, NodeId node) {
  return world.alive(node) ? inverse(world.worldMatrix(world.parent(node))) : std::nullopt;
}

/// The world position that floats stand for: a far coordinate that they leave as it is keeps its digits.
DVec3 meantBy(const World& world, NodeId node, Vec3 position) {
  if (!isFar(position)) return position;
  const Vec3 shown = world.worldMatrix(node).position();
  return glm::mix(DVec3(position), world.exactWorldPosition(node), glm::equal(position, shown));
}

/// `forward` and `up` are in the space of the node's parent.
bool turnTo(World& world, NodeId node, Vec3 forward, Vec3 up) {
  if (!isFinite(forward) || !isFinite(up) || forward == Vec3(0)) return false;
  world.setRotation(node, lookRotation(forward, up));
  return true;
}

template <class Item, class Visit>
Result<> forEachPair(std::span<const NodeId> nodes, std::span<Item> items, Visit visit) {
  if (nodes.size() != items.size()) {
    return fail("bad-value", fmt::format("there are {} nodes and {} values; give one value for each node",
                                         nodes.size(), items.size()));
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) visit(nodes[i], items[i]);
  return {};
}

}  // namespace

Transform World::worldTransform(NodeId node) const { return decompose(worldMatrix(node)); }

DVec3 World::exactWorldPosition(NodeId node) const {
  const Vec3 floats = worldMatrix(node).position();
  return isFar(floats) ? climbToWorld(*state_, state_->find(node)) : DVec3(floats);
}

DVec3 World::toWorldSpace(NodeId node, DVec3 point) const {
  const Affine matrix = worldMatrix(node);
  const Vec3 floats = matrix.point(point);
  const bool floatsSuffice = !isFar(floats) && !isFar(point) && !isFar(matrix.position());
  return floatsSuffice ? DVec3(floats) : climbToWorld(*state_, state_->find(node), point);
}

std::optional<DVec3> World::toLocalSpace(NodeId node, DVec3 point) const {
  const Affine matrix = worldMatrix(node);
  const std::optional<Affine> toNode = inverse(matrix);
  if (!toNode) return std::nullopt;
  if (!isFar(point) && !isFar(matrix.position())) return toNode->point(point);
  const NodeRef ref = state_->find(node);
  const DVec3 offset = point - climbToWorld(*state_, ref);
  return glm::inverse(isLongLever(offset) ? exactWorldAxes(*state_, ref) : axesOf(matrix)) * offset;
}

Affine World::worldMatrixFrom(DVec3 origin, NodeId node) const {
  const Affine matrix = worldMatrix(node);
  if (origin == DVec3(0)) return matrix;
  const Vec3 floats = matrix.position();
  return withPosition(matrix,
                      (isFar(floats) ? climbToWorld(*state_, state_->find(node)) : DVec3(floats)) - origin);
}

bool World::setExactWorldPosition(NodeId node, DVec3 position) {
  const std::optional<DVec3> local = alive(node) ? toLocalSpace(parent(node), position) : std::nullopt;
  if (!local || !isFinite(*local)) return false;
  setExactPosition(node, *local);
  return true;
}

bool World::setWorldPosition(NodeId node, Vec3 position) {
  return setExactWorldPosition(node, meantBy(*this, node, position));
}

bool World::setWorldRotation(NodeId node, Quat rotation) {
  const std::optional<Affine> toParent = toParentSpace(*this, node);
  if (!toParent || !std::isnormal(glm::dot(rotation, rotation))) return false;
  const Affine axes = *toParent * toAffine(Transform{.rotation = glm::normalize(rotation)});
  return turnTo(*this, node, -axes.axis(2), axes.axis(1));
}

bool World::setWorldTransform(NodeId node, const Transform& transform) {
  const std::optional<Affine> toParent = toParentSpace(*this, node);
  if (!toParent || !std::isnormal(glm::dot(transform.rotation, transform.rotation))) return false;
  const Transform unit{transform.position, glm::normalize(transform.rotation), transform.scale};
  const Transform local = keptTransform(*toParent, unit, *state_->stateOf(state_->find(node)).fields);
  if (!isFinite(local.position) || !isFinite(local.scale)) return false;
  if (!setWorldPosition(node, transform.position)) return false;
  setRotation(node, local.rotation);
  setScale(node, local.scale);
  return true;
}

bool World::lookAt(NodeId node, Vec3 target, Vec3 up, DVec3 origin) {
  const std::optional<Affine> toParent = toParentSpace(*this, node);
  if (!toParent) return false;
  const Transform local = transform(node);
  const Vec3 forward = *toLocalSpace(parent(node), origin + DVec3(target)) - exactPosition(node);
  return turnTo(*this, node, local.scale.z < 0 ? -forward : forward, toParent->direction(up));
}

Result<> World::transforms(std::span<const NodeId> nodes, std::span<Transform> out) const {
  return forEachPair(nodes, out, [&](NodeId node, Transform& local) { local = transform(node); });
}

Result<> World::worldMatrices(std::span<const NodeId> nodes, std::span<Affine> out) const {
  // Without this, each node would climb its ancestors.
  state_->updateTransforms();
  return forEachPair(nodes, out, [&](NodeId node, Affine& matrix) { matrix = worldMatrix(node); });
}

Result<> World::setPositions(std::span<const NodeId> nodes, std::span<const Vec3> positions) {
  return forEachPair(nodes, positions, [&](NodeId node, Vec3 position) { setPosition(node, position); });
}

Result<> World::setTransforms(std::span<const NodeId> nodes, std::span<const Transform> transforms) {
  return forEachPair(nodes, transforms,
                     [&](NodeId node, const Transform& local) { setTransform(node, local); });
}

}  // namespace diorama
