#include "physics/step/contacts.hpp"

#include <algorithm>

namespace diorama::physics {
namespace {

/// The body or the character that an actor is, or that carries it.
NodeId carrierOf(const Actor& actor) {
  return actor.role == Role::Trigger && actor.owner ? actor.owner : actor.node;
}

bool mayCross(const Actor& a, const Actor& b) {
  return carrierOf(a) != carrierOf(b) && a.meets(b) && (a.isMover() || b.isMover());
}

void noteOverlap(Actor& actor, Actor& other) {
  actor.overlaps.insert(std::ranges::upper_bound(actor.overlaps, other.serial, {}, &Actor::serial), &other);
}

}  // namespace

void Contacts::touch(const Actor& a, const Actor& b, const btVector3& point, const btVector3& normal,
                     btScalar impulse) {
  if (!heard_) return;
  touches_.try_emplace(pairOf(a, b), Touch{a.node, b.node, toDVec(point), toVec(normal)})
      .first->second.impulse += static_cast<float>(impulse);
}

void Contacts::touchManifolds() {
  // Bullet keeps points that are up to 2 cm apart. Such a pair has not met yet, but nor has it parted.
  constexpr btScalar kTouching = 1e-3;
  btDispatcher& dispatcher = *space_.getDispatcher();
  for (int i = 0; heard_ && i < dispatcher.getNumManifolds(); ++i) {
    const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(i);
    if (manifold.getNumContacts() == 0) continue;
    const Actor& a = Actor::of(manifold.getBody0());
    const Actor& b = Actor::of(manifold.getBody1());
    if (touchedBefore(pairOf(a, b))) {
      ofBodies_.insert(pairOf(a, b));
      continue;
    }
    for (int number = 0; number < manifold.getNumContacts(); ++number) {
      const btManifoldPoint& point = manifold.getContactPoint(number);
      if (point.getDistance() > kTouching && point.getAppliedImpulse() == 0) continue;
      ofBodies_.insert(pairOf(a, b));
      touch(a, b, point.getPositionWorldOnB(), point.m_normalWorldOnB, point.getAppliedImpulse());
    }
  }
}

void Contacts::forget(Actor& actor) {
  std::erase(passers_, &actor);

  for (Actor* other : std::exchange(actor.overlaps, {})) {
    std::erase(other->overlaps, &actor);
    exits_.push_back({"exit", actor.node, other->node});
  }
}

/// A fast thing counts as inside a trigger that it passed through in this step.
bool Contacts::isInside(Actor& mover, Actor& other) {
  if (overlaps(space_, *mover.rigid, *other.rigid)) return true;
  const btVector3 motion = mover.rigid->getWorldTransform().getOrigin() - mover.before.getOrigin();
  const bool passed = motion.length() > mover.innerRadius &&
                      std::ranges::count(mover.overlaps, &other) == 0 &&
                      sweepInside(mover, mover.before * mover.toFrame, motion, other).has_value();
  if (passed) passers_.push_back(&mover);
  return passed;
}

void Contacts::updateOverlaps(Actor& actor) {
  std::vector<Actor*> near;
  if (!actor.pieces.empty()) {
    btVector3 low;
    btVector3 high;
    actor.rigid->getAabb(low, high);
    const btVector3 back = actor.before.getOrigin() - actor.rigid->getWorldTransform().getOrigin();
    low.setMin(low + back);
    high.setMax(high + back);
    near = actorsIn(space_.triggers, low, high);
    if (actor.role == Role::Trigger) std::ranges::copy(actorsIn(space_, low, high), std::back_inserter(near));
  }
  std::ranges::copy(actor.overlaps, std::back_inserter(near));
  for (Actor* other : near) {
    const bool wasInside = std::ranges::count(actor.overlaps, other) > 0;
    const bool crosses = mayCross(actor, *other) && !actor.pieces.empty() && !other->pieces.empty();
    if ((!crosses && !wasInside) || !tested_.insert(pairOf(actor, *other)).second) continue;
    const bool otherIsFaster =
        other->rigid->getWorldTransform().getOrigin().distance2(other->before.getOrigin()) >
        actor.rigid->getWorldTransform().getOrigin().distance2(actor.before.getOrigin());
    if (wasInside == (crosses && (otherIsFaster ? isInside(*other, actor) : isInside(actor, *other))))
      continue;
    if (wasInside) {
      std::erase(actor.overlaps, other);
      std::erase(other->overlaps, &actor);
    } else {
      noteOverlap(actor, *other);
      noteOverlap(*other, actor);
    }
    const bool isTrigger = actor.role == Role::Trigger;
    (wasInside ? exits_ : entries_)
        .push_back({wasInside ? "exit" : "enter", (isTrigger ? actor : *other).node,
                    (isTrigger ? *other : actor).node});
  }
}

void Contacts::sendCollisions() {
  std::set<Pair> touched;
  for (const auto& [pair, touch] : std::exchange(touches_, {})) {
    touched.insert(pair);
    if (touchedBefore(pair)) continue;
    const auto send = [&, &touch = touch](NodeId to, NodeId other, Vec3 normal) {
      game_.send(to, "collide",
                 Value::Object{{"other", other},
                               {"point", Value::position(touch.point)},
                               {"normal", normal},
                               {"impulse", touch.impulse}});
    };
    send(touch.a, touch.b, touch.normal);
    send(touch.b, touch.a, Vec3(0) - touch.normal);
  }
  notedBefore_ = std::move(touched);
}

void Contacts::endStep(std::span<Actor* const> moved, bool stepped) {
  if (space_.triggers.getNumCollisionObjects() > 0) {
    for (Actor* actor : std::exchange(passers_, {})) updateOverlaps(*actor);
    for (Actor* actor : moved) updateOverlaps(*actor);
    tested_.clear();
  }
  for (std::vector<Crossing>* crossings : {&exits_, &entries_}) {
    for (const auto& [event, a, b] : std::exchange(*crossings, {})) {
      if (game_.world().alive(a)) game_.send(a, event, Value::Object{{"other", b}});
      if (game_.world().alive(b)) game_.send(b, event, Value::Object{{"other", a}});
    }
  }
  sendCollisions();
  // While Bullet stands still, so do the contacts of its bodies.
  if (stepped) ofBodiesBefore_ = std::exchange(ofBodies_, {});
}

}  // namespace diorama::physics
