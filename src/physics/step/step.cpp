#include "physics/step/step.hpp"

#include <algorithm>
#include <cmath>

#include "physics/step/character.hpp"

namespace diorama::physics {
namespace {

/// A longer frame is cut into steps of at most this many seconds, and at most this many.
constexpr double kLongestStep = 1.0 / 50;
constexpr double kMostSteps = 120;

/// Moves and turns a node so that it has this frame in the world. Its own scale stays.
void placeNode(World& world, const Actor& actor, const btTransform& frame) {
  const DVec3 position = toDVec(frame.getOrigin());
  if (actor.role == Role::Character) return void(world.setExactWorldPosition(actor.node, position));
  Transform local = world.transform(actor.node);
  const Transform wanted{position, toQuat(frame.getRotation()), actor.scale};
  if (actor.depth == 0 && local.scale.x > 0 && local.scale.y > 0 && local.scale.z > 0) {
    world.setExactPosition(actor.node, position);
    return world.setRotation(actor.node, wanted.rotation);
  }
  const std::optional<Affine> toParent = inverse(world.worldMatrix(world.parent(actor.node)));
  if (!toParent) return;
  const Affine matrix = *toParent * toAffine(wanted);
  isFar(position) || isFar(toParent->position()) ? void(world.setExactWorldPosition(actor.node, position))
                                                 : world.setPosition(actor.node, matrix.position());
  world.setRotation(actor.node,
                    lookRotation(-matrix.axis(2) / local.scale.z, matrix.axis(1) / local.scale.y));
}

class Step {
 public:
  Step(Actors& actors, World& world, double dt)
      : actors_(actors), space_(actors.space), world_(world), dt_(dt) {}

  void run() {
    mendComponents();
    driveKinematicBodies();
    takeGravity();
    actors_.stirred |= actors_.joints.wakeMotors();
    for (const NodeId node : std::exchange(actors_.dragged, {})) {
      if (Actor* actor = actors_.solidOf(node); actor != nullptr && actor->role == Role::Dynamic)
        willWrite(*actor);
    }
    actors_.contacts.beginStep();
    actors_.stirred |= actors_.holds.update(dt_, actors_.stirred);
    const bool stepped = std::exchange(actors_.stirred, false);
    if (stepped) moveBodies();
    actors_.reportCrowding();
    moveCharacters();
    writeBack();
    if (space_.triggers.getNumCollisionObjects() > 0) space_.refitBodies();
    actors_.contacts.endStep(actors_.moved, stepped);
    for (Actor* actor : std::exchange(actors_.moved, {})) {
      actor->listed = actor->written = false;
      actor->before = actor->rigid->getWorldTransform();
    }
  }

 private:
  /// Taking up changes only reads the world, so what it found wrong is put right here.
  void mendComponents() {
    actors_.joints.writeComponents();
    for (const NodeId node : std::exchange(actors_.badSpeeds, {})) {
      if (auto* body = world_.modify<Body>(node)) body->velocity = body->angularVelocity = Vec3(0);
      if (auto* character = world_.modify<Character>(node)) character->velocity = Vec3(0);
    }
  }

  void driveKinematicBodies() {
    for (const auto& [serial, actor] : actors_.driven) {
      // The node may have moved with a parent that is driven too.
      const btTransform frame = poseOf(world_, actor->node, world_.worldTransform(actor->node));
      btTransform next;
      btTransformUtil::integrateTransform(frame, toBullet(actor->body.velocity),
                                          toBullet(actor->body.angularVelocity) * btRadians(1), dt_, next);
      actor->body.angularVelocity == Vec3(0)
          ? void(world_.setExactWorldPosition(actor->node, toDVec(next.getOrigin())))
          : placeNode(world_, *actor, next);
    }
    actors_.sync();

    for (Actor* actor : std::exchange(actors_.pushing, {}))
      setMotion(*actor, {0, 0, 0}, {0, 0, 0}, ISLAND_SLEEPING);
    for (Actor* actor : actors_.moved) {
      if ((actor->role != Role::Kinematic && actor->role != Role::Still) ||
          actor->before == actor->rigid->getWorldTransform())
        continue;
      btVector3 velocity;
      btVector3 turn;
      btTransformUtil::calculateVelocity(actor->before, actor->rigid->getWorldTransform(), dt_, velocity,
                                         turn);
      setMotion(*actor, velocity, turn, ACTIVE_TAG);
      actors_.pushing.push_back(actor);
    }
  }

  /// One that is active wakes the bodies that touch it.
  static void setMotion(Actor& actor, const btVector3& velocity, const btVector3& turn, int state) {
    if (actor.role == Role::Dynamic) return;
    actor.rigid->setLinearVelocity(velocity);
    actor.rigid->setAngularVelocity(turn);
    actor.rigid->forceActivationState(state);
  }

