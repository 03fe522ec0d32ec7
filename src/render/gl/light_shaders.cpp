#include "render/gl/shaders.hpp"

namespace diorama::render {

constinit const std::string_view kFrameShader = R"glsl(
layout(std140, binding = 0) uniform Frame {
  vec3 forward;
  float orthographic;
  vec3 fogColor;
  float fogNear;
  vec3 sky;
  float fogSlope;
  float exposure;
  float cascadesFade;
  float sunTexel;
  float spotTexel;
  ivec3 cells;
  int cascadeCount;
  vec2 cellsPerPixel;
  float nearestSlice;
  float slicesPerOctave;
  vec4 diffuse[9];
  vec4 sunDirections[8];
  vec4 sunIrradiances[8];
  mat3 sunAxes;
  vec4 cascades[4];
  mat4 spotClips[8];
} frame;

// Khronos's PBR Neutral.
vec3 toneMap(vec3 color) {
  const float kKnee = 0.76;
  const float kRoom = 1.0 - kKnee;
  color = clamp(color, 0.0, 1e6);
  float least = min(color.r, min(color.g, color.b));
  color -= least < 0.08 ? least - 6.25 * least * least : 0.04;
  float peak = max(color.r, max(color.g, color.b));
  if (peak < kKnee) return color;
  float squeezed = 1.0 - kRoom * kRoom / (peak + kRoom - kKnee);
  return mix(vec3(squeezed), color * (squeezed / peak), 1.0 / (0.15 * (peak - squeezed) + 1.0));
}

vec3 fogged(vec3 color, vec3 position) {
  float away = frame.orthographic > 0.0 ? dot(position, frame.forward) : length(position);
  return mix(color, frame.fogColor, clamp((away - frame.fogNear) * frame.fogSlope, 0.0, 1.0));
}

vec3 toSrgb(vec3 color) {
  color = clamp(color, 0.0, 1.0);
  return mix(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, color * 12.92, lessThan(color, vec3(0.0031308)));
}
)glsl";

constinit const std::string_view kLightingShader = R"glsl(
layout(binding = 7) uniform samplerBuffer localLights;
layout(binding = 8) uniform usamplerBuffer clusters;
layout(binding = 9) uniform sampler2DArrayShadow sunShadows;
layout(binding = 10) uniform sampler2DArrayShadow spotShadows;
layout(binding = 11) uniform sampler2D panorama;
const float kPi = 3.14159265;

struct Surface {
  vec3 position;
  vec3 normal;
  // Without the normal map.
  vec3 plainNormal;
  vec3 color;
  float roughness;
  float metalness;
  float occlusion;
  float receivesShadows;
};

// What all lights share at one pixel.
struct Reflector {
  vec3 normal;
  vec3 toEye;
  vec3 diffuse;
  vec3 f0;
  float alpha2;
  float nv;
};

// glTF's BRDF, times the cosine: GGX, height-correlated Smith and Schlick over Lambert.
vec3 reflectance(Reflector r, vec3 toLight) {
  float nl = max(dot(r.normal, toLight), 0.0);
  vec3 halfway = r.toEye + toLight;
  halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));
  float nh = clamp(dot(r.normal, halfway), 0.0, 1.0);
  float spread = nh * nh * (r.alpha2 - 1.0) + 1.0;
  float masking = nl * sqrt(r.nv * r.nv * (1.0 - r.alpha2) + r.alpha2) + r.nv * sqrt(nl * nl * (1.0 - r.alpha2) + r.alpha2);
  float grazing = 1.0 - clamp(dot(r.toEye, halfway), 0.0, 1.0);
  float grazing2 = grazing * grazing;
  vec3 fresnel = r.f0 + (1.0 - r.f0) * (grazing2 * grazing2 * grazing);
  return mix(r.diffuse, vec3(0.5 * r.alpha2 / (spread * spread * masking)), fresnel) * (nl / kPi);
}

