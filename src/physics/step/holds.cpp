#include "physics/step/holds.hpp"

#include <utility>

namespace diorama::physics {

bool Holds::awaitsGround(const Actor& actor, const btVector3& velocity, btScalar dt) const {
  // What rests on the top of a cell's bounds hovers a little above them.
  const btVector3 slack(0.05, 0.05, 0.05);
  btVector3 low;
  btVector3 high;
  actor.rigid->getAabb(low, high);
  // The box grows only the way that it goes, so a thing that was stopped at the border can turn back.
  const btVector3 motion = (velocity + space_.getGravity() * dt) * dt;
  low.setMin(low + motion);
  high.setMax(high + motion);
  return streaming_.awaits(toDVec(low - slack), toDVec(high + slack));
}

bool Holds::stops(const Actor& character, btScalar dt) const {
  return version_ != 0 && awaitsGround(character, toBullet(character.character.velocity), dt);
}

bool Holds::update(btScalar dt, bool stirred) {
  version_ = streaming_.version();
  if (version_ == 0) return false;
  const std::unordered_set<const Actor*> tied = joints_.waitingActors();
  bool released = false;
  if (std::exchange(seen_, version_) != version_) {
    released = 0 < std::erase_if(held_, [&](const auto& entry) {
                 Actor& actor = *entry.second;
                 if (tied.contains(&actor) || awaitsGround(actor, toBullet(actor.body.velocity), dt))
                   return false;
                 actor.setHeld(false);
                 actor.rigid->setGravity(space_.getGravity());
                 return true;
               });
  }
  if (!stirred) return released;
  space_.forEachBody([&](Actor& actor) {
    if (actor.held || !actor.rigid->isActive() ||
        !(tied.contains(&actor) || awaitsGround(actor, toBullet(actor.body.velocity), dt)))
      return;
    actor.setHeld(true);
    space_.refit(actor);
    held_[actor.serial] = &actor;
  });
  return released;
}

void Holds::forget(Actor& actor) {
  held_.erase(actor.serial);
  actor.held.reset();
}

}  // namespace diorama::physics
