/// @file
/// Rigid bodies, characters, triggers and joints. docs/guides/physics.md is the guide. A program that does
/// not call `enablePhysics` links no Bullet, and a plugin may use the components without linking anything.
#pragma once

#include <cstdint>
#include <diorama/components.hpp>
#include <vector>

namespace diorama {

class Game;

/// A node's shape for collisions. It stands still unless a Body is at or above it.
struct Collider {
  /// Auto is the node's own built-in shape, or else its meshes and those below it.
  enum class Shape : std::uint8_t { Auto, Box, Sphere, Capsule, Cylinder, Hull, Mesh };

  Shape shape = Shape::Auto;
  /// The sizes of the simple shapes, before the node's scale. One that is 0 fits the node's meshes.
  Vec3 size{0};
  float radius = 0;
  /// From end to end, along Y.
  float height = 0;
  /// Moves the shape, in the node's space.
  Vec3 offset{0};
  /// A glTF file whose meshes stand in for the node's.
  AssetPath model;
  /// A trigger stops nothing. It and what meets it get the events `enter` and `exit`.
  bool trigger = false;
  /// A pair of colliders has the geometric mean of their frictions.
  float friction = 0.5F;
  /// The share of its speed that a thing keeps in a bounce. A pair has the greater.
  float bounce = 0;
  /// Sets of 64 bits, so -1 is all. Two things meet only if the `mask` of each has a bit of the other's
  /// `layer`.
  std::int64_t layer = 1;
  std::int64_t mask = -1;
};

/// Makes the colliders at and below a node one rigid body, which moves the node.
struct Body {
  /// In kilograms.
  float mass = 1;
  /// A kinematic body follows its node and its velocities, and pushes others. Nothing pushes it.
  bool kinematic = false;
  /// The velocity of the centre of mass, in metres a second and in world space. Each step writes both
  /// velocities.
  Vec3 velocity{0};
  /// In degrees a second, about the world's axes.
  Vec3 angularVelocity{0};
  /// Both velocities fall by the factor exp(-damping) in a second.
  float damping = 0;
  /// Whether collisions leave its rotation alone.
  bool upright = false;
};

/// An upright capsule with its feet at the node, which walks by its velocity. Scale does not change it.
struct Character {
  float radius = 0.4F;
  float height = 1.8F;
  /// The highest step that it walks up, in metres.
  float step = 0.3F;
  /// The steepest slope that it stands on, in degrees.
  float slope = 45;
  /// In metres a second. Gravity is added to it, and a floor or a ceiling ends its vertical part.
  Vec3 velocity{0};
  /// Whether it stood on something after the last step.
  bool grounded = false;
  /// The force with which it pushes bodies, in newtons.
  float push = 500;
  /// `layer` and `mask` work as those of a Collider do.
  std::int64_t layer = 1;
  std::int64_t mask = -1;
};

/// Ties the body at or above a node to another, or to the world.
struct Joint {
  /// A hinge turns about the axis, a slider moves along it, and a ball turns freely.
  enum class Kind : std::uint8_t { Fixed, Hinge, Slider, Ball };

  Kind kind = Kind::Fixed;
  /// The node at the other end; null is the world. A node with no Body, Character or Collider of its own also
  /// marks the pivot.
  NodeId to;
  /// The axis of a hinge or a slider, in the node's space.
  Vec3 axis{0, 1, 0};
  /// The pivot in the node's space, unless `to` marks it.
  Vec3 pivot{0};
  /// The least and the greatest `position`; empty for no limits.
  std::vector<float> limits;
  /// The speed that a motor holds, in degrees or metres a second; 0 for no motor.
  float motor = 0;
  /// The motor's greatest torque or force, in newton metres or newtons.
  float strength = 1000;
  /// How far a hinge has turned, in degrees, or a slider has moved, in metres. Each step writes it. In a file
  /// it says where the joint stands in the pose that the file gives.
  float position = 0;
  /// The first step writes where the joint's two ends are, so that it holds the same after a saved game is
  /// loaded. Empty it to take the present pose as the one to hold.
  std::vector<float> ends;
};

/// Registers the four components, and simulates them in each frame that plays, as the system "physics" of
/// FramePhase::AfterAspects. A program's or a script's own type of one of these names wins.
void enablePhysics(Game& game);

}  // namespace diorama
