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

/// What the colour pass of one frame uses.
struct LightFeatures {
  std::uint8_t suns = 0;
  bool sunShadow = false;
  bool lamps = false;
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

  /// Without what makes no difference in this kind of pass, so that few programs are compiled and each is
  /// short.
  MeshFeatures used() const;

  auto operator<=>(const MeshFeatures&) const = default;
};

/// Only this class can make one, so no shader reaches a driver that `variants` does not know of.
class ProgramSource {
 public:
  /// `features` is a result of MeshFeatures::used.
  static ProgramSource mesh(const MeshFeatures& features);
  static ProgramSource helper(HelperProgram program);

  /// Every helper, every variant of the mesh's own code and every variant of the lighting code. Those two
  /// parts of a shader cannot see each other's macros, so they are listed in pairs that use each at least
  /// once, and not in all their 50,000 combinations.
  static std::vector<ProgramSource> variants();

  /// Whole shaders. The first line gives the version.
  const std::string& vertex() const { return vertex_; }
  const std::string& fragment() const { return fragment_; }

 private:
  ProgramSource(const std::string& vertex, const std::string& fragment);

  std::string vertex_;
  std::string fragment_;
};

}  // namespace diorama::render
