// The fragment shaders that run once for each pixel of a picture.
#include "render/gl/shaders.hpp"

namespace diorama::render {

constinit const std::string_view kSkyShader = R"glsl(
layout(binding = 0) uniform sampler2D image;
// From (x, y, 1), with x and y from -1 to 1 across the picture, to a direction in the world.
layout(location = 0) uniform mat3 directionFromPicture;
layout(location = 1) uniform bool hasImage;
out vec4 color;

// The built-in sky of the lighting code, a little bluer, and with the first sun in it.
vec3 builtInSky(vec3 direction) {
  vec3 above = mix(vec3(2.0, 2.1, 2.2), vec3(0.35, 0.75, 1.7), sqrt(clamp(direction.y, 0.0, 1.0)));
  vec3 below = mix(vec3(1.1, 1.1, 1.1), vec3(0.5, 0.46, 0.42), sqrt(clamp(-direction.y * 4.0, 0.0, 1.0)));
  float rise = smoothstep(-0.015, 0.015, direction.y);
  float away = distance(direction, frame.sunDirections[0].xyz);
  vec3 sun = frame.sunIrradiances[0].rgb * (6.0 - 6.0 * smoothstep(0.014, 0.018, away) + 0.08 * exp2(-12.0 * away));
  return frame.sky * mix(below, above, rise) + sun * rise;
}

void main() {
  vec3 direction = normalize(directionFromPicture * vec3(gl_FragCoord.xy / frame.size * 2.0 - 1.0, 1.0));
  vec3 light = (hasImage ? textureLod(image, panoramaUv(direction), 0.0).rgb : builtInSky(direction)) * frame.exposure;
  vec3 shown = toneMap(light);
  color = vec4(toSrgb(shown), frame.bloom > 0.0 ? packGlow(glowOf(light, vec3(0.0)), shown) : 1.0);
}
)glsl";

constinit const std::string_view kOneSampleShader = R"glsl(
layout(binding = 0) uniform sampler2D opaqueColors;
vec4 opaqueColor(int number) { return texelFetch(opaqueColors, ivec2(gl_FragCoord.xy), 0); }
vec4 opaqueDepths() { return vec4(0.0); }
vec4 samplesIn(uint mask) { return vec4(1.0); }
)glsl";

constinit const std::string_view kFourSamplesShader = R"glsl(
layout(binding = 0) uniform sampler2DMS opaqueColors;
layout(binding = 1) uniform sampler2DMS depths;
vec4 opaqueColor(int number) { return texelFetch(opaqueColors, ivec2(gl_FragCoord.xy), number); }
float depthOf(int number) { return texelFetch(depths, ivec2(gl_FragCoord.xy), number).r; }
vec4 opaqueDepths() { return vec4(depthOf(0), depthOf(1), depthOf(2), depthOf(3)); }
vec4 samplesIn(uint mask) { return vec4(uvec4(mask, mask >> 1, mask >> 2, mask >> 3) & 1u); }
)glsl";

// Each vec4 here holds one value for each of the pixel's four samples.
constinit const std::string_view kSeeThroughShader = R"glsl(
layout(binding = 2) uniform usamplerBuffer heads;
layout(binding = 3) uniform usamplerBuffer fragments;
layout(location = 0) uniform ivec3 strip;
out vec4 color;
const int kSortedLayers = 24;

// Red, green, blue and glow: the light so far, and the share of what is behind that still gets through.
struct Stack {
  mat4 light;
  mat4 passing;
};
Stack emptyStack() { return Stack(mat4(0.0), mat4(vec4(1.0), vec4(1.0), vec4(1.0), vec4(1.0))); }

// Depth is reversed, so nearer is greater. The slot and then the fragment's number break ties.
bool isBefore(uvec3 a, uvec3 b) { return a.x != b.x ? a.x > b.x : a.y != b.y ? a.y > b.y : a.z > b.z; }

Stack layerAt(uint number, vec4 depths) {
  uvec4 head = texelFetch(fragments, int(number) * 2);
  uvec4 body = texelFetch(fragments, int(number) * 2 + 1);
  // The mask of samples is from before the depth test.
  vec4 covered = samplesIn(head.x) * step(depths, vec4(uintBitsToFloat(head.w)));
  vec3 passing = vec3(unpackUnorm2x16(body.z), unpackUnorm2x16(body.w).x);
  return Stack(outerProduct(covered, vec4(unpackHalf2x16(body.x), unpackHalf2x16(body.y))),
               emptyStack().passing - outerProduct(covered, 1.0 - vec4(passing, peakOf(passing))));
}

