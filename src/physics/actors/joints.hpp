/// Keeps Bullet's constraints in step with the `Joint` components.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "physics/step/space.hpp"

namespace diorama::physics {

class Joints {
 public:
  /// Gives a node's body, character or lone collider; null if it has none.
  using FindActor = std::function<Actor*(NodeId)>;

  Joints(World& world, Space& space, Problems& problems, FindActor findActor)
      : world_(world), space_(space), problems_(problems), findActor_(std::move(findActor)) {}

  /// Makes, changes or drops the node's joint. Call it once the actors are up to date.
  void refresh(NodeId node);
  /// Takes the joints off an actor that is about to go or be built anew, and returns their nodes.
  std::vector<NodeId> release(Actor& actor);
  /// The nodes of the joints that a change to this node, or to a part of it, may concern.
  void appendConcerned(NodeId instance, std::vector<NodeId>& nodes) const;
  std::vector<NodeId> all() const;
  /// The joints whose other node is in a cell that is not loaded, and their own bodies.
  void appendWaiting(std::vector<NodeId>& nodes) const {
    nodes.insert(nodes.end(), waiting_.begin(), waiting_.end());
  }
  std::unordered_set<const Actor*> waitingActors() const;
  /// For an actor that code has moved: takes its joints with the world along, and wakes what is joined to it.
  void carry(const Actor& actor, const btTransform& move);
  /// Keeps the bodies of running motors awake, however slow those are. Returns whether there are any.
  bool wakeMotors();
  /// Writes the `position` of an actor's joints.
  void writePositions(const Actor& actor);
  /// Writes the `ends` of new joints, and takes the component off each whose other node was removed, so that
  /// no save ties it to the world.
  void writeComponents();

 private:
  struct Link {
    /// As it was last read or written.
    Joint settings;
    Actor* own = nullptr;
    /// Null for the world.
    Actor* other = nullptr;
    /// Null while it has nothing to hold.
    std::unique_ptr<btGeneric6DofSpring2Constraint> constraint{};
    /// Its own end in the frame of its node, and the other in that of `to`, or else of the world.
    btTransform inNode = btTransform::getIdentity();

    btTransform inTarget = btTransform::getIdentity();
    bool broken = false;
  };

  void detach(NodeId node, Link& link);
  void findEnds(NodeId node, Link& link);
  void attach(NodeId node, Link& link);
  void tune(Link& link) const;
  bool isValid(NodeId node, const Joint& joint, const Actor* own);
  void watch(NodeId node, NodeId watched, bool watches);

  World& world_;
  Space& space_;
  Problems& problems_;
  FindActor findActor_;
  std::unordered_map<NodeId, Link> links_;
  /// The joints' nodes, by the instances of those nodes and of their targets.
  std::unordered_map<NodeId, std::vector<NodeId>> watchers_;
  /// The joints whose components are out of date, and those with a motor.
  std::vector<NodeId> unwritten_;
  std::unordered_set<NodeId> motors_;
  std::unordered_set<NodeId> waiting_;
};

}  // namespace diorama::physics
