/// Keeps moving things still where a cell has yet to load, so that nothing falls through the ground.
#pragma once

#include <diorama/stream.hpp>
#include <map>
#include <unordered_set>

#include "physics/actors/joints.hpp"

namespace diorama::physics {

class Holds {
 public:
  Holds(Streaming streaming, Space& space, const Joints& joints)
      : streaming_(streaming), space_(space), joints_(joints) {}

  /// Call it before each step. Holds the bodies that must wait and lets the others go, and returns whether
  /// any goes on. `stirred` is false while all that are not held sleep.
  bool update(btScalar dt, bool stirred);
  /// Whether a character must stand still in this step.
  bool stops(const Actor& character, btScalar dt) const;
  /// Has the next `update` look at the held bodies again, though no cell has changed.
  void reconsider() { seen_ = 0; }
  /// For an actor that is about to go or be built anew.
  void forget(Actor& actor);

 private:
  bool awaitsGround(const Actor& actor, const btVector3& velocity, btScalar dt) const;

  Streaming streaming_;
  Space& space_;
  const Joints& joints_;
  /// By `serial`.
  std::map<std::uint64_t, Actor*> held_;
  /// Streaming::version in this step, and when the held bodies were last looked at.
  std::uint64_t version_ = 0;
  std::uint64_t seen_ = 0;
};

}  // namespace diorama::physics
