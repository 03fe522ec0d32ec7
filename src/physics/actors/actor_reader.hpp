/// Works out the actors that a node stands for.
#pragma once

#include <optional>

#include "physics/actors/actor.hpp"

namespace diorama::physics {

/// The nearest node at or above this one that has a Body or a Character; null if there is none.
NodeId ownerOf(const World& world, NodeId node);
/// Whether the simulation can take it for a velocity.
bool isSaneSpeed(Vec3 velocity);

class ActorReader {
 public:
  ActorReader(World& world, Problems& problems)
      : world_(world), problems_(problems), colliders_(world, problems) {}

  /// The node's body, character or lone collider. `owner` is what `ownerOf` gives, and `present` is the actor
  /// that the node has now, or null.
  std::optional<ActorSpec> solidOf(NodeId node, NodeId owner, const Actor* present);
  std::optional<ActorSpec> triggerOf(NodeId node, NodeId owner);
  ColliderReader& colliders() { return colliders_; }

 private:
  ActorSpec specAt(NodeId node, Role role) const;
  void addCollider(NodeId node, const Collider& collider, ActorSpec& spec);
  void addMembers(NodeId node, ActorSpec& spec);
  std::optional<ActorSpec> characterOf(NodeId node, const Character& character);
  std::optional<ActorSpec> bodyOf(NodeId node, const Body& body, const Actor* present);
  void checkBody(NodeId node, ActorSpec& spec);

  const World& world_;
  Problems& problems_;
  ColliderReader colliders_;
};

}  // namespace diorama::physics
