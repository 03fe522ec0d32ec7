/// Bullet's world, with Diorama's rules for layers, bounces and fast bodies.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "physics/actors/actor.hpp"

namespace diorama::physics {

/// Bodies that stand in one place make a pair with each other, of about a kilobyte. There may be so many
/// pairs, and so many more for each collider.
inline constexpr int kMaxPairs = 100'000;
inline constexpr int kMaxPairsForCollider = 32;

/// Where a moving shape first touches an actor.
struct SweepHit {
  Actor* actor = nullptr;
  /// The share of the way.
  btScalar fraction = 1;
  btVector3 point;
  btVector3 normal;
};

/// Keeps the nearest hit among the actors that `accepts`. It passes over surfaces that the shape moves along
/// or away from.
class SweepResult : public btCollisionWorld::ConvexResultCallback {
 public:
  SweepResult(const btVector3& motion, std::function<bool(const Actor&)> accepts)
      : direction_(motion.normalized()), accepts_(std::move(accepts)) {}

  bool needsCollision(btBroadphaseProxy* proxy) const override { return accepts_(Actor::of(proxy)); }
  btScalar addSingleResult(btCollisionWorld::LocalConvexResult& result, bool normalInWorldSpace) override;

  std::optional<SweepHit> hit;

 private:
  btVector3 direction_;
  std::function<bool(const Actor&)> accepts_;
};

/// The actors whose boxes meet this one, by `serial`.
std::vector<Actor*> actorsIn(btCollisionWorld& world, const btVector3& low, const btVector3& high);
/// Where spheres inside the pieces of `mover` first touch `other`, if `mover` starts at `frame`.
std::optional<SweepHit> sweepInside(const Actor& mover, const btTransform& frame, const btVector3& motion,
                                    const Actor& other);
/// Whether two objects overlap.
bool overlaps(btCollisionWorld& world, btCollisionObject& a, btCollisionObject& b);

/// What a world of Bullet's is made from, and must outlive it.
struct SpaceParts {
  struct LayerFilter : btOverlapFilterCallback {
    bool needBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const override;

    btCollisionWorld* world = nullptr;
    /// A body that was refused a pair, since there were too many.
    mutable NodeId crowded;
  };

  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  LayerFilter filter;
  btDbvtBroadphase broadphase;
  btDbvtBroadphase triggerBroadphase;
  btSequentialImpulseConstraintSolver solver;
};

class Space final : private SpaceParts, public btDiscreteDynamicsWorld {
 public:
  Space();
  /// The actors must still exist.
  ~Space() override;
  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;

  void add(Actor& actor);
  void remove(Actor& actor);
  /// Call it after an actor was moved by hand.
  void refit(Actor& actor);
  /// Bullet fits the boxes of its bodies before a step. Call this to search by them after one.
  void refitBodies();
  /// Wakes the bodies that touch an actor's box, or nearly.
  void wakeAround(const Actor& actor);
  /// A body that has missed a contact since the last call, because too many overlap; else null.
  NodeId takeCrowdedBody() { return std::exchange(filter.crowded, {}); }

  /// Triggers stop nothing, so they stand in a world of their own that is never stepped.
  btCollisionWorld triggers{&dispatcher, &triggerBroadphase, &configuration};
  /// What a joint to the world holds on to.
  btRigidBody anchor{0, nullptr, nullptr};
  /// Called in each step for each dynamic body that is awake, before it moves.
  std::function<void(Actor&)> onAwake;

  /// Calls `visit(Actor&)` for each dynamic body.
  template <class Visit>
  void forEachBody(Visit visit) {
    for (int i = 0; i < m_nonStaticRigidBodies.size(); ++i) visit(Actor::of(m_nonStaticRigidBodies[i]));
  }

 private:
  void solveConstraints(btContactSolverInfo& info) override;
  void integrateTransforms(btScalar dt) override;
  /// The share of its motion that a fast body can make without passing into another.
  btScalar freeShare(Actor& actor, btScalar dt);

  // Bullet would look at every object in these, for work that is done elsewhere or not wanted.
  void saveKinematicState(btScalar /*dt*/) override {}
  void createPredictiveContacts(btScalar /*dt*/) override {}
  void synchronizeMotionStates() override {}

  std::size_t bouncyActors_ = 0;
  bool boxesAreOld_ = false;
};

}  // namespace diorama::physics
