#include "physics/step/character.hpp"

#include <algorithm>
#include <cmath>

namespace diorama::physics {
namespace {

/// The swept capsule is this much thinner than the character, and stays this far from everything; in metres.
constexpr btScalar kSkin = 0.01;
constexpr int kMaxSlides = 4;

btVector3 level(const btVector3& v) { return {v.x(), 0, v.z()}; }
btVector3 upward(btScalar height) { return {0, height, 0}; }

/// Keeps the deepest overlap with something that does not give way.
class DeepestOverlap : public btCollisionWorld::ContactResultCallback {
 public:
  explicit DeepestOverlap(const Actor& self) : self_(self) {}

  bool needsCollision(btBroadphaseProxy* proxy) const override {
    const Actor& other = Actor::of(proxy);
    return &other != &self_ && other.role != Role::Dynamic && self_.meets(other) && !other.pieces.empty();
  }

  btScalar addSingleResult(btManifoldPoint& point, const btCollisionObjectWrapper* a, int /*partA*/,
                           int /*indexA*/, const btCollisionObjectWrapper* b, int /*partB*/,
                           int /*indexB*/) override {
    if (-point.getDistance() <= depth) return 0;
    const bool isFirst = a->getCollisionObject() == self_.rigid.get();
    depth = -point.getDistance();
    hit = {&Actor::of((isFirst ? b : a)->getCollisionObject()), 0, point.getPositionWorldOnB(),
           isFirst ? point.m_normalWorldOnB : -point.m_normalWorldOnB};
    return 0;
  }

  btScalar depth = kSkin / 4;
  std::optional<SweepHit> hit;

 private:
  const Actor& self_;
};

class Walk {
 public:
  Walk(Actor& actor, Space& space, Contacts& contacts)
      : actor_(actor),
        settings_(actor.character),
        space_(space),
        contacts_(contacts),
        radius_(std::min(settings_.radius, settings_.height / 2)),
        probe_(radius_ - kSkin, settings_.height - 2 * radius_),
        leastUp_(std::cos(btRadians(settings_.slope)) - 1e-3),
        feet_(actor.frame.getOrigin()) {}

  void run(const Actor* ground, btScalar dt) {
    const btScalar floor = ground != nullptr ? actor_.footing->height + ride(*ground) : feet_.y();
    actor_.footing.reset();
    leaveOverlaps();

    btVector3 velocity = toBullet(settings_.velocity);
    const bool stands = (settings_.grounded || ground != nullptr) && velocity.y() <= 0;
    velocity += space_.getGravity() * dt;
    walk(level(velocity) * dt, stands, floor, dt);
    if (!fall(velocity.y() * dt)) velocity.setY(0);
    if (stands && !actor_.footing && velocity.y() < 0) {
      const btScalar downhill =
          level(velocity).length() * dt * std::min(std::tan(btRadians(settings_.slope)), 4.0);
      if (land(std::max<btScalar>(settings_.step, downhill))) velocity.setY(0);
    }
    // On a floor at 0, a saved game would otherwise hold a height such as 8e-17.
    if (std::abs(feet_.y()) < 1e-9) feet_.setY(0);
    settings_.velocity = toVec(velocity);
    settings_.grounded = actor_.footing.has_value();
    actor_.place(poseAt(feet_));
  }

 private:
  /// Moves as far as it can along `motion`, which becomes what is left of it. Returns what stopped it.
  std::optional<SweepHit> advance(btVector3& motion, const Actor* passes = nullptr) {
    const btScalar length = motion.length();
    if (length < 1e-9) return motion.setZero(), std::nullopt;
    const btVector3 direction = motion / length;
    const btScalar reach = length + 4 * kSkin;
    SweepResult result(motion, [&](const Actor& other) {
      return &other != &actor_ && &other != passes && actor_.meets(other) && !other.pieces.empty();
    });
    const btVector3 centre = feet_ + upward(settings_.height / 2);
    space_.convexSweepTest(&probe_, poseAt(centre), poseAt(centre + direction * reach), result);
    const btScalar free =
        result.hit ? result.hit->fraction * reach - kSkin / std::max(-result.hit->normal.dot(direction), 0.25)
                   : length;
    const btScalar travelled = std::clamp<btScalar>(free, 0, length);
    feet_ += direction * travelled;
    motion = direction * (length - travelled);
    return free < length ? result.hit : std::nullopt;
  }

  /// Follows what it stands on. Returns how far that lifted it.
  btScalar ride(const Actor& ground) {
    const btScalar before = feet_.y();
    btVector3 motion = ground.frame(actor_.footing->frame.invXform(feet_)) - feet_;
    for (int slides = 0; slides < kMaxSlides; ++slides) {
      const std::optional<SweepHit> hit = advance(motion, &ground);
      if (!hit) break;
      motion -= hit->normal * motion.dot(hit->normal);
    }
    return feet_.y() - before;
  }

  void leaveOverlaps() {
    for (int tries = 0; tries < kMaxSlides; ++tries) {
      actor_.place(poseAt(feet_));
      DeepestOverlap deepest(actor_);
      space_.contactTest(actor_.rigid.get(), deepest);
      if (!deepest.hit) return;
      touch(*deepest.hit);
      feet_ += deepest.hit->normal * deepest.depth;
    }
  }