void putBehind(inout Stack stack, Stack layer) {
  stack.light += matrixCompMult(stack.passing, layer.light);
  stack.passing = matrixCompMult(stack.passing, layer.passing);
}

// The layers behind `last` as one: it hides exactly what they do, and has their mean colour.
Stack restBehind(uint first, uvec3 last, vec4 depths) {
  Stack rest = emptyStack();
  mat4 opacity = mat4(0.0);
  for (uint number = first; number != 0u;) {
    uvec4 head = texelFetch(fragments, int(number) * 2);
    if (isBefore(last, uvec3(head.yz, number))) {
      Stack layer = layerAt(number, depths);
      rest = Stack(rest.light + layer.light, matrixCompMult(rest.passing, layer.passing));
      opacity += emptyStack().passing - layer.passing;
    }
    number = head.x >> 4;
  }
  for (int channel = 0; channel < 4; ++channel)
    rest.light[channel] *= (1.0001 - rest.passing[channel]) / (opacity[channel] + 0.0001);
  return rest;
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
    // The pixels come after a SeeThrough::Tally.
  uint first = texelFetch(heads, 1 + 32 * 32 + (pixel.y - strip.x) * strip.y + pixel.x).r;
  if (first == 0u) discard;
  vec4 depths = opaqueDepths();
  Stack stack = emptyStack();
  // Each turn finds the nearest layer behind the last. A pixel has few, and an array to sort would cost more.
  uvec3 last = uvec3(~0u);
  int left = 1;
  for (int turn = 0; turn < kSortedLayers && left > 0; ++turn) {
    uvec3 nearest = uvec3(0u);
    left = -1;
    for (uint number = first; number != 0u;) {
      uvec4 head = texelFetch(fragments, int(number) * 2);
      uvec3 key = uvec3(head.yz, number);
      if (isBefore(last, key)) {
        ++left;
        if (isBefore(key, nearest)) nearest = key;
      }
      number = head.x >> 4;
    }
    putBehind(stack, layerAt(nearest.z, depths));
    last = nearest;
    if (all(lessThan(stack.passing[3], vec4(0.0002)))) left = 0;
  }
  if (left > 0) putBehind(stack, restBehind(first, last, depths));

  mat4 light = transpose(stack.light);
  mat4 passing = transpose(stack.passing);
  color = vec4(0.0);
  for (int number = 0; number < 4; ++number) {
    vec4 stored = opaqueColor(number);
    vec3 behind = fromSrgb(stored.rgb);
    vec4 result = light[number] + passing[number] * vec4(behind, glowShare(stored.a) * peakOf(behind));
    color += vec4(toSrgb(result.rgb), packGlow(result.a, result.rgb)) * 0.25;
  }
}
)glsl";

constinit const std::string_view kOcclusionShader = R"glsl(
layout(binding = 0) uniform sampler2D depths;
// Half the view's width and height, at a distance of one metre if it has perspective; and the two factors by
// which a distance becomes a stored depth.
layout(location = 0) uniform vec4 lens;
layout(location = 1) uniform float strength;
// How much of the sky the pixel sees, and its distance along the view's axis.
out vec2 result;
const int kTaps = 12;
// How far it looks for what hides the sky, as a share of the picture's height.
const float kReach = 0.07;

vec2 halfSizeAt(float away) { return lens.xy * (frame.orthographic > 0.0 ? 1.0 : away); }

vec3 pointAt(ivec2 pixel) {
  ivec2 size = textureSize(depths, 0);
  float depth = texelFetch(depths, clamp(pixel, ivec2(0), size - 1), 0).r;
  float away = frame.orthographic > 0.0 ? (depth - lens.w) / lens.z : lens.w / max(depth - lens.z, lens.w * 1e-9);
  return vec3(((vec2(pixel) + 0.5) / vec2(size) * 2.0 - 1.0) * halfSizeAt(away), -away);
}

