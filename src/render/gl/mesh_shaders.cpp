#include "render/gl/shaders.hpp"

namespace diorama::render {

constinit const std::string_view kMeshInterfaceShader = R"glsl(
#define HAS_COLOR (COLOR_PASS == 1 || ALPHA_MASK == 1)
#define HAS_NORMAL (LIT == 1 || SURFACES_PASS == 1)
#define HAS_TANGENT (NORMAL_MAP + COAT_NORMAL_MAP > 0 && RICH == 1)
const uint kNoReceive = 1u << 31;
const uint kShared = 1u << 29;
const uint kItemMask = kShared - 1u;

layout(location = 0) uniform mat4 clipFromOrigin;
layout(location = 2) uniform float alphaCutoff;

VARYING Fragment {
  vec3 position;
#if HAS_NORMAL
  vec3 normal;
#endif
#if HAS_COLOR
  flat vec4 color;
#endif
#if HAS_COLOR && RICH
  vec4 vertexColor;
#endif
#if HAS_MAPS
  vec4 uvs;
#endif
#if MORE_UVS
  vec4 moreUvs;
#endif
#if HAS_TANGENT
  vec4 tangent;
#endif
#if LIT
  flat vec3 emissive;
  // Roughness, metalness, and 1 where shadows fall on it.
  flat vec3 finish;
#endif
#if LAYERED && SEE_THROUGH
  flat float scale;
#endif
#if SURFACES_PASS || SEE_THROUGH
  flat uvec2 entry;
#endif
} v;
)glsl";

constinit const std::string_view kMeshVertexShader = R"glsl(
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
#if RICH
layout(location = 3) in vec2 secondUv;
layout(location = 4) in vec4 tangent;
layout(location = 5) in vec4 color;
#else
const vec2 secondUv = vec2(0.0);
#endif
#if MORE_UVS
layout(location = 6) in vec4 moreUvs;
#endif
#if SKINNED
layout(location = 7) in vec4 weights;
layout(location = 8) in uvec4 jointNumbers;
layout(binding = 13) uniform samplerBuffer joints;
#endif
// A slot and an item; or with kShared, where the slots that share the item start in `members`.
layout(location = 9) in uvec2 instance;

layout(location = 1) uniform vec3 origin;
layout(binding = 5) uniform samplerBuffer slots;
layout(binding = 6) uniform usamplerBuffer items;
layout(binding = 12) uniform usamplerBuffer members;

vec4 itemTexel(int at) { return uintBitsToFloat(texelFetch(items, at)); }

// The columns of these are the rows of the matrices, so vectors stand on their left.
mat3x4 matrixIn(samplerBuffer matrices, int number) {
  return mat3x4(texelFetch(matrices, number * 3), texelFetch(matrices, number * 3 + 1), texelFetch(matrices, number * 3 + 2));
}

mat3x4 itemMatrix(int item) {
#if SKINNED
  ivec4 at = ivec4(jointNumbers) + int(itemTexel(item).x);
  return matrixIn(joints, at.x) * weights.x + matrixIn(joints, at.y) * weights.y +
         matrixIn(joints, at.z) * weights.z + matrixIn(joints, at.w) * weights.w;
#else
  return mat3x4(itemTexel(item), itemTexel(item + 1), itemTexel(item + 2));
#endif
}

vec3 unit(vec3 direction) {
  vec3 sizes = abs(direction);
  direction /= max(max(sizes.x, sizes.y), max(sizes.z, 1e-30));
  return direction * inversesqrt(max(dot(direction, direction), 1e-9));
}

