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

enum class PassKind : std::uint8_t { Color, Shadow, Surfaces, Mask };

/// The lighting features that one frame's colour pass uses.
struct LightFeatures {
  std::uint8_t suns = 0;
  bool sunShadow = false;
  bool localLights = false;
  bool spotShadows = false;
  bool panorama = false;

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
  std::array<bool, kMapCount> maps{};
  LightFeatures lights{};

  /// A copy without the features that have no effect in this kind of pass, so that fewer and shorter programs
  /// are compiled.
  MeshFeatures used() const;

  auto operator<=>(const MeshFeatures&) const = default;
};

/// The source of one program. Only this class can create one, so `variants` covers every shader that reaches
/// a driver.
class ProgramSource {
 public:
  /// `features` is a result of MeshFeatures::used.
  static ProgramSource mesh(const MeshFeatures& features);
  static ProgramSource helper(HelperProgram program);

  /// The programs that tests compile: every helper, every variant of the mesh code and every variant of the
  /// lighting code. The last two cannot see each other's macros, so they are paired to use each variant at
  /// least once, rather than in all 50,000 combinations.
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