// A tent over three by three texels, from four filtered reads. `at` is (u, v, layer, depth).
// Callers branch by pixel, which leaves derivatives undefined. That is harmless only because a shadow map has
// one level, and the same filter for minifying and magnifying.
float litShare(sampler2DArrayShadow maps, vec4 at, float texel) {
  vec2 place = at.xy / texel;
  vec2 corner = floor(place + 0.5);
  vec2 part = place + 0.5 - corner;
  vec2 before = 3.0 - 2.0 * part;
  vec2 after = 1.0 + 2.0 * part;
  vec2 low = (corner - 1.5 + (2.0 - part) / before) * texel;
  vec2 high = (corner + 0.5 + part / after) * texel;
  return (before.y * (before.x * texture(maps, vec4(low, at.zw)) + after.x * texture(maps, vec4(high.x, low.y, at.zw))) +
          after.y * (before.x * texture(maps, vec4(low.x, high.y, at.zw)) + after.x * texture(maps, vec4(high, at.zw)))) / 16.0;
}

#if SUN_SHADOW
float sunShare(Surface surface) {
  vec3 place = surface.position * frame.sunAxes;
  // From -1 to 1 in the finest cascade that holds it.
  vec3 inside = vec3(2.0);
  int layer = 0;
  for (int cascade = frame.cascadeCount - 1; cascade >= 0; --cascade) {
    vec3 here = (place - frame.cascades[cascade].xyz) * frame.cascades[cascade].w;
    if (all(lessThan(abs(here), vec3(1.0 - 12.0 * frame.sunTexel)))) {
      inside = here;
      layer = cascade;
    }
  }
  float edge = max(abs(inside.x), max(abs(inside.y), abs(inside.z)));
  float fade = layer == frame.cascadeCount - 1 ? frame.cascadesFade * smoothstep(0.8, 0.98, edge) : 0.0;
  vec3 lift = (surface.plainNormal * frame.sunAxes * 1.2 + vec3(0.0, 0.0, 0.5)) * frame.sunTexel;
  vec3 at = inside * 0.5 + 0.5 + lift;
  float share = litShare(sunShadows, vec4(at.xy, float(layer), at.z), frame.sunTexel);
  return edge > 1.0 ? 1.0 : mix(1.0, share, surface.receivesShadows * (1.0 - fade));
}
#endif

#if SPOT_SHADOWS
float spotShare(Surface surface, float layer, float away) {
  mat4 clipFromEye = frame.spotClips[int(layer)];
  float spread = inversesqrt(dot(vec3(clipFromEye[0].x, clipFromEye[1].x, clipFromEye[2].x),
                                 vec3(clipFromEye[0].x, clipFromEye[1].x, clipFromEye[2].x)));
  vec4 clip = clipFromEye * vec4(surface.position + surface.plainNormal * (3.0 * away * spread * frame.spotTexel), 1.0);
  vec3 at = clip.xyz / max(clip.w, 1e-9);
  if (max(abs(at.x), abs(at.y)) > 1.0) return 1.0;
  return mix(1.0, litShare(spotShadows, vec4(at.xy * 0.5 + 0.5, layer, at.z), frame.spotTexel), surface.receivesShadows);
}
#endif

#if LOCAL_LIGHTS
vec3 lightFrom(Surface surface, Reflector reflector) {
  float slice = log2(max(dot(surface.position, frame.forward) / frame.nearestSlice, 1.0)) * frame.slicesPerOctave;
  // The limit comes before the conversion, which is undefined for a float that no int can hold.
  ivec3 cell = ivec3(min(vec3(gl_FragCoord.xy * frame.cellsPerPixel, slice), vec3(frame.cells - 1)));
  int number = (cell.z * frame.cells.y + cell.y) * frame.cells.x + cell.x;
  int end = int(texelFetch(clusters, number + 1).r);
  vec3 light = vec3(0.0);
  for (int next = int(texelFetch(clusters, number).r); next < end; ++next) {
    int localLight = int(texelFetch(clusters, next).r) * 3;
    vec4 place = texelFetch(localLights, localLight);
    vec4 power = texelFetch(localLights, localLight + 1);
    vec4 cone = texelFetch(localLights, localLight + 2);
    vec3 toLight = place.xyz - surface.position;
    float away2 = max(dot(toLight, toLight), 1e-4);
    toLight *= inversesqrt(away2);
    float reached = away2 * place.w;
    float inCone = clamp(dot(cone.xyz, toLight) + cone.w, 0.0, 1.0);
    float share = max(1.0 - reached * reached, 0.0) * inCone * inCone / away2;
#if SPOT_SHADOWS
    if (power.w >= 0.0 && share > 0.0) share *= spotShare(surface, power.w, sqrt(away2));
#endif
    light += power.rgb * share * reflectance(reflector, toLight);
  }
  return light;
}
#endif