// Towards the neighbour that is more likely on the same surface.
vec3 slopeAlong(ivec2 pixel, ivec2 way, vec3 here) {
  vec3 ahead = pointAt(pixel + way) - here;
  vec3 back = here - pointAt(pixel - way);
  bool hasAhead = all(lessThan(pixel + way, textureSize(depths, 0)));
  bool hasBack = all(greaterThanEqual(pixel - way, ivec2(0)));
  return hasAhead && (!hasBack || abs(ahead.z) < abs(back.z)) ? ahead : back;
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  ivec2 size = textureSize(depths, 0);
  vec3 here = pointAt(pixel);
  vec3 normal = cross(normalize(slopeAlong(pixel, ivec2(1, 0), here)), normalize(slopeAlong(pixel, ivec2(0, 1), here)));
  normal *= inversesqrt(max(dot(normal, normal), 1e-20));
  float reach = 2.0 * halfSizeAt(-here.z).y * kReach;
  // Each pixel of a block of four by four looks in other directions, and the blur then joins them.
  int place = (pixel.x & 3) * 4 + (pixel.y & 3);
  float turn = float(place) / 16.0;
  float jitter = (float(place * 7 & 15) + 0.5) / 16.0;
  float hidden = 0.0;
  for (int tap = 0; tap < kTaps; ++tap) {
    float share = (float(tap) + jitter) / float(kTaps);
    float angle = float(tap) * 2.39996323 + turn * 6.28318531;
    float radius = 1.0 + share * sqrt(share) * kReach * float(size.y);
    vec3 way = pointAt(clamp(pixel + ivec2(round(vec2(cos(angle), sin(angle)) * radius)), ivec2(0), size - 1)) - here;
    float far = max(length(way), reach * 1e-4);
    hidden += max(dot(way, normal) / far - 0.1, 0.0) * (1.0 - smoothstep(reach, 2.0 * reach, far));
  }
  result = vec2(pow(clamp(1.0 - 3.0 * hidden / float(kTaps), 0.05, 1.0), strength), -here.z);
}
)glsl";

constinit const std::string_view kOcclusionBlurShader = R"glsl(
layout(binding = 0) uniform sampler2D noisy;
layout(location = 0) uniform vec4 lens;
out vec2 result;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  ivec2 size = textureSize(noisy, 0);
  float away = texelFetch(noisy, pixel, 0).g;
  // A step of more than sixteen texels' widths is an edge.
  float edge = 32.0 * lens.y * (frame.orthographic > 0.0 ? 1.0 : away) / float(size.y);
  vec2 sum = vec2(0.0);
  for (int tap = 0; tap < 16; ++tap) {
    vec2 other = texelFetch(noisy, clamp(pixel + ivec2(tap & 3, tap >> 2) - 2, ivec2(0), size - 1), 0).rg;
    sum += vec2(other.r, 1.0) * max(1.0 - abs(other.g - away) / edge, 0.0);
  }
  result = vec2(sum.x / sum.y, away);
}
)glsl";

constinit const std::string_view kGlowShader = R"glsl(
layout(binding = 0) uniform sampler2D picture;
out vec4 color;

// At half the picture's size.
void main() {
  vec3 sum = vec3(0.0);
  for (int tap = 0; tap < 4; ++tap) {
    vec4 stored = texelFetch(picture, min(ivec2(gl_FragCoord.xy) * 2 + ivec2(tap & 1, tap >> 1), textureSize(picture, 0) - 1), 0);
    sum += fromSrgb(stored.rgb) * glowShare(stored.a);
  }
  color = vec4(sum * 0.25, 1.0);
}
)glsl";

constinit const std::string_view kSoftenShader = R"glsl(
layout(binding = 0) uniform sampler2D source;
layout(location = 0) uniform vec2 targetSize;
out vec4 color;

// A tent, from four filtered reads, for going to half the size or to twice the size.
void main() {
  vec2 uv = gl_FragCoord.xy / targetSize;
  vec2 reach = 0.5 / min(targetSize, vec2(textureSize(source, 0)));
  color = (textureLod(source, uv + reach, 0.0) + textureLod(source, uv - reach, 0.0) +
           textureLod(source, uv + vec2(reach.x, -reach.y), 0.0) + textureLod(source, uv + vec2(-reach.x, reach.y), 0.0)) * 0.25;
}
)glsl";

constinit const std::string_view kBloomShader = R"glsl(
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform sampler2D glow;
layout(location = 0) uniform float strength;
out vec4 color;

// The glow fills the room that the pixel has left, so nothing clips.
void main() {
  vec3 shown = fromSrgb(texelFetch(picture, ivec2(gl_FragCoord.xy), 0).rgb);
  vec3 added = textureLod(glow, gl_FragCoord.xy / vec2(textureSize(picture, 0)), 0.0).rgb * strength;
  color = vec4(toSrgb(1.0 - (1.0 - shown) * exp(-added)), 1.0);
}
)glsl";

}  // namespace diorama::render
