#include "render/gl/shaders.hpp"

namespace diorama::render {
namespace {

constexpr std::string_view kGridUniforms = R"glsl(
layout(location = 0) uniform mat4 clipFromEye;
layout(location = 1) uniform vec3 center;
// Of the centre: its place in the world, and in the pattern of lines.
layout(location = 2) uniform vec4 offsets;
// The reach, the finest spacing, and how far that has faded.
layout(location = 3) uniform vec3 sizes;
// The colours of the axes that run along the plane's first and second coordinate.
layout(location = 4) uniform vec3 axisColors[2];
)glsl";

constexpr std::string_view kGridVertexShader = R"glsl(
out vec2 place;
void main() {
  place = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * sizes.x;
  gl_Position = clipFromEye * vec4(center + vec3(place.x, 0.0, place.y), 1.0);
}
)glsl";

constexpr std::string_view kGridFragmentShader = R"glsl(
in vec2 place;
out vec4 color;

// Lines fade where they would crowd.
float lineCoverage(vec2 at, float spacing, vec2 pixel) {
  vec2 away = abs(fract((at + offsets.zw) / spacing - 0.5) - 0.5) * spacing / pixel;
  vec2 shown = max(1.0 - away, 0.0) * smoothstep(3.0, 12.0, spacing / pixel);
  return max(shown.x, shown.y);
}

float gridCoverage(vec2 at, vec2 pixel) {
  float fine = lineCoverage(at, sizes.y, pixel) * (1.0 - sizes.z) * 0.6;
  float middle = lineCoverage(at, sizes.y * 10.0, pixel) * mix(1.0, 0.6, sizes.z);
  return max(fine, max(middle, lineCoverage(at, sizes.y * 100.0, pixel)));
}

void main() {
  vec2 pixel = max(fwidth(place), 1e-12);
  // A white line with a black one beside it shows on a ground of any brightness.
  float white = gridCoverage(place, pixel) * 0.22;
  float black = gridCoverage(place - pixel * 1.3, pixel) * 0.33;
  color = vec4(vec3(white / max(white + black, 1e-6)), white + black - white * black);
  vec2 axes = clamp(1.3 - abs(place + offsets.xy) / pixel, 0.0, 1.0);
  color = mix(color, vec4(axisColors[1], 0.8), axes.x);
  color = mix(color, vec4(axisColors[0], 0.8), axes.y);
  color.a *= 1.0 - smoothstep(0.2, 1.0, length(place) / sizes.x);
}
)glsl";

constexpr std::string_view kMarkerVertexShader = R"glsl(
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 color;
layout(location = 0) uniform mat4 clipFromEye;
flat out vec3 lineColor;
void main() {
  lineColor = color;
  gl_Position = clipFromEye * vec4(position * 0.998, 1.0);
}
)glsl";

constexpr std::string_view kMarkerFragmentShader = R"glsl(
layout(location = 1) uniform float opacity;
flat in vec3 lineColor;
out vec4 color;
void main() { color = vec4(lineColor, opacity); }
)glsl";

constexpr std::string_view kScreenVertexShader = R"glsl(
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0); }
)glsl";

constexpr std::string_view kOutlineFragmentShader = R"glsl(
layout(binding = 0) uniform sampler2D mask;
layout(location = 0) uniform vec3 lineColor;
layout(location = 1) uniform int width;
out vec4 color;

float maskAt(int x, int y) {
  return texelFetch(mask, clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), textureSize(mask, 0) - 1), 0).r;
}

void main() {
  int slant = (width + 1) / 2;
  float around = maskAt(width, 0) + maskAt(-width, 0) + maskAt(0, width) + maskAt(0, -width) +
                 maskAt(slant, slant) + maskAt(-slant, slant) + maskAt(slant, -slant) + maskAt(-slant, -slant);
  color = vec4(lineColor, min(around * 0.6, 1.0) * (1.0 - maskAt(0, 0)));
}
)glsl";

constexpr std::string_view kOverlayFragmentShader = R"glsl(
layout(binding = 0) uniform sampler2D layer;
out vec4 color;
void main() { color = texelFetch(layer, ivec2(gl_FragCoord.xy), 0); }
)glsl";

}  // namespace

HelperShaders helperShaders(HelperProgram program) {
  const auto effect = [](std::string_view first, std::string_view second = {}) {
    return HelperShaders{"", kScreenVertexShader, {kFrameShader, first, second}};
  };
  const std::array<HelperShaders, kHelperProgramCount> all{
      {{kGridUniforms, kGridVertexShader, {kGridFragmentShader}},
       {"", kMarkerVertexShader, {kMarkerFragmentShader}},
       {"", kScreenVertexShader, {kOutlineFragmentShader}},
       {"", kScreenVertexShader, {kOverlayFragmentShader}},
       {"", kTextVertexShader, {kTextFragmentShader}},
       effect(kSkyShader),
       effect(kOneSampleShader, kSeeThroughShader),
       effect(kFourSamplesShader, kSeeThroughShader),
       effect(kOcclusionShader),
       effect(kOcclusionBlurShader),
       effect(kGlowShader),
       effect(kSoftenShader),
       effect(kBloomShader)}};
  return all.at(static_cast<std::size_t>(program));
}

}  // namespace diorama::render
