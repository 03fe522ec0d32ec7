/// One object of the simulation: a body with its colliders, a character, a lone collider or a trigger.
#pragma once

#include <diorama/physics.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "physics/shapes/collider_reader.hpp"

namespace diorama::physics {

enum class Role : std::uint8_t { Still, Kinematic, Dynamic, Character, Trigger };

/// What the nodes say of an actor.
struct ActorSpec {
  Role role = Role::Still;
  /// The node's place in the world, and the scale that this leaves out.
  btTransform frame = btTransform::getIdentity();
  Vec3 scale{1};
  /// The node's own transform, which tells its own moves from those of its parents.
  Transform local{};
  /// In the frame.

  std::vector<Piece> pieces;
  /// These come from the first collider.
  float friction = 0.5F;
  float bounce = 0;
  std::int64_t layer = 1;
  std::int64_t mask = -1;
  /// The components, as they were last read or written. Each counts for its own roles.
  Body body;
  Character character;
  /// For a trigger: the node with the body or character that carries it, if any.
  NodeId owner;
  /// How many ancestors the node has.
  int depth = 0;
  /// The nodes whose colliders it has taken or suppressed, and all whose changes may change it.
  std::vector<NodeId> members;
  std::vector<NodeId> sources;

  /// How large the floats are that the frame has passed through; see samePose.
  btScalar reachInFloats() const;
};

/// What a character stands on.
struct Footing {
  NodeId node;
  /// That actor's frame when the character last moved.
  btTransform frame;
  /// The height at which they touch.
  btScalar height = 0;
};

struct Actor : ActorSpec {
  static Actor& of(const btCollisionObject* object) { return *static_cast<Actor*>(object->getUserPointer()); }
  static Actor& of(const btBroadphaseProxy* proxy) {
    return of(static_cast<btCollisionObject*>(proxy->m_clientObject));
  }

  /// Makes `rigid` anew from the spec.
  void build();
  /// Moves it at once.
  void place(const btTransform& to);
  /// Makes a dynamic body as immovable as a wall, or lets it go on with the velocities in `body`.
  void setHeld(bool holds);
  /// Whether their layers let them meet.
  bool meets(const Actor& other) const { return (layer & other.mask) != 0 && (other.layer & mask) != 0; }
  /// Whether it sets off triggers, or as a trigger hears things that stand still.
  bool isMover() const {
    return role == Role::Trigger ? static_cast<bool>(owner) : role != Role::Still || wasMoved;
  }

  NodeId node;
  /// Rises with each actor that is made. Whatever is in this order is the same on every run.
  std::uint64_t serial = 0;
  std::unique_ptr<btCollisionShape> ownShape;
  std::unique_ptr<btRigidBody> rigid;
  /// From `rigid`, whose origin is the centre of mass, to the frame.
  btTransform toFrame = btTransform::getIdentity();
  /// It may pass through something in a step that takes it farther than this.
  btScalar innerRadius = 0;
  /// Where `rigid` was after the last step.
  btTransform before = btTransform::getIdentity();
  /// Whether it is in the list of those that moved in this frame.
  bool listed = false;
  /// Whether this step has written its place to its node.
  bool written = false;
  /// Whether its node has been moved during play.
  bool wasMoved = false;
  /// While it is held: the inverse inertia that `rigid` had.
  std::optional<btVector3> held;
  std::optional<Footing> footing;
  /// The triggers that it is in, or for a trigger all that is in it; by `serial`.
  std::vector<Actor*> overlaps;
  /// The nodes of the joints that hold it.
  std::vector<NodeId> joints;
};

/// Whether `rigid` would come out the same for both, apart from its place and its velocities.
bool buildsAlike(const ActorSpec& a, const ActorSpec& b);

}  // namespace diorama::physics