#if PANORAMA
vec3 diffuseSky(vec3 n) {
  return max(frame.diffuse[0].rgb + frame.diffuse[1].rgb * n.y + frame.diffuse[2].rgb * n.z + frame.diffuse[3].rgb * n.x +
             frame.diffuse[4].rgb * (n.x * n.y) + frame.diffuse[5].rgb * (n.y * n.z) + frame.diffuse[6].rgb * (3.0 * n.z * n.z - 1.0) +
             frame.diffuse[7].rgb * (n.x * n.z) + frame.diffuse[8].rgb * (n.x * n.x - n.y * n.y), 0.0);
}

vec3 mirroredSky(vec3 direction, float roughness) {
  vec2 uv = vec2(atan(direction.z, direction.x + 1e-12) / (2.0 * kPi) + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / kPi);
  return textureLod(panorama, uv, roughness * 5.0).rgb;
}
#else
// The built-in sky: cool above, bright at the horizon, and warm and dim below.
vec3 diffuseSky(vec3 n) { return frame.sky * mix(vec3(0.74, 0.69, 0.64), vec3(1.13, 1.2, 1.32), n.y * 0.5 + 0.5); }

vec3 mirroredSky(vec3 direction, float roughness) {
  float blur = 0.02 + roughness * roughness * 2.0;
  vec3 above = mix(vec3(2.3, 2.25, 2.15), vec3(0.9, 1.05, 1.35), sqrt(clamp(direction.y, 0.0, 1.0)));
  vec3 sharp = mix(vec3(0.5, 0.46, 0.42), above, smoothstep(-blur, blur, direction.y));
  return mix(frame.sky * sharp, diffuseSky(direction), roughness * roughness);
}
#endif

// The split sum, with an analytic fit for its second factor and the light of repeated bounces put back.
vec3 skyLight(Surface surface, Reflector r) {
  vec4 fit = surface.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
  vec2 terms = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * r.nv)) * fit.x + fit.y) + fit.zw;
  vec3 once = max(r.f0 * terms.x + terms.y, 0.0);
  float lost = 1.0 - terms.x - terms.y;
  vec3 average = r.f0 + (1.0 - r.f0) / 21.0;
  vec3 again = once * average * lost / (1.0 - average * lost);
  return once * mirroredSky(reflect(-r.toEye, r.normal), surface.roughness) +
         (again + r.diffuse * (1.0 - once - again)) * diffuseSky(r.normal);
}

vec3 reflectedLight(Surface surface) {
  vec3 toEye = frame.orthographic > 0.0 ? -frame.forward : -normalize(surface.position);
  float alpha = max(surface.roughness * surface.roughness, 0.004);
  Reflector reflector = Reflector(surface.normal, toEye, surface.color * (1.0 - surface.metalness),
                                  mix(vec3(0.04), min(surface.color, 1.0), surface.metalness), alpha * alpha,
                                  clamp(dot(surface.normal, toEye), 1e-3, 1.0));
  vec3 light = skyLight(surface, reflector) * surface.occlusion;
  for (int sun = 0; sun < SUNS; ++sun) {
    vec3 direct = frame.sunIrradiances[sun].rgb * reflectance(reflector, frame.sunDirections[sun].xyz);
#if SUN_SHADOW
    if (sun == 0) direct *= sunShare(surface);
#endif
    light += direct;
  }
#if LOCAL_LIGHTS
  light += lightFrom(surface, reflector);
#endif
  return light;
}
)glsl";

}  // namespace diorama::render
