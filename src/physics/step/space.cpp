#include "physics/step/space.hpp"

#include <algorithm>

#include "physics/step/seams.hpp"

namespace diorama::physics {
namespace {

/// The swept spheres are this much smaller than their pieces, so that resting on a thing is no hit.
constexpr btScalar kSweptShare = 0.8;

struct EveryPair : btOverlapCallback {
  bool processOverlap(btBroadphasePair& /*pair*/) override { return true; }
};

btVector3 velocityAt(const btCollisionObject* object, const btManifoldPoint& point) {
  const btRigidBody& body = *btRigidBody::upcast(object);
  return body.getVelocityInLocalPoint(point.getPositionWorldOnB() - body.getCenterOfMassPosition());
}

}  // namespace

btScalar SweepResult::addSingleResult(btCollisionWorld::LocalConvexResult& result, bool normalInWorldSpace) {
  const btMatrix3x3& turn = result.m_hitCollisionObject->getWorldTransform().getBasis();
  const btVector3 normal = normalInWorldSpace ? result.m_hitNormalLocal : turn * result.m_hitNormalLocal;
  if (!(normal.dot(direction_) < -1e-3) || result.m_hitFraction > m_closestHitFraction)
    return m_closestHitFraction;
  // Despite its name, the point is in world space.
  hit = {&Actor::of(result.m_hitCollisionObject), result.m_hitFraction, result.m_hitPointLocal,
         normal.normalized()};
  return m_closestHitFraction = result.m_hitFraction;
}

std::vector<Actor*> actorsIn(btCollisionWorld& world, const btVector3& low, const btVector3& high) {
  struct Collector : btBroadphaseAabbCallback {
    bool process(const btBroadphaseProxy* proxy) override {
      return actors.push_back(&Actor::of(proxy)), true;
    }

    std::vector<Actor*> actors;
  } collector;
  world.getBroadphase()->aabbTest(low, high, collector);
  std::erase_if(collector.actors, [](const Actor* actor) { return actor->pieces.empty(); });
  std::ranges::sort(collector.actors, {}, &Actor::serial);
  return std::move(collector.actors);
}

std::optional<SweepHit> sweepInside(const Actor& mover, const btTransform& frame, const btVector3& motion,
                                    const Actor& other) {
  if (motion.fuzzyZero()) return std::nullopt;
  SweepResult result(motion, nullptr);
  for (const Piece& piece : mover.pieces) {
    if (!(piece.shape->innerRadius > 0)) continue;
    const btSphereShape sphere(kSweptShare * piece.shape->innerRadius);
    const btVector3 start = frame(piece.pose.getOrigin());
    btCollisionWorld::objectQuerySingle(&sphere, poseAt(start), poseAt(start + motion), other.rigid.get(),
                                        other.rigid->getCollisionShape(), other.rigid->getWorldTransform(),
                                        result, 0);
  }
  return result.hit;
}

bool overlaps(btCollisionWorld& world, btCollisionObject& a, btCollisionObject& b) {
  struct Finder : btCollisionWorld::ContactResultCallback {
    btScalar addSingleResult(btManifoldPoint& point, const btCollisionObjectWrapper* /*a*/, int /*partA*/,
                             int /*indexA*/, const btCollisionObjectWrapper* /*b*/, int /*partB*/,
                             int /*indexB*/) override {
      found |= point.getDistance() < 0;
      return 0;
    }

    bool found = false;
  } finder;
  world.contactPairTest(&a, &b, finder);
  return finder.found;
}

bool SpaceParts::LayerFilter::needBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const {
  const Actor& first = Actor::of(a);
  const Actor& second = Actor::of(b);
  if ((first.role != Role::Dynamic && second.role != Role::Dynamic) || !first.meets(second) ||
      first.pieces.empty() || second.pieces.empty())
    return false;
  btOverlappingPairCache& pairs = *world->getPairCache();
  // Bullet also asks about the pairs that it has.
  if (pairs.getNumOverlappingPairs() < kMaxPairs + kMaxPairsForCollider * world->getNumCollisionObjects() ||
      pairs.findPair(a, b) != nullptr)
    return true;
  if (!crowded) crowded = first.role == Role::Dynamic ? first.node : second.node;
  return false;
}

Space::Space() : btDiscreteDynamicsWorld(&dispatcher, &broadphase, &solver, &configuration) {
  filter.world = this;
  getPairCache()->setOverlapFilterCallback(&filter);
  triggerBroadphase.m_deferedcollide = true;
  setForceUpdateAllAabbs(false);
  // Pushing things apart must not throw them, which would add to a bounce.
  getSolverInfo().m_splitImpulsePenetrationThreshold = -0.005;
  getSolverInfo().m_restitutionVelocityThreshold = 0.4;
  // With the usual ten, a stack of ten cubes falls over.
  getSolverInfo().m_numIterations = 20;
}

Space::~Space() {
  // Taking out an object looks at every pair, so the pairs go first.
  EveryPair everyPair;
  getPairCache()->processAllOverlappingPairs(&everyPair, &dispatcher);
}

void Space::add(Actor& actor) {
  actor.role == Role::Trigger ? triggers.addCollisionObject(actor.rigid.get())
                              : addRigidBody(actor.rigid.get());
  bouncyActors_ += actor.bounce > 0 ? 1 : 0;
}

void Space::remove(Actor& actor) {
  actor.role == Role::Trigger ? triggers.removeCollisionObject(actor.rigid.get())
                              : removeRigidBody(actor.rigid.get());
  bouncyActors_ -= actor.bounce > 0 ? 1 : 0;
}

void Space::refit(Actor& actor) {
  (actor.role == Role::Trigger ? triggers : *this).updateSingleAabb(actor.rigid.get());
}

void Space::refitBodies() {
  if (!std::exchange(boxesAreOld_, false)) return;
  forEachBody([&](Actor& actor) {
    if (actor.rigid->isActive()) refit(actor);
  });
}

void Space::wakeAround(const Actor& actor) {
  if (actor.role == Role::Trigger || m_nonStaticRigidBodies.size() == 0) return;
  refitBodies();
  const btBroadphaseProxy& box = *actor.rigid->getBroadphaseHandle();
  for (Actor* near : actorsIn(*this, box.m_aabbMin, box.m_aabbMax)) near->rigid->activate();
}

void Space::solveConstraints(btContactSolverInfo& info) {
  smoothSeams(dispatcher);
  // Bullet's own rule is the product, by which nothing would bounce on plain ground.
  for (int i = 0; bouncyActors_ > 0 && i < dispatcher.getNumManifolds(); ++i) {
    btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(i);
    const float bounce =
        std::max(Actor::of(manifold.getBody0()).bounce, Actor::of(manifold.getBody1()).bounce);
    for (int number = 0; bounce > 0 && number < manifold.getNumContacts(); ++number) {
      btManifoldPoint& point = manifold.getContactPoint(number);
      const btVector3 closing =
          velocityAt(manifold.getBody1(), point) - velocityAt(manifold.getBody0(), point);
      const bool meets = closing.dot(point.m_normalWorldOnB) * info.m_timeStep > point.getDistance();
      point.m_combinedRestitution = meets ? bounce : 0;
      // The solver would take what is left of the gap out of the rebound.
      if (meets) point.setDistance(std::min(point.getDistance(), 0.0));
    }
  }
  btDiscreteDynamicsWorld::solveConstraints(info);
}

btScalar Space::freeShare(Actor& actor, btScalar dt) {
  const btRigidBody& body = *actor.rigid;
  const btVector3 motion = body.getLinearVelocity() * dt;
  btVector3 low;
  btVector3 high;
  body.getAabb(low, high);
  low.setMin(low + motion);
  high.setMax(high + motion);
  btScalar share = 1;
  for (const Actor* other : actorsIn(*this, low, high)) {
    if (other == &actor || !actor.meets(*other) || !body.checkCollideWith(other->rigid.get())) continue;
    const btVector3 relative =
        other->role == Role::Dynamic ? motion - other->rigid->getLinearVelocity() * dt : motion;
    const std::optional<SweepHit> hit =
        sweepInside(actor, body.getWorldTransform() * actor.toFrame, relative, *other);
    // A shallow hit is left to the solver, so that a body which slides fast is not held up.
    if (hit && -hit->normal.dot(relative) * (1 - hit->fraction) > actor.innerRadius / 4)
      share = std::min(share, hit->fraction);
  }
  return share;
}

void Space::integrateTransforms(btScalar dt) {
  std::vector<std::pair<btRigidBody*, btVector3>> heldBack;
  forEachBody([&](Actor& actor) {
    btRigidBody& body = *actor.rigid;
    if (!body.isActive()) return;
    onAwake(actor);
    // With no weight, nothing brings a slow body to rest.
    if (m_gravity.isZero() && body.getLinearVelocity().length2() + body.getAngularVelocity().length2() > 1e-8)
      body.activate();

    const btVector3 motion = body.getLinearVelocity() * dt;
    if (motion.length2() <= actor.innerRadius * actor.innerRadius / 4) return;
    if (const btScalar share = freeShare(actor, dt); share < 1)
      heldBack.emplace_back(&body, motion * (1 - share));
  });
  btDiscreteDynamicsWorld::integrateTransforms(dt);
  for (const auto& [body, excess] : heldBack) body->translate(-excess);
  boxesAreOld_ = true;
}

}  // namespace diorama::physics
