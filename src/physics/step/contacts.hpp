/// Finds what has begun or ceased to touch, and sends `enter`, `exit` and `collide`.
#pragma once

#include <algorithm>
#include <diorama/game.hpp>
#include <map>
#include <set>
#include <span>

#include "physics/step/space.hpp"

namespace diorama::physics {

class Contacts {
 public:
  Contacts(Game& game, Space& space) : game_(game), space_(space) {}

  /// Notes that two solid actors touch in this step. `normal` points from `b` to `a`.
  void touch(const Actor& a, const Actor& b, const btVector3& point, const btVector3& normal,
             btScalar impulse);
  /// Notes Bullet's contacts.
  void touchManifolds();
  /// Call it before an actor goes. What it overlapped gets `exit` at the end of the next step.
  void forget(Actor& actor);
  void beginStep() { heard_ = game_.hears("collide"); }
  /// `moved` are the actors that came or moved since the last step. `stepped` is whether Bullet ran.
  void endStep(std::span<Actor* const> moved, bool stepped);

 private:
  /// The serials of two actors, the lower first.
  using Pair = std::pair<std::uint64_t, std::uint64_t>;
  struct Touch {
    NodeId a;
    NodeId b;
    DVec3 point;
    Vec3 normal;
    float impulse = 0;
  };
  struct Crossing {
    std::string_view event;
    NodeId a;
    NodeId b;
  };

  static Pair pairOf(const Actor& a, const Actor& b) { return std::minmax(a.serial, b.serial); }
  bool isInside(Actor& mover, Actor& other);
  void updateOverlaps(Actor& actor);
  void sendCollisions();
  bool touchedBefore(Pair pair) const {
    return ofBodiesBefore_.contains(pair) || notedBefore_.contains(pair);
  }

  Game& game_;
  Space& space_;
  bool heard_ = false;
  /// What `touch` has noted in this step, and in the last.
  std::map<Pair, Touch> touches_;
  std::set<Pair> notedBefore_;
  /// The pairs that touch in this step of Bullet's, and in its last.
  std::set<Pair> ofBodies_;
  std::set<Pair> ofBodiesBefore_;
  /// The pairs of a trigger and another actor that were tested in this step.
  std::set<Pair> tested_;
  /// Those that passed right through a trigger in the last step. They leave it in this one, moved or not.
  std::vector<Actor*> passers_;
  std::vector<Crossing> exits_;
  std::vector<Crossing> entries_;
};

}  // namespace diorama::physics
