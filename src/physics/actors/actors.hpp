/// The actors of a world. It follows the change log, so it costs what changed.
#pragma once

#include <diorama/game.hpp>
#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "physics/actors/actor_reader.hpp"
#include "physics/actors/dormant.hpp"
#include "physics/actors/joints.hpp"
#include "physics/step/contacts.hpp"
#include "physics/step/holds.hpp"

namespace diorama::physics {

class Actors {
  /// By `serial`. They are declared first, since the space looks at them as it goes.
  std::map<std::uint64_t, std::unique_ptr<Actor>> all_;

 public:
  Actors(Game& game, Problems& problems);

  /// Takes up every change to the world so far. It writes nothing.
  void sync();
  /// The same for the changes that are only the simulation's own, after it has written to the nodes. Returns
  /// the bodies and characters that were carried along by their parents, and must be written back again.
  std::vector<Actor*> syncAfterWriting();
  /// Gives actors to the dormant colliders in a box, or on the way of one of this half size.
  void wakeIn(const btVector3& low, const btVector3& high);
  void wakeAlong(const btVector3& from, const btVector3& to, const btVector3& half);
  bool hasDormant() const { return !dormant_.empty(); }

  Actor* solidOf(NodeId node) const;
  const std::map<std::uint64_t, std::unique_ptr<Actor>>& all() const { return all_; }
  /// Lists an actor in `moved`, once.
  void noteMoved(Actor& actor);
  /// Reports it once if so many bodies overlap that some miss their contacts.
  void reportCrowding();

  Space space;
  Contacts contacts;
  Joints joints;
  Holds holds;
  /// The actors that have come or moved since the last step.
  std::vector<Actor*> moved;
  /// The characters, and the kinematic bodies that have a velocity; by `serial`.
  std::map<std::uint64_t, Actor*> characters;
  std::map<std::uint64_t, Actor*> driven;
  /// Those that were given a velocity for the last step, since their nodes had moved.
  std::vector<Actor*> pushing;
  /// The dynamic bodies whose nodes a kinematic parent has dragged along. The next step puts the nodes back.
  std::vector<NodeId> dragged;
  /// The nodes whose velocities the simulation could not take.
  std::vector<NodeId> badSpeeds;
  /// Whether something has changed that may have woken a body.
  bool stirred = false;

 private:
  using ByNode = std::unordered_map<NodeId, Actor*>;

  bool hasComponents(NodeId node) const;
  void scan();
  using Colliders = std::vector<std::pair<NodeId, const Collider*>>;
  /// Returns a box around those that it could make dormant, and marks the others.
  Bounds makeDormant(Colliders still);
  void makeArrivalsDormant();
  void follow(const Change& change);
  void wakeDormantAt(NodeId node, bool withParts);
  void markWatchers(NodeId node);
  void refreshMarked();
  void refresh(NodeId node);
  void update(NodeId node, std::optional<ActorSpec> spec, ByNode& byNode);
  void rebuild(Actor& actor, ActorSpec spec);
  void adjust(Actor& actor, ActorSpec spec);
  bool isJump(const Actor& actor, const btTransform& to) const;
  bool isDragged(const Actor& actor) const;
  void takeVelocities(Actor& actor, bool changed);
  void takeOut(Actor& actor);
  void drop(Actor& actor);
  void watch(Actor& actor, bool watches);

  Game& game_;
  World& world_;
  Problems& problems_;
  ActorReader reader_;
  Dormant dormant_;
  ByNode solids_;
  ByNode triggers_;
  /// The actors by the nodes in their `sources`, and by those nodes' instances.
  std::unordered_map<NodeId, std::vector<Actor*>> watchers_;
  std::unordered_map<NodeId, std::unordered_set<Actor*>> watchersOfInstance_;
  /// The nodes whose actors and joints must be looked at again.
  std::vector<NodeId> marked_;
  std::vector<NodeId> markedJoints_;
  /// The parent of the last changed node whose ancestors' dormant colliders were woken.
  NodeId climbedFrom_;
  ChangeCursor cursor_{.listScenes = true};
  std::uint64_t lastSerial_ = 0;
  bool reportedCrowding_ = false;
  /// Streaming::version at the last `sync`.
  std::uint64_t cellsVersion_ = 0;
};

}  // namespace diorama::physics
