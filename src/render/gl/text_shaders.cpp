// A glyph is one quad. Each of its pixels casts a ray along each axis through the glyph's own curves, so it
// is sharp at any size, and needs no atlas.
#include "render/gl/shaders.hpp"

namespace diorama::render {

const std::string_view kTextVertexShader = R"glsl(
layout(binding = 0) uniform samplerBuffer glyphs;
layout(binding = 1) uniform samplerBuffer texts;
layout(location = 0) uniform mat4 clipFromPlace;
layout(location = 1) uniform int firstGlyph;
out vec2 inGlyph;
flat out ivec2 curveRange;
flat out vec4 ink;

void main() {
  int glyph = (firstGlyph + gl_InstanceID) * 3;
  vec4 box = texelFetch(glyphs, glyph);
  vec4 placing = texelFetch(glyphs, glyph + 1);
  vec4 owner = texelFetch(glyphs, glyph + 2);
  int text = int(owner.x) * 4;
  inGlyph = mix(box.xy, box.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1));
  curveRange = ivec2(placing.zw);
  ink = texelFetch(texts, text + 3);
  if (owner.y > 0.0) ink = vec4(vec3(0.0), ink.a * 0.7);
  vec2 inText = inGlyph + placing.xy;
  vec3 place = texelFetch(texts, text).xyz + texelFetch(texts, text + 1).xyz * inText.x +
               texelFetch(texts, text + 2).xyz * inText.y;
  gl_Position = clipFromPlace * vec4(place, 1.0);
}
)glsl";

const std::string_view kTextFragmentShader = R"glsl(
layout(binding = 2) uniform samplerBuffer curves;
layout(location = 2) uniform float leastAlpha;
in vec2 inGlyph;
flat in ivec2 curveRange;
flat in vec4 ink;
out vec4 color;

// Adds what a curve, given relative to the pixel, does to the ray along X: its share of the pixel, with the
// sign of its direction, and how near to the pixel's centre it passes.
void castRay(vec2 from, vec2 control, vec2 to, float pixels, inout vec2 sums) {
  if ((from.y > 0.0) == (to.y > 0.0)) return;
  float side = from.y > 0.0 ? 1.0 : -1.0;
  float slope = from.y - control.y;
  float root = sqrt(max(slope * slope - (from.y - 2.0 * control.y + to.y) * from.y, 0.0));
  float t = clamp(abs(from.y) / max(abs(slope) + root, 1e-12), 0.0, 1.0);
  float x = mix(mix(from.x, control.x, t), mix(control.x, to.x, t), t) * pixels;
  sums = vec2(sums.x + side * clamp(x + 0.5, 0.0, 1.0), max(sums.y, 1.0 - 2.0 * abs(x)));
}

void main() {
  vec2 pixels = 1.0 / max(fwidth(inGlyph), 1e-12);
  vec2 across = vec2(0.0);
  vec2 along = vec2(0.0);
  for (int curve = curveRange.x; curve < curveRange.y; ++curve) {
    vec4 start = texelFetch(curves, 2 * curve) - inGlyph.xyxy;
    vec2 to = texelFetch(curves, 2 * curve + 1).xy - inGlyph;
    castRay(start.xy, start.zw, to, pixels.x, across);
    castRay(start.yx, start.wz, to.yx, pixels.y, along);
  }
  // The ray that crosses an edge in this pixel knows best how much of it is covered.
  vec2 covers = min(abs(vec2(across.x, along.x)), 1.0);
  vec2 weights = vec2(across.y, along.y);
  float coverage = max(dot(covers, weights) / max(weights.x + weights.y, 1e-5), min(covers.x, covers.y));
  color = vec4(ink.rgb, ink.a * coverage);
  if (color.a <= leastAlpha) discard;
}
)glsl";

}  // namespace diorama::render
