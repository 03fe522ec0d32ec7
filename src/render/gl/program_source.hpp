/// The GLSL of every program that the renderer can link.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "assets/batch_key.hpp"
#include "render/gl/shaders.hpp"

namespace diorama::render {

/// Depth has the depths of what the colour pass draws as opaque. Tint is Mask without the holes of cut-out
/// surfaces.
enum class PassKind : std::uint8_t { Color, Shadow, Surfaces, Mask, Depth, Tint };

/// What selects a variant of the lighting code.
struct LightFeatures {
  std::uint8_t suns = 0;
  bool sunShadow = false;
  bool localLights = false;
  bool spotShadows = false;
  bool pointShadows = false;
  bool panorama = false;
  bool occlusion = false;
  /// Whether the material has layers; see `hasLayers`.
  bool layers = false;

  auto operator<=>(const LightFeatures&) const = default;
};

/// What selects a variant of the mesh shaders.
struct MeshFeatures {
  PassKind kind = PassKind::Color;
  AlphaMode alphaMode = AlphaMode::Opaque;
  bool lit = false;
  /// Whether vertices have colours, tangents and a second set of texture coordinates.
  bool rich = false;
  bool fog = false;
  /// Whether fragments go into the lists of passes/see_through.hpp.
  bool seeThrough = false;
  bool skinned = false;
  /// Whether a map uses the third or the fourth set of texture coordinates.
  bool moreUvs = false;
  /// Whether a pixel's alpha holds its glow, for bloom.
  bool glows = false;
  std::array<bool, kMapCount> maps{};
  LightFeatures lights{};

  /// A copy without the features that have no effect in this kind of pass, so that fewer and shorter programs
  /// are compiled.
  MeshFeatures used() const;
  bool hasMaps() const { return maps != decltype(maps){}; }

  auto operator<=>(const MeshFeatures&) const = default;
};

/// The source of one program. Only this class can create one, so `variants` covers every shader that reaches
/// a driver.
class ProgramSource {
 public:
  /// `features` is a result of MeshFeatures::used.
  static ProgramSource mesh(const MeshFeatures& features);
  static ProgramSource helper(HelperProgram program);

  /// The programs that tests compile: every helper, and every combination of the switches of the mesh code
  /// and of the lighting code. Those two cannot see each other's macros, so they are paired to use each at
  /// least once. Each map stands in a block of its own, so the sets of maps are sampled.
  static std::vector<ProgramSource> variants();

  /// The complete shader sources, each starting with its `#version` line.
  const std::string& vertex() const { return vertex_; }
  const std::string& fragment() const { return fragment_; }

 private:
  ProgramSource(const std::string& vertex, const std::string& fragment);

  std::string vertex_;
  std::string fragment_;
};

}  // namespace diorama::render
