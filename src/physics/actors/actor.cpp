#include "physics/actors/actor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace diorama::physics {
namespace {

/// A body that is slower than this for two seconds falls asleep; in metres and radians a second.
constexpr btScalar kSleepSpeed = 0.04;
constexpr btScalar kSleepTurn = 0.08;

/// The children are placed so that `centre` becomes the origin.
std::unique_ptr<btCompoundShape> compoundOf(const std::vector<Piece>& pieces, const btTransform& centre) {
  auto compound = std::make_unique<btCompoundShape>(true, static_cast<int>(pieces.size()));
  for (const Piece& piece : pieces)
    compound->addChildShape(centre.inverseTimes(piece.pose), piece.shape->bullet.get());
  return compound;
}

/// The mass is spread evenly over the pieces' volumes.
void findPrincipalAxes(const std::vector<Piece>& pieces, btScalar mass, btTransform& centre,
                       btVector3& inertia) {
  btScalar volume = 0;
  for (const Piece& piece : pieces) volume += piece.shape->volume;
  std::vector<btScalar> masses;
  masses.reserve(pieces.size());
  for (const Piece& piece : pieces) masses.push_back(mass * piece.shape->volume / volume);
  compoundOf(pieces, btTransform::getIdentity())
      ->calculatePrincipalAxisTransform(masses.data(), centre, inertia);
}

}  // namespace

void Actor::build() {
  const btScalar mass = role == Role::Dynamic ? body.mass : 0;
  btTransform centre = btTransform::getIdentity();
  // With no collider it turns as a ball of 25 cm does.
  btVector3 inertia = btVector3(1, 1, 1) * mass / 40;
  ownShape = pieces.empty() ? std::make_unique<btEmptyShape>() : nullptr;
  if (pieces.size() == 1) {
    centre = pieces[0].pose;
    if (mass > 0) pieces[0].shape->bullet->calculateLocalInertia(mass, inertia);
  } else if (pieces.size() > 1) {
    if (mass > 0) findPrincipalAxes(pieces, mass, centre, inertia);
    ownShape = compoundOf(pieces, centre);
  }
  toFrame = centre.inverse();
  innerRadius = BT_LARGE_FLOAT;
  for (const Piece& piece : pieces) innerRadius = std::min(innerRadius, piece.shape->innerRadius);

  btRigidBody::btRigidBodyConstructionInfo info(
      mass, nullptr, ownShape ? ownShape.get() : pieces[0].shape->bullet.get(), inertia);
  info.m_startWorldTransform = before = frame * centre;
  // Bullet multiplies the two frictions of a pair.
  info.m_friction = std::sqrt(friction);
  info.m_linearDamping = info.m_angularDamping = 1 - std::exp(-static_cast<double>(body.damping));
  info.m_linearSleepingThreshold = kSleepSpeed;
  info.m_angularSleepingThreshold = kSleepTurn;
  rigid = std::make_unique<btRigidBody>(info);
  rigid->setUserPointer(this);
  if (role != Role::Dynamic)
    rigid->setCollisionFlags(rigid->getCollisionFlags() | btCollisionObject::CF_KINEMATIC_OBJECT);
  if (body.upright) rigid->setAngularFactor(0);
}

void Actor::place(const btTransform& to) {
  frame = to;
  rigid->setWorldTransform(frame * toFrame.inverse());
  rigid->setInterpolationWorldTransform(rigid->getWorldTransform());
  rigid->updateInertiaTensor();
}

void Actor::setHeld(bool holds) {
  if (holds) held = rigid->getInvInertiaDiagLocal();
  rigid->setMassProps(holds ? 0 : body.mass, {0, 0, 0});
  if (!holds) rigid->setInvInertiaDiagLocal(*std::exchange(held, std::nullopt));
  rigid->updateInertiaTensor();
  rigid->setLinearVelocity(toBullet(holds ? Vec3(0) : body.velocity));
  rigid->setAngularVelocity(toBullet(holds ? Vec3(0) : body.angularVelocity) * btRadians(1));
  rigid->forceActivationState(holds ? ISLAND_SLEEPING : ACTIVE_TAG);
  rigid->setDeactivationTime(0);
}

btScalar ActorSpec::reachInFloats() const {
  // A far coordinate is kept about as well as a float of this size.
  constexpr float kLikeFar = 64;
  const auto reachOf = [](Vec3 point) {
    return glm::length(
        glm::mix(point, Vec3(kLikeFar), glm::greaterThanEqual(glm::abs(point), Vec3(kFarDistance))));
  };
  const Vec3 inWorld = toVec(frame.getOrigin());
  return isFar(inWorld) ? reachOf(inWorld) + reachOf(local.position) : frame.getOrigin().length();
}

bool buildsAlike(const ActorSpec& a, const ActorSpec& b) {
  const btScalar distance = a.reachInFloats();
  const auto samePiece = [&](const Piece& x, const Piece& y) {
    return x.shape == y.shape && samePose(x.pose, y.pose, distance + x.pose.getOrigin().length());
  };
  return a.role == b.role && a.friction == b.friction && a.bounce == b.bounce && a.layer == b.layer &&
         a.mask == b.mask && a.owner == b.owner && std::ranges::equal(a.pieces, b.pieces, samePiece) &&
         (a.role != Role::Dynamic || (a.body.mass == b.body.mass && a.body.damping == b.body.damping &&
                                      a.body.upright == b.body.upright));
}

}  // namespace diorama::physics
