#include "physics/queries.hpp"

#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>

#include <algorithm>

#include "physics/shapes/outline.hpp"

namespace diorama::physics {
namespace {

using Accepts = std::function<bool(const Actor&)>;

Accepts filterOf(const World& world, const CastOptions& options) {
  return [options, owner = ownerOf(world, options.ignore)](const Actor& actor) {
    return (actor.layer & options.mask) != 0 && !actor.pieces.empty() && actor.node != options.ignore &&
           (!owner || (actor.node != owner && actor.owner != owner));
  };
}

/// A ray is a very small sphere.
Shape shapeOf(const CastShape& shape) {
  using From = CastShape::Kind;
  using To = ShapeSpec::Kind;
  const float across = shape.kind == From::Ray ? 1e-4F : 2 * shape.radius;
  if (shape.kind == From::Box) return makeConvexShape({To::Box, shape.size});
  if (shape.kind == From::Cylinder) return makeConvexShape({To::Cylinder, {across, shape.height, across}});
  return makeConvexShape(
      {To::Capsule, {across, shape.kind == From::Capsule ? std::max(shape.height, across) : across, across}});
}

std::vector<btCollisionWorld*> worldsFor(Actors& actors, const CastOptions& options) {
  actors.space.refitBodies();
  if (options.triggers) return {&actors.space, &actors.space.triggers};
  return {&actors.space};
}

class RayResult : public btCollisionWorld::ClosestRayResultCallback {
 public:
  RayResult(const btVector3& from, const btVector3& to, const Accepts& accepts)
      : ClosestRayResultCallback(from, to), accepts_(accepts) {
    // The default way is only good to about a centimetre.
    m_flags |= btTriangleRaycastCallback::kF_UseGjkConvexCastRaytest;
  }

  bool needsCollision(btBroadphaseProxy* proxy) const override { return accepts_(Actor::of(proxy)); }

 private:
  const Accepts& accepts_;
};

Vec3 colorOf(Role role) {
  if (role == Role::Trigger) return {1, 0.72F, 0.2F};
  return role == Role::Still ? Vec3(0.35F, 0.9F, 0.45F) : Vec3(0.3F, 0.85F, 1);
}

}  // namespace

std::optional<Hit> cast(Actors& actors, const World& world, const CastShape& shape, Vec3 from, Vec3 to,
                        const CastOptions& options) {
  if (from == to) return std::nullopt;
  const btVector3 start = toBullet(options.origin + DVec3(from));
  const btVector3 end = toBullet(options.origin + DVec3(to));
  const Shape swept = shapeOf(shape);
  const btScalar reach = glm::length(swept.spec.size) / 2;
  actors.wakeAlong(start, end, {reach, reach, reach});
  const Accepts accepts = filterOf(world, options);
  std::optional<SweepHit> hit;
  if (shape.kind == CastShape::Kind::Ray) {
    RayResult result(start, end, accepts);
    for (const btCollisionWorld* each : worldsFor(actors, options)) each->rayTest(start, end, result);
    if (result.hasHit())
      hit = {&Actor::of(result.m_collisionObject), result.m_closestHitFraction, result.m_hitPointWorld,
             result.m_hitNormalWorld.normalized()};
  } else {
    SweepResult result(end - start, accepts);
    const btQuaternion turn = toBullet(shape.rotation);
    for (const btCollisionWorld* each : worldsFor(actors, options)) {
      each->convexSweepTest(static_cast<const btConvexShape*>(swept.bullet.get()), btTransform(turn, start),
                            btTransform(turn, end), result);
    }
    hit = result.hit;
  }
  if (!hit) return std::nullopt;
  return Hit{hit->actor->node, static_cast<float>(hit->fraction * start.distance(end)),
             toDVec(hit->point) - options.origin, toVec(hit->normal)};
}

std::vector<NodeId> overlap(Actors& actors, const World& world, const CastShape& shape, Vec3 at,
                            const CastOptions& options) {
  const Shape made = shapeOf(shape);
  btCollisionObject object;
  object.setCollisionShape(made.bullet.get());
  object.setWorldTransform(btTransform(toBullet(shape.rotation), toBullet(options.origin + DVec3(at))));
  btVector3 low;
  btVector3 high;
  made.bullet->getAabb(object.getWorldTransform(), low, high);
  actors.wakeIn(low, high);
  const Accepts accepts = filterOf(world, options);
  std::vector<NodeId> nodes;
  for (btCollisionWorld* each : worldsFor(actors, options)) {
    for (const Actor* actor : actorsIn(*each, low, high)) {
      if (accepts(*actor) && overlaps(actors.space, object, *actor->rigid)) nodes.push_back(actor->node);
    }
  }
  std::ranges::sort(nodes, [&](NodeId a, NodeId b) { return world.precedes(a, b); });
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

std::vector<MarkerLine> outlines(Actors& actors, Vec3 near) {
  constexpr btScalar kDormantReach = 60;
  constexpr std::size_t kMaxLines = 50'000;
  const btVector3 eye = toBullet(near);
  const btVector3 reach(kDormantReach, kDormantReach, kDormantReach);
  actors.wakeIn(eye - reach, eye + reach);
  std::vector<std::pair<btScalar, const Actor*>> byDistance;
  for (const auto& [serial, actor] : actors.all()) {
    const btBroadphaseProxy& box = *actor->rigid->getBroadphaseHandle();
    btVector3 nearest = eye;
    nearest.setMax(box.m_aabbMin);
    nearest.setMin(box.m_aabbMax);
    byDistance.emplace_back(nearest.distance2(eye), actor.get());
  }
  std::ranges::stable_sort(byDistance, {}, &decltype(byDistance)::value_type::first);
  std::vector<MarkerLine> lines;
  for (const auto& [distance, actor] : byDistance) {
    for (const Piece& piece : actor->pieces) {
      if (lines.size() >= kMaxLines) return lines;
      appendOutline(*piece.shape, actor->frame * piece.pose, colorOf(actor->role), lines);
    }
  }
  return lines;
}

}  // namespace diorama::physics