void main() {
  uvec2 entry = instance;
  if ((entry.y & kShared) != 0u) {
    uvec2 member = texelFetch(members, int(entry.x) + gl_InstanceID).xy;
    entry = uvec2(member.x, member.y == 0u ? 0u : entry.y);
  }
  int item = int(entry.y & kItemMask) * 5;
  mat3x4 outer = matrixIn(slots, int(entry.x));
  mat3x4 inner = itemMatrix(item);
  vec3 offset = vec3(outer[0].w, outer[1].w, outer[2].w) - origin;
  v.position = (vec4(position, 1.0) * inner) * mat3(outer) + offset;
  bool skipped = item == 0;
#if HAS_COLOR
  v.color = itemTexel(item + 3);
#if ALPHA_MASK
  // Maps and vertex colours only lower alpha, so none of it would pass.
  skipped = skipped || v.color.a < alphaCutoff;
#endif
#if RICH
  v.vertexColor = color;
#endif
#endif
  gl_Position = skipped ? vec4(2.0, 2.0, 2.0, 1.0) : clipFromOrigin * vec4(v.position, 1.0);

#if HAS_NORMAL
  mat3 axes = transpose(mat3(inner) * mat3(outer));
  mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
  float volume = dot(axes[0], cofactors[0]);
  float handedness = volume < 0.0 ? -1.0 : 1.0;
  v.normal = unit(cofactors * normal) * handedness;
#if HAS_TANGENT
  v.tangent = vec4(unit(axes * tangent.xyz), tangent.w * handedness);
#endif
#if LAYERED && SEE_THROUGH
  v.scale = pow(abs(volume), 1.0 / 3.0);
#endif
#endif
#if HAS_MAPS
  v.uvs = vec4(uv, secondUv);
#endif
#if MORE_UVS
  v.moreUvs = moreUvs;
#endif
#if LIT
  uvec4 finish = texelFetch(items, item + 4);
  v.emissive = uintBitsToFloat(finish.xyz);
  v.finish = vec3(unpackUnorm2x16(finish.w), (entry.y & kNoReceive) == 0u ? 1.0 : 0.0);
#endif
#if SURFACES_PASS || SEE_THROUGH
  v.entry = uvec2(entry.x, entry.y & kItemMask);
#endif
}
)glsl";

constinit const std::string_view kMaterialShader = R"glsl(
layout(location = 3) uniform float normalScale;
layout(location = 4) uniform float occlusionStrength;
// Those of LayerFactors.
layout(location = 7) uniform vec4 layerFactors[5];
// For each map, the two rows of its transform. The first one's w is its set of coordinates.
layout(location = 12) uniform vec4 uvRows[30];
layout(binding = 0) uniform sampler2D colorMap;
layout(binding = 1) uniform sampler2D metalRoughnessMap;
layout(binding = 2) uniform sampler2D normalMap;
layout(binding = 3) uniform sampler2D occlusionMap;
layout(binding = 4) uniform sampler2D emissiveMap;
layout(binding = 17) uniform sampler2D transmissionMap;
layout(binding = 18) uniform sampler2D thicknessMap;
layout(binding = 19) uniform sampler2D specularMap;
layout(binding = 20) uniform sampler2D specularColorMap;
layout(binding = 21) uniform sampler2D coatMap;
layout(binding = 22) uniform sampler2D coatRoughnessMap;
layout(binding = 23) uniform sampler2D coatNormalMap;
layout(binding = 24) uniform sampler2D sheenColorMap;
layout(binding = 25) uniform sampler2D sheenRoughnessMap;
layout(binding = 26) uniform sampler2D glossinessMap;

#if HAS_MAPS
// `slot` is the map's place in kMaterialMaps.
vec2 uvOf(int slot) {
  vec4 first = uvRows[slot * 2];
  vec2 uv = first.w == 0.0 ? v.uvs.xy : v.uvs.zw;
#if MORE_UVS
  if (first.w >= 2.0) uv = first.w == 2.0 ? v.moreUvs.xy : v.moreUvs.zw;
#endif
  return vec2(dot(first.xyz, vec3(uv, 1.0)), dot(uvRows[slot * 2 + 1].xyz, vec3(uv, 1.0)));
}
#endif

#if HAS_COLOR
vec4 baseColor() {
  vec4 color = v.color;
#if RICH
  color *= max(v.vertexColor, 0.0);
#endif
#if COLOR_MAP
  color *= texture(colorMap, uvOf(0));
#endif
  return color;
}
#endif

#if HAS_NORMAL
vec3 safeUnit(vec3 direction) { return direction * inversesqrt(max(dot(direction, direction), 1e-37)); }
float facing() { return gl_FrontFacing ? 1.0 : -1.0; }

// On the front side. A mesh made in code may have none.
vec3 vertexNormal() {
  vec3 flatNormal = cross(safeUnit(dFdx(v.position)), safeUnit(dFdy(v.position))) * facing();
  return safeUnit(dot(v.normal, v.normal) > 1e-12 ? v.normal : flatNormal);
}

