#include "render/gl/shaders.hpp"

namespace diorama::render {

constinit const std::string_view kMeshInterfaceShader = R"glsl(
#define HAS_COLOR (COLOR_PASS == 1 || ALPHA_MASK == 1 || ALPHA_BLEND == 1)
#define HAS_NORMAL (LIT == 1 || SURFACES_PASS == 1)
#define HAS_MAPS (COLOR_MAP + METAL_ROUGHNESS_MAP + NORMAL_MAP + OCCLUSION_MAP + EMISSIVE_MAP > 0)
const uint kNoReceive = 1u << 31;
const uint kShared = 1u << 29;
const uint kItemMask = kShared - 1u;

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
#if NORMAL_MAP && RICH
  vec4 tangent;
#endif
#if LIT
  flat vec3 emissive;
  // Roughness, metalness, and 1 where shadows fall on it.
  flat vec3 finish;
#endif
#if SURFACES_PASS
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
// A slot and an item; or with kShared, where the slots that share the item start in `members`.
layout(location = 6) in uvec2 instance;

layout(location = 0) uniform mat4 clipFromOrigin;
layout(location = 1) uniform vec3 origin;
layout(binding = 5) uniform samplerBuffer slots;
layout(binding = 6) uniform usamplerBuffer items;
layout(binding = 12) uniform usamplerBuffer members;

vec4 itemTexel(int at) { return uintBitsToFloat(texelFetch(items, at)); }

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
  int slot = int(entry.x) * 3;
  int item = int(entry.y & kItemMask) * 5;
  // The columns of these are the rows of the matrices, so vectors stand on their left.
  mat3x4 outer = mat3x4(texelFetch(slots, slot), texelFetch(slots, slot + 1), texelFetch(slots, slot + 2));
  mat3x4 inner = mat3x4(itemTexel(item), itemTexel(item + 1), itemTexel(item + 2));
  vec3 offset = vec3(outer[0].w, outer[1].w, outer[2].w) - origin;
  v.position = (vec4(position, 1.0) * inner) * mat3(outer) + offset;
  gl_Position = item == 0 ? vec4(2.0, 2.0, 2.0, 1.0) : clipFromOrigin * vec4(v.position, 1.0);

#if HAS_NORMAL
  mat3 axes = transpose(mat3(inner) * mat3(outer));
  mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
  float handedness = dot(axes[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
  v.normal = unit(cofactors * normal) * handedness;
#if NORMAL_MAP && RICH
  v.tangent = vec4(unit(axes * tangent.xyz), tangent.w * handedness);
#endif
#endif
#if HAS_COLOR
  v.color = itemTexel(item + 3);
#if RICH
  v.vertexColor = color;
#endif
#endif
#if HAS_MAPS
  v.uvs = vec4(uv, secondUv);
#endif
#if LIT
  uvec4 finish = texelFetch(items, item + 4);
  v.emissive = uintBitsToFloat(finish.xyz);
  v.finish = vec3(unpackUnorm2x16(finish.w), (entry.y & kNoReceive) == 0u ? 1.0 : 0.0);
#endif
#if SURFACES_PASS
  v.entry = uvec2(entry.x, entry.y & kItemMask);
#endif
}
)glsl";

constinit const std::string_view kMeshFragmentShader = R"glsl(
#if SURFACES_PASS
layout(location = 0) out uvec2 outEntry;
layout(location = 1) out vec4 outSurface;
#elif COLOR_PASS || MASK_PASS
layout(location = 0) out vec4 outColor;
#endif

layout(location = 2) uniform float alphaCutoff;
layout(location = 3) uniform float normalScale;
layout(location = 4) uniform float occlusionStrength;
// The rows of a map's transform; the first one's w is its set of coordinates.
layout(location = 5) uniform vec4 colorUv[2];
layout(location = 7) uniform vec4 metalRoughnessUv[2];
layout(location = 9) uniform vec4 normalUv[2];
layout(location = 11) uniform vec4 occlusionUv[2];
layout(location = 13) uniform vec4 emissiveUv[2];
layout(binding = 0) uniform sampler2D colorMap;
layout(binding = 1) uniform sampler2D metalRoughnessMap;
layout(binding = 2) uniform sampler2D normalMap;
layout(binding = 3) uniform sampler2D occlusionMap;
layout(binding = 4) uniform sampler2D emissiveMap;

#if HAS_MAPS
vec2 uvOf(vec4 rows[2]) {
  vec3 uv = vec3(rows[0].w == 0.0 ? v.uvs.xy : v.uvs.zw, 1.0);
  return vec2(dot(rows[0].xyz, uv), dot(rows[1].xyz, uv));
}
#endif

#if HAS_COLOR
vec4 baseColor() {
  vec4 color = v.color;
#if RICH
  color *= max(v.vertexColor, 0.0);
#endif
#if COLOR_MAP
  color *= texture(colorMap, uvOf(colorUv));
#endif
  return color;
}
#endif

#if HAS_NORMAL
vec3 safeUnit(vec3 direction) { return direction * inversesqrt(max(dot(direction, direction), 1e-37)); }

// On the front side. A mesh made in code may have none.
vec3 vertexNormal() {
  vec3 flatNormal = cross(safeUnit(dFdx(v.position)), safeUnit(dFdy(v.position))) * (gl_FrontFacing ? 1.0 : -1.0);
  return safeUnit(dot(v.normal, v.normal) > 1e-12 ? v.normal : flatNormal);
}

vec3 mappedNormal(vec3 normal) {
#if NORMAL_MAP
  vec2 uv = uvOf(normalUv);
  // Without tangents they follow from how the coordinates run over the surface. glTF's v runs down.
  vec2 across = dFdx(uv);
  vec2 up = dFdy(uv);
  float turn = across.x * up.y - across.y * up.x < 0.0 ? -1.0 : 1.0;
  vec3 tangent = safeUnit(dFdx(v.position) * up.y - dFdy(v.position) * across.y) * turn;
  float side = gl_FrontFacing ? -turn : turn;
#if RICH
  if (v.tangent.w != 0.0) {
    tangent = v.tangent.xyz;
    side = sign(v.tangent.w);
  }
#endif
  tangent = safeUnit(tangent - normal * dot(normal, tangent));
  vec3 bent = (texture(normalMap, uv).xyz * 2.0 - 1.0) * vec3(normalScale, normalScale, 1.0);
  return safeUnit(mat3(tangent, cross(normal, tangent) * side, normal) * bent);
#else
  return normal;
#endif
}
#endif

#if LIT
vec3 litColor(vec3 color) {
  float facing = gl_FrontFacing ? 1.0 : -1.0;
  vec3 normal = vertexNormal();
  Surface surface = Surface(v.position, mappedNormal(normal) * facing, normal * facing, color, v.finish.x, v.finish.y, 1.0, v.finish.z);
  vec3 emissive = v.emissive;
#if METAL_ROUGHNESS_MAP
  vec4 factors = texture(metalRoughnessMap, uvOf(metalRoughnessUv));
  surface.roughness *= factors.g;
  surface.metalness *= factors.b;
#endif
#if OCCLUSION_MAP
  surface.occlusion = mix(1.0, texture(occlusionMap, uvOf(occlusionUv)).r, occlusionStrength);
#endif
#if EMISSIVE_MAP
  emissive *= texture(emissiveMap, uvOf(emissiveUv)).rgb;
#endif
  return toneMap((reflectedLight(surface) + emissive) * frame.exposure);
}
#endif

void main() {
#if HAS_COLOR
  vec4 color = baseColor();
#endif
#if COLOR_PASS
#if LIT
  color.rgb = litColor(color.rgb);
#endif
#if FOG
  color.rgb = fogged(color.rgb, v.position);
#endif
  outColor = vec4(toSrgb(color.rgb), ALPHA_BLEND == 1 ? color.a : 1.0);
#elif SURFACES_PASS
  outEntry = v.entry;
  outSurface = vec4(mappedNormal(vertexNormal()) * (gl_FrontFacing ? 1.0 : -1.0), dot(v.position, frame.forward));
#elif MASK_PASS
  outColor = vec4(1.0);
#endif
#if ALPHA_MASK
  if (color.a < alphaCutoff) discard;
#elif ALPHA_BLEND && !COLOR_PASS
  if (color.a < 0.5) discard;
#endif
}
)glsl";

}  // namespace diorama::render
