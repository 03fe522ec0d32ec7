/// Bullet, in double precision, and the ways between its maths and Diorama's.
#pragma once

#include <btBulletDynamicsCommon.h>

#include <diorama/math.hpp>
#include <diorama/world.hpp>
#include <glm/gtc/quaternion.hpp>

namespace diorama::physics {

inline btVector3 toBullet(Vec3 v) { return {v.x, v.y, v.z}; }
inline btVector3 toBullet(DVec3 v) { return {v.x, v.y, v.z}; }
inline btQuaternion toBullet(Quat q) { return btQuaternion(q.x, q.y, q.z, q.w).normalized(); }
inline Vec3 toVec(const btVector3& v) { return {v.x(), v.y(), v.z()}; }
inline DVec3 toDVec(const btVector3& v) { return {v.x(), v.y(), v.z()}; }
inline Quat toQuat(const btQuaternion& q) { return Quat(glm::dquat(q.w(), q.x(), q.y(), q.z())); }

/// A transform without its scale.
inline btTransform poseOf(const Transform& transform) {
  return btTransform(toBullet(transform.rotation), toBullet(transform.position));
}
inline btTransform poseAt(const btVector3& position) {
  return btTransform(btMatrix3x3::getIdentity(), position);
}

/// The pose of a node from its world matrix taken apart, with all the digits of a far position.
inline btTransform poseOf(const World& world, NodeId node, const Transform& inWorld) {
  btTransform pose = poseOf(inWorld);
  if (isFar(inWorld.position)) pose.setOrigin(toBullet(world.exactWorldPosition(node)));
  return pose;
}

inline bool allFinite(Vec3 v) { return !glm::any(glm::isnan(v) || glm::isinf(v)); }

/// Whether two poses differ by no more than their way through floats explains. `distance` is how far from
/// the origin they were worked out.
inline bool samePose(const btTransform& a, const btTransform& b, btScalar distance) {
  constexpr btScalar kNoise = 1e-6;
  const btMatrix3x3 turn = a.getBasis() - b.getBasis();
  return a.getOrigin().distance(b.getOrigin()) <= kNoise * (1 + distance) &&
         turn[0].length2() + turn[1].length2() + turn[2].length2() <= 25 * kNoise * kNoise;
}

}  // namespace diorama::physics