vec3 bentNormal(vec3 normal, sampler2D map, vec2 uv, float scale) {
  // Without tangents they follow from how the coordinates run over the surface. glTF's v runs down.
  vec2 across = dFdx(uv);
  vec2 up = dFdy(uv);
  float turn = across.x * up.y - across.y * up.x < 0.0 ? -1.0 : 1.0;
  vec3 tangent = safeUnit(dFdx(v.position) * up.y - dFdy(v.position) * across.y) * turn;
  float side = -turn * facing();
#if HAS_TANGENT
  if (v.tangent.w != 0.0) {
    tangent = v.tangent.xyz;
    side = sign(v.tangent.w);
  }
#endif
  tangent = safeUnit(tangent - normal * dot(normal, tangent));
  vec3 bent = (texture(map, uv).xyz * 2.0 - 1.0) * vec3(scale, scale, 1.0);
  return safeUnit(mat3(tangent, cross(normal, tangent) * side, normal) * bent);
}

vec3 mappedNormal(vec3 normal) {
#if NORMAL_MAP
  return bentNormal(normal, normalMap, uvOf(2), normalScale);
#else
  return normal;
#endif
}
#endif

#if LIT
Surface surfaceHere(vec3 color) {
  vec3 normal = vertexNormal();
  Surface surface = Surface(v.position, mappedNormal(normal) * facing(), normal * facing(), color, v.finish.x,
                            v.finish.y, 1.0, v.finish.z, v.emissive);
#if METAL_ROUGHNESS_MAP
  vec4 factors = texture(metalRoughnessMap, uvOf(1));
  surface.roughness *= factors.g;
  surface.metalness *= factors.b;
#endif
#if GLOSSINESS_MAP
  surface.roughness = 1.0 - (1.0 - surface.roughness) * texture(glossinessMap, uvOf(14)).a;
#endif
#if OCCLUSION_MAP
  surface.occlusion = mix(1.0, texture(occlusionMap, uvOf(3)).r, occlusionStrength);
#endif
#if EMISSIVE_MAP
  surface.emissive *= texture(emissiveMap, uvOf(4)).rgb;
#endif
  return surface;
}
#endif

#if LAYERED
Layers layersHere(Surface surface) {
  Layers here = Layers(layerFactors[0].rgb, layerFactors[0].a, layerFactors[1].rgb, layerFactors[1].a, layerFactors[2].x,
                       layerFactors[2].y, surface.plainNormal, layerFactors[3].x, layerFactors[3].y);
#if TRANSMISSION_MAP
  here.transmission *= texture(transmissionMap, uvOf(5)).r;
#endif
#if THICKNESS_MAP
  here.thickness *= texture(thicknessMap, uvOf(6)).g;
#endif
#if SPECULAR_MAP
  here.specular *= texture(specularMap, uvOf(7)).a;
#endif
#if SPECULAR_COLOR_MAP
  here.f0 *= texture(specularColorMap, uvOf(8)).rgb;
#endif
#if COAT_MAP
  here.coat *= texture(coatMap, uvOf(9)).r;
#endif
#if COAT_ROUGHNESS_MAP
  here.coatRoughness *= texture(coatRoughnessMap, uvOf(10)).g;
#endif
#if COAT_NORMAL_MAP
  here.coatNormal = bentNormal(surface.plainNormal * facing(), coatNormalMap, uvOf(11), layerFactors[2].z) * facing();
#endif
#if SHEEN_COLOR_MAP
  here.sheen *= texture(sheenColorMap, uvOf(12)).rgb;
#endif
#if SHEEN_ROUGHNESS_MAP
  here.sheenRoughness *= texture(sheenRoughnessMap, uvOf(13)).a;
#endif
  return here;
}
#endif
)glsl";

constinit const std::string_view kMeshFragmentShader = R"glsl(
#if SURFACES_PASS
layout(location = 0) out uvec2 outEntry;
layout(location = 1) out vec4 outSurface;
#elif (COLOR_PASS && !SEE_THROUGH) || MASK_PASS
layout(location = 0) out vec4 outColor;
#endif
#if MASK_PASS
layout(location = 42) uniform vec4 maskColor;
#endif

#if SEE_THROUGH
layout(early_fragment_tests) in;
// The first row and the width of the strip that is drawn, and how many fragments there is room for.
layout(location = 5) uniform ivec3 strip;
// Alpha from this on was drawn with the opaque things.
layout(location = 6) uniform float solidAlpha;
// As SeeThrough::Tally, and then for each pixel the number of its last fragment.
layout(std430, binding = 0) buffer Heads { uint wanted; uint tiles[32 * 32]; uint heads[]; };
layout(std430, binding = 1) writeonly buffer Fragments { uvec4 fragments[]; };

