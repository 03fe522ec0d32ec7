/// GLSL sources. Bindings are those of TextureUnit.
#pragma once

#include <string_view>

namespace diorama::render {

/// The locations of the mesh shaders' uniforms. Each map has two from kFirstUvLocation on.
inline constexpr int kClipLocation = 0, kOriginLocation = 1, kCutoffLocation = 2, kNormalScaleLocation = 3,
                     kOcclusionStrengthLocation = 4, kFirstUvLocation = 5;

/// What passes from the vertex stage to the fragment stage.
extern const std::string_view kMeshInterfaceShader;
extern const std::string_view kMeshVertexShader;
extern const std::string_view kMeshFragmentShader;
/// FrameData, and the steps from light to a pixel's colour.
extern const std::string_view kFrameShader;
extern const std::string_view kLightingShader;

}  // namespace diorama::render