  /// The round foot meets an edge at a steep angle, so there it asks for the slope just behind the edge.
  bool bears(const SweepHit& hit) const {
    if (hit.normal.y() >= leastUp_) return true;
    if (hit.normal.y() < 0.05 || hit.point.y() - feet_.y() > settings_.step + kSkin) return false;
    const btVector3 behind = hit.point - level(hit.normal).normalized() * (3 * kSkin);
    btCollisionWorld::ClosestRayResultCallback ray(behind + upward(10 * kSkin), behind - upward(5 * kSkin));
    btRigidBody& other = *hit.actor->rigid;
    btCollisionWorld::rayTestSingle(poseAt(ray.m_rayFromWorld), poseAt(ray.m_rayToWorld), &other,
                                    other.getCollisionShape(), other.getWorldTransform(), ray);
    return ray.hasHit() && ray.m_hitNormalWorld.normalized().y() >= leastUp_;
  }

  /// Goes up gentle slopes and along walls. Returns the walls.
  std::vector<SweepHit> slide(btVector3 motion) {
    std::vector<SweepHit> walls;
    const btVector3 wanted = motion;
    for (int slides = 0; slides < kMaxSlides && motion.dot(wanted) > 0; ++slides) {
      const std::optional<SweepHit> hit = advance(motion);
      if (!hit) break;
      motion.setY(0);
      if (hit->normal.y() >= std::max(leastUp_, 0.05)) {
        motion.setY(-hit->normal.dot(motion) / hit->normal.y());
        continue;
      }
      walls.push_back(*hit);
      if (level(hit->normal).fuzzyZero()) break;
      const btVector3 away = level(hit->normal).normalized();
      motion -= away * std::min(motion.dot(away), 0.0);
    }
    return walls;
  }

  /// `floor` is the height of what it stands on, if it `stands`.
  void walk(const btVector3& motion, bool stands, btScalar floor, btScalar dt) {
    const btVector3 start = feet_;
    std::vector<SweepHit> walls = slide(motion);
    if (!walls.empty() && stands && settings_.step > 0) {
      const btVector3 plain = std::exchange(feet_, start);
      btVector3 lift = upward(settings_.step + kSkin);
      advance(lift);
      std::vector<SweepHit> higherWalls = slide(motion);
      btVector3 drop = upward(std::min(start.y() - feet_.y(), 0.0) - kSkin);
      const std::optional<SweepHit> tread = advance(drop);
      const bool isStep = tread && tread->point.y() - floor <= settings_.step + kSkin && bears(*tread) &&
                          (feet_ - plain).dot(motion) > 0.01 * motion.length2();
      isStep ? void(walls = std::move(higherWalls)) : void(feet_ = plain);
    }
    for (const SweepHit& wall : walls) {
      touch(wall);
      push(wall, motion / dt, dt);
    }
  }

  void push(const SweepHit& wall, const btVector3& velocity, btScalar dt) const {
    if (wall.actor->role != Role::Dynamic || level(wall.normal).fuzzyZero()) return;
    btRigidBody& body = *wall.actor->rigid;
    const btVector3 into = -level(wall.normal).normalized();
    const btScalar impulse =
        std::min((velocity - body.getLinearVelocity()).dot(into) * body.getMass(), settings_.push * dt);
    if (!(impulse > 0)) return;
    body.activate();
    body.applyCentralImpulse(into * impulse);
  }

  /// Moves up or down. Returns false if a floor or a ceiling stopped it.
  bool fall(btScalar height) {
    const btScalar start = feet_.y();
    btVector3 motion = upward(height);
    std::optional<SweepHit> hit;
    for (int slides = 0; slides < kMaxSlides && (hit = advance(motion)); ++slides) {
      if (height < 0 && bears(*hit)) return standOn(*hit), false;
      touch(*hit);
      if (height > 0 && hit->normal.y() < -0.7) return false;
      motion -= hit->normal * motion.dot(hit->normal);
    }
    // It is wedged between steep things.
    if (hit && height < 0 && start - feet_.y() < -0.05 * height) return standOn(*hit), false;
    return true;
  }

  /// Stays on the ground when that falls away by no more than this.
  bool land(btScalar depth) {
    const btVector3 start = feet_;
    btVector3 motion = upward(-depth);
    const std::optional<SweepHit> hit = advance(motion);
    if (hit && bears(*hit)) return standOn(*hit), true;
    feet_ = start;
    return false;
  }

  void standOn(const SweepHit& hit) {
    touch(hit);
    actor_.footing = {hit.actor->node, hit.actor->frame, hit.point.y()};
  }

  void touch(const SweepHit& hit) {
    contacts_.touch(actor_, *hit.actor, hit.point, hit.normal,
                    std::max(-hit.normal.dot(toBullet(settings_.velocity)), 0.0));
  }

  Actor& actor_;
  Character& settings_;
  Space& space_;
  Contacts& contacts_;
  btScalar radius_;
  btCapsuleShape probe_;
  /// The least Y of the normal of a surface that it can stand on.
  btScalar leastUp_;
  btVector3 feet_;
};

}  // namespace

void moveCharacter(Actor& actor, const Actor* ground, Space& space, Contacts& contacts, btScalar dt) {
  Walk(actor, space, contacts).run(ground, dt);
}

}  // namespace diorama::physics
