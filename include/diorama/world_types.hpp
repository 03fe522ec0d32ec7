/// The plain values that a scene file describes. docs/format.md gives their meaning and defaults.
#pragma once

#include <cstdint>
#include <diorama/math.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace diorama {

/// What a node is made from; None is a group.
enum class Source : std::uint8_t { None, Mesh, Model, Prefab, Light, Camera, Make };

/// The field's name in a file, such as "mesh"; "" for None.
std::string_view sourceName(Source source);

enum class MeshKind : std::uint8_t { Box, Sphere, Cylinder, Plane };
enum class LightKind : std::uint8_t { Sun, Point, Spot };

struct Light {
  LightKind kind = LightKind::Point;
  /// sRGB.
  Vec3 color{1};
  /// Lux for a sun, else candela.
  float intensity = 10;
  float range = kInfinity;
  /// Degrees from a spot's axis to its edge.
  float angle = 45;
  /// Degrees from the axis to where a spot starts to fade. Only models set it.
  std::optional<float> innerAngle;

  bool operator==(const Light&) const = default;
};

struct Camera {
  /// Vertical, in degrees.
  float fov = 50;
  float near = 0.1F;
  float far = kInfinity;
  /// The height of an orthographic view; 0 for perspective.
  float ortho = 0;

  bool operator==(const Camera&) const = default;
};

struct Fog {
  Vec3 color{1};
  float near = 10;
  float far = 100;

  bool operator==(const Fog&) const = default;
};

/// A scene's `env`. Colours are sRGB.
struct Environment {
  Vec3 background = Vec3(0x20, 0x24, 0x2b) / 255.F;
  Vec3 ambient = Vec3(0x60) / 255.F;
  float exposure = 1;
  /// The `.hdr` file, joined to the scene's folder; "" when there is none.
  std::string environment;
  std::optional<Fog> fog;
  bool autoBatch = true;
  bool frustumCulling = true;

  bool operator==(const Environment&) const = default;
};

/// A scene's `camera` block.
struct CameraBlock {
  Vec3 position{0, 0, 10};
  Vec3 target{0};

  bool operator==(const CameraBlock&) const = default;
};

}  // namespace diorama
