/// The pieces of GLSL that ProgramSource joins. Bindings are those of TextureUnit.
///
/// Write `1.0`, never `1`, where a float is meant. Desktop GLSL would convert it, but NVIDIA's compiler
/// refuses calls such as `clamp(color, 0, 1e6)` as ambiguous. A test compiles every shader as GLSL ES, which
/// has no implicit conversions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace diorama::render {

/// The locations of the mesh shaders' uniforms. Each map has two from kFirstUvLocation on.
inline constexpr int kClipLocation = 0, kOriginLocation = 1, kCutoffLocation = 2, kNormalScaleLocation = 3,
                     kOcclusionStrengthLocation = 4, kFirstUvLocation = 5;

/// What passes from the vertex stage to the fragment stage.
extern const std::string_view kMeshInterfaceShader;
extern const std::string_view kMeshVertexShader;
extern const std::string_view kMeshFragmentShader;
/// The FrameData block, and the functions that turn light into a pixel's colour.
extern const std::string_view kFrameShader;
/// `Surface` and `reflectedLight`. It sees the macros of the lights, and none of the material's.
extern const std::string_view kLightingShader;

/// The programs that draw an editor's helpers. They have no variants.
enum class HelperProgram : std::uint8_t { Grid, Markers, SelectionOutline };
inline constexpr std::size_t kHelperProgramCount = 3;

struct HelperShaders {
  /// The code that both stages start with.
  std::string_view common;
  std::string_view vertex;
  std::string_view fragment;
};

/// The helpers' shaders, indexed by HelperProgram.
extern const std::array<HelperShaders, kHelperProgramCount> kHelperShaders;

}  // namespace diorama::render
