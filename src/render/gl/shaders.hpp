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
                     kOcclusionStrengthLocation = 4, kStripLocation = 5, kSolidAlphaLocation = 6,
                     kLayersLocation = 7, kFirstUvLocation = 12, kMaskColorLocation = 42;

/// What passes from the vertex stage to the fragment stage.
extern const std::string_view kMeshInterfaceShader;
extern const std::string_view kMeshVertexShader;
/// Reads a material's factors and maps at one pixel.
extern const std::string_view kMaterialShader;
extern const std::string_view kMeshFragmentShader;
/// The FrameData block, and the functions that turn light into a pixel's colour.
extern const std::string_view kFrameShader;
/// `Surface` and its shadows, and `lightLeaving`. They see the macros of the lights, and none of the
/// material's.
extern const std::string_view kShadowShader;
extern const std::string_view kLightingShader;

/// The pieces of the effects, which follow kFrameShader.
extern const std::string_view kSkyShader, kOneSampleShader, kFourSamplesShader, kSeeThroughShader,
    kOcclusionShader, kOcclusionBlurShader, kGlowShader, kSoftenShader, kBloomShader;

extern const std::string_view kTextVertexShader, kTextFragmentShader;

/// The programs that have no variants: an editor's helpers, text, and the effects.
enum class HelperProgram : std::uint8_t {
  Grid,
  Markers,
  SelectionOutline,
  Overlay,
  Text,
  Sky,
  SeeThrough,
  SeeThroughSamples,
  Occlusion,
  OcclusionBlur,
  Glow,
  Soften,
  Bloom
};
inline constexpr std::size_t kHelperProgramCount = static_cast<std::size_t>(HelperProgram::Bloom) + 1;

struct HelperShaders {
  /// The code that both stages start with.
  std::string_view common;
  std::string_view vertex;
  std::array<std::string_view, 3> fragment;
};

HelperShaders helperShaders(HelperProgram program);

}  // namespace diorama::render