  void takeGravity() {
    const btVector3 gravity = toBullet(world_.environment().gravity);
    if (gravity == space_.getGravity()) return;
    // Bullet passes over the bodies that it cannot wake, as those are that a cell holds still.
    space_.forEachBody([&](Actor& actor) {
      actor.rigid->activate();
      actor.rigid->setGravity(gravity);
    });
    space_.setGravity(gravity);
    actors_.stirred = true;
  }

  /// Gives actors to the dormant colliders that this one can reach in the frame.
  void wakeDormantNear(const Actor& actor, const btVector3& velocity) {
    if (actor.pieces.empty() || !actors_.hasDormant()) return;
    btVector3 low;
    btVector3 high;
    actor.rigid->getAabb(low, high);
    // It may be struck, or carried, and so go farther than its own speed would take it.
    const btScalar reach = 2 + 2 * (velocity.length() + space_.getGravity().length() * dt_) * dt_;
    actors_.wakeIn(low - btVector3(reach, reach, reach), high + btVector3(reach, reach, reach));
  }

  void moveBodies() {
    if (actors_.hasDormant()) {
      std::vector<const Actor*> awake;
      space_.forEachBody([&](const Actor& actor) {
        if (actor.rigid->isActive()) awake.push_back(&actor);
      });
      for (const Actor* actor : awake) wakeDormantNear(*actor, actor->rigid->getLinearVelocity());
    }
    space_.onAwake = [this](Actor& actor) { willWrite(actor); };
    const int steps = static_cast<int>(std::min(std::ceil(dt_ / kLongestStep), kMostSteps));
    for (int i = 0; i < steps; ++i) {
      space_.stepSimulation(dt_ / steps, 0);
      actors_.contacts.touchManifolds();
    }
    for (Actor* actor : toWrite_) actor->frame = actor->rigid->getWorldTransform() * actor->toFrame;
    actors_.stirred |= !toWrite_.empty();
  }

  void moveCharacters() {
    if (!actors_.characters.empty()) space_.refitBodies();
    for (const auto& [serial, actor] : std::map(actors_.characters)) {
      if (actors_.holds.stops(*actor, dt_)) {
        actor->footing.reset();
        continue;
      }
      wakeDormantNear(*actor, toBullet(actor->character.velocity));
      const btVector3 start = actor->frame.getOrigin();
      const Character was = actor->character;
      moveCharacter(*actor, actor->footing ? actors_.solidOf(actor->footing->node) : nullptr, space_,
                    actors_.contacts, dt_);
      const bool hasMoved = start != actor->frame.getOrigin();
      if (hasMoved || was.velocity != actor->character.velocity || was.grounded != actor->character.grounded)
        willWrite(*actor);
      // Even one that stands may be pushing a body.
      actors_.stirred |= hasMoved || actor->character.velocity != Vec3(0);
      if (!hasMoved) continue;
      space_.wakeAround(*actor);
      space_.refit(*actor);
    }
  }

  void willWrite(Actor& actor) {
    if (!std::exchange(actor.written, true)) toWrite_.push_back(&actor);
    actors_.noteMoved(actor);
  }

  void write(Actor& actor) {
    placeNode(world_, actor, actor.frame);
    if (actor.role == Role::Character) {
      Character& character = *world_.modify<Character>(actor.node);
      character.velocity = actor.character.velocity;
      character.grounded = actor.character.grounded;
      return;
    }
    if (actor.depth > 0) actor.local = world_.transform(actor.node);
    if (actor.held) return;
    // One that is about to fall asleep will not be written again.
    const bool rests = actor.rigid->wantsSleeping();
    Body& body = *world_.modify<Body>(actor.node);
    body.velocity = actor.body.velocity = rests ? Vec3(0) : toVec(actor.rigid->getLinearVelocity());
    body.angularVelocity = actor.body.angularVelocity =
        rests ? Vec3(0) : toVec(actor.rigid->getAngularVelocity() * btDegrees(1));
    actors_.joints.writePositions(actor);
  }

  void writeBack() {
    while (!toWrite_.empty()) {
      // A node's place is relative to its parent's.
      if (!std::ranges::is_sorted(toWrite_, {}, &Actor::depth))
        std::ranges::stable_sort(toWrite_, {}, &Actor::depth);
      for (Actor* actor : toWrite_) write(*actor);
      const std::vector<Actor*> carried = actors_.syncAfterWriting();
      if (carried.empty()) break;
      for (Actor* actor : carried) willWrite(*actor);
    }
    for (std::size_t i = 0; actors_.hasDormant() && i < actors_.moved.size(); ++i) {
      if (actors_.moved[i]->isMover() && actors_.moved[i]->role != Role::Dynamic)
        wakeDormantNear(*actors_.moved[i], {0, 0, 0});
    }
  }

  Actors& actors_;
  Space& space_;
  World& world_;
  double dt_;
  std::vector<Actor*> toWrite_;
};

}  // namespace

void step(Actors& actors, World& world, double dt) {
  if (dt > 0) Step(actors, world, dt).run();
}

}  // namespace diorama::physics
