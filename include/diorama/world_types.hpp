/// @file
/// The plain values that a scene file describes. docs/reference/format.md gives their meaning and defaults.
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

/// The numbers and switches of a node's `material`. Its images are set by name; see World::set.
struct MaterialValues {
  /// sRGB.
  Vec3 color{1};
  /// sRGB.
  Vec3 emissive{0};
  float roughness = 0.8F;
  float metalness = 0;
  float opacity = 1;
  bool unlit = false;
  bool doubleSided = false;
  float transmission = 0;
  float ior = 1.5F;
  float clearcoat = 0;
  Vec2 uvScale{1};
  Vec2 uvOffset{0};

  bool operator==(const MaterialValues&) const = default;
};

/// A sun and a spot shine along their node's -Z.
enum class LightKind : std::uint8_t { Sun, Point, Spot };

/// A node's `light`.
struct Light {
  LightKind kind = LightKind::Point;
  /// sRGB.
  Vec3 color{1};
  /// Lux for a sun, else candela.
  float intensity = 10;
  /// In metres.
  float range = kInfinity;
  /// Degrees from a spot's axis to its edge.
  float angle = 45;
  /// Degrees from the axis to where a spot starts to fade. Only models set it.
  std::optional<float> innerAngle;
  /// The light's own `shadows`; nothing if it sets none. See `castsShadows`.
  std::optional<bool> shadows;

  /// Unless they say otherwise, suns and spots cast shadows and point lights do not.
  bool castsShadows() const { return shadows.value_or(kind != LightKind::Point); }

  bool operator==(const Light&) const = default;
};

/// A node's `camera`.
struct Camera {
  /// Vertical, in degrees.
  float fov = 50;
  /// The least distance that is drawn, in metres.
  float near = 0.1F;
  /// The greatest.
  float far = kInfinity;
  /// The height of an orthographic view; 0 for perspective.
  float ortho = 0;

  bool operator==(const Camera&) const = default;
};

/// Things fade into `color` between the distances `near` and `far`.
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
  /// Whether the backdrop is the sky that lights the scene, and not `background`.
  bool sky = false;
  /// The strengths of the two effects: 0 is off, and 1 is the usual.
  float ambientOcclusion = 0;
  float bloom = 0;
  /// In metres a second squared.
  Vec3 gravity{0, -9.81F, 0};

  bool operator==(const Environment&) const = default;
};

}  // namespace diorama
