/// @file
/// What Game::cast and Game::overlap take, and the interface of the engine that answers them.
#pragma once

#include <cstdint>
#include <diorama/ids.hpp>
#include <diorama/math.hpp>
#include <diorama/view.hpp>
#include <optional>
#include <vector>

namespace diorama {

/// A shape to test against the colliders, around its centre. The default is a ray, or a point.
struct CastShape {
  /// A capsule and a cylinder stand along Y.
  enum class Kind : std::uint8_t { Ray, Sphere, Box, Capsule, Cylinder };

  Kind kind = Kind::Ray;
  float radius = 0.5F;
  /// The length of a capsule or a cylinder, from end to end.
  float height = 2;
  /// The width, height and depth of a box.
  Vec3 size{1};
  Quat rotation{1, 0, 0, 0};
};

/// Which colliders a cast or an overlap may find.
struct CastOptions {
  /// Only those whose `layer` has one of these bits.
  std::int64_t mask = -1;
  /// Whether triggers count too.
  bool triggers = false;
  /// Leaves out this node's own collider, and the body or character that the node belongs to.
  NodeId ignore{};
  /// The shape's places and the point of a hit are measured from here; see `originNear`.
  DVec3 origin{0};
};

/// What a Game needs of a physics engine, which steps itself as a system. `enablePhysics` installs Diorama's.
/// A later version may add calls, but none that an engine must implement.
class PhysicsEngine {
 public:
  virtual ~PhysicsEngine() = default;

  /// As Game::cast. The arguments are finite, and the sizes positive.
  virtual std::optional<Hit> cast(const CastShape& shape, Vec3 from, Vec3 to, const CastOptions& options) = 0;
  /// As Game::overlap.
  virtual std::vector<NodeId> overlap(const CastShape& shape, Vec3 at, const CastOptions& options) = 0;
  /// As Game::colliderOutlines.
  virtual std::vector<MarkerLine> outlines(Vec3 near) = 0;
  /// Brings what it has given to Game::report up to date. Game::diagnostics calls it.
  virtual void check() = 0;
  /// Forgets all that the world does not say, such as contacts. It is called when the mode or the level
  /// changes.
  virtual void restart() = 0;
};

}  // namespace diorama
