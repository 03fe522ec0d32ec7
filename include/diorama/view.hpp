/// @file
/// A camera at a place, and what a ray through it finds.
#pragma once

#include <cstdint>
#include <diorama/ids.hpp>
#include <diorama/math.hpp>
#include <diorama/world_types.hpp>
#include <functional>
#include <optional>
#include <string>

namespace diorama {

/// The depths, after the division by w, that a projection gives to the near plane and to the far one.
enum class DepthRange : std::uint8_t {
  /// OpenGL's default.
  MinusOneToOne,
  /// That of Vulkan, Direct3D, Metal and WebGPU.
  ZeroToOne,
  /// Reversed depth, which is the most precise in a floating-point buffer. Diorama's renderer uses it.
  OneToZero,
};

/// Where a picture is taken from. It looks along its own -Z.
struct View {
  Vec3 position{0, 0, 10};
  Quat rotation{1, 0, 0, 0};
  Camera camera;
  /// @private
  DVec3 farPosition{0};

  /// `position` in doubles. A coordinate keeps the digits that it was given until `position` changes it.
  DVec3 exactPosition() const;
  /// Sets `position`, and keeps the digits that a float far from the origin cannot hold.
  void setExactPosition(DVec3 point);
  /// The same view with its position measured from `origin`, as are then its rays, points and matrices.
  View from(DVec3 origin) const;

  /// A view from the front right and above in which the whole box fits. `aspect` is width over height.
  static View framing(const Bounds& bounds, float aspect);

  /// The ray through a point of a picture, in pixels from its top left corner: the centre of the
  /// first pixel is (0.5, 0.5).
  Ray ray(Vec2 pixel, Vec2 size) const;
  /// Where a point appears in a picture; nothing when it is behind the view.
  std::optional<Vec2> project(Vec3 point, Vec2 size) const;

  /// From world space to the view's own, in which X is right, Y is up and the view looks along -Z.
  Mat4 viewMatrix() const;
  /// From the view's space to clip space, in which X is right and Y is up. `aspect` is width over height.
  /// Where Camera::far is infinite, a perspective has no far plane. An orthographic projection needs one,
  /// and has it 10 km past the near plane.
  Mat4 projectionMatrix(float aspect, DepthRange depth = DepthRange::MinusOneToOne) const;

  bool operator==(const View&) const = default;
};

/// Where a ray, or the shape of a cast, meets a surface, in world space.
struct Hit {
  NodeId node;
  /// Metres from the ray's origin.
  float distance = 0;
  Vec3 point{0};
  /// The surface's unit normal, on the side of the ray's origin.
  Vec3 normal{0};

  bool operator==(const Hit&) const = default;
};

/// A line in world space that helps with editing or debugging.
struct MarkerLine {
  Vec3 from{0};
  Vec3 to{0};
  /// sRGB.
  Vec3 color{1};
  /// Both ends are measured from here.
  DVec3 origin{0};

  bool operator==(const MarkerLine&) const = default;
};

/// What a pick may find.
struct PickOptions {
  /// The greatest distance of a hit, in metres.
  float maxDistance = kInfinity;
  /// If not empty, only nodes that have this tag, or are below one that has it, can be hit.
  std::string tag{};
  /// If set, only nodes for which it returns true can be hit.
  std::function<bool(NodeId)> filter{};
  /// Also finds the markers of empty nodes, cameras and lights.
  bool markers = false;
  /// The ray of World::pick and the point of its hit are measured from here; see `originNear`.
  DVec3 origin{0};
};

}  // namespace diorama