// The pixel becomes `light` plus `passing` times what is behind. kSeeThroughShader reads this layout.
void keepFragment(vec3 light, vec3 passing, float glow, float nearestDepth) {
  uint number = atomicAdd(wanted, 1u) + 1u;
  if (number >= uint(strip.z)) return;
  ivec2 pixel = ivec2(gl_FragCoord.xy);
    ivec2 tile = pixel * 32 / ivec2(frame.size);
  tiles[tile.y * 32 + tile.x] = 1u;
  uint next = atomicExchange(heads[(pixel.y - strip.x) * strip.y + pixel.x], number);
  fragments[number * 2u] = uvec4(next << 4 | (uint(gl_SampleMaskIn[0]) & 15u), floatBitsToUint(gl_FragCoord.z),
                                 v.entry.x, floatBitsToUint(nearestDepth));
  fragments[number * 2u + 1u] = uvec4(packHalf2x16(light.rg), packHalf2x16(vec2(light.b, glow)),
                                      packUnorm2x16(passing.rg), packUnorm2x16(vec2(passing.b, 0.0)));
}
#endif

#if SEE_THROUGH && LAYERED
layout(binding = 16) uniform sampler2D backdrop;

// Thin, smooth glass lets through whatever is behind it. Thick or rough glass bends or blurs that, so it takes
// it from a picture of the opaque things; this returns the light that it takes, and lowers `passing`.
vec3 refractedLight(Surface surface, inout vec3 passing) {
  if (layerFactors[3].x == 0.0) return vec3(0.0);
  float bending = layerFactors[3].z;
  float way = layers.thickness * v.scale;
  passing *= exp2(layerFactors[4].rgb * way);
  vec4 clip = clipFromOrigin * vec4(surface.position + refract(-toEyeFrom(surface.position), surface.normal, bending) * way, 1.0);
  // The width of the blur, as a share of the picture's height.
  float blur = surface.roughness * surface.roughness * min((1.0 - bending) * 3.0, 1.0) * 0.3;
  vec3 behind = textureLod(backdrop, clip.xy / max(clip.w, 1e-9) * 0.5 + 0.5, log2(max(blur * frame.size.y, 1.0))).rgb;
  float share = layerFactors[3].y > 0.0 ? 1.0 : smoothstep(0.002, 0.006, blur);
  vec3 light = behind * passing * share;
  passing *= 1.0 - share;
  return light;
}
#endif

void main() {
  // All that needs derivatives comes before the first `discard`.
#if HAS_COLOR
  vec4 color = baseColor();
#endif
#if LIT
  Surface surface = surfaceHere(color.rgb);
#if LAYERED
  layers = layersHere(surface);
#endif
#elif SURFACES_PASS
  outEntry = v.entry;
  outSurface = vec4(mappedNormal(vertexNormal()) * facing(), dot(v.position, frame.forward));
#elif MASK_PASS
  outColor = maskColor;
#endif
#if SEE_THROUGH
  float nearestDepth = gl_FragCoord.z + fwidth(gl_FragCoord.z) * 0.5 + gl_FragCoord.z * 1e-6;
  float coverage = ALPHA_BLEND == 1 ? min(color.a, 1.0) : 1.0;
  if (!(coverage > 0.0) || coverage >= solidAlpha) discard;
#endif
#if ALPHA_MASK
  if (color.a < alphaCutoff) discard;
#endif

#if COLOR_PASS
  vec3 passing = vec3(0.0);
  float glow = 0.0;
#if LIT
  vec3 light = lightLeaving(surface, passing) * frame.exposure;
  color.rgb = toneMap(light);
#if GLOWS
  glow = glowOf(light, surface.emissive * frame.exposure);
#endif
#endif
#if SEE_THROUGH && LAYERED
  color.rgb += refractedLight(surface, passing);
#endif
#if FOG
  // What is behind has its own fog already.
  float fog = fogAt(v.position);
  color.rgb = mix(color.rgb, frame.fogColor * (1.0 - passing), fog);
  glow *= 1.0 - fog;
#endif
#if SEE_THROUGH
  keepFragment(color.rgb * coverage, mix(vec3(1.0), passing, coverage), glow * coverage, nearestDepth);
#elif GLOWS
  outColor = vec4(toSrgb(color.rgb), packGlow(glow, color.rgb));
#else
  outColor = vec4(toSrgb(color.rgb), 1.0);
#endif
#endif
}
)glsl";

}  // namespace diorama::render
