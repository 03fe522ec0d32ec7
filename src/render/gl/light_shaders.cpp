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
  vec2 size;
  float pointTexel;
  float bloom;
  vec4 diffuse[9];
  vec4 sunDirections[8];
  vec4 sunIrradiances[8];
  mat3 sunAxes;
  vec4 cascades[4];
  mat4 spotClips[8];
  mat4 pointClips[48];
} frame;
const float kPi = 3.14159265;

float peakOf(vec3 color) { return max(color.r, max(color.g, color.b)); }

// Khronos's PBR Neutral.
vec3 toneMap(vec3 color) {
  const float kKnee = 0.76;
  const float kRoom = 1.0 - kKnee;
  color = clamp(color, 0.0, 1e6);
  float least = min(color.r, min(color.g, color.b));
  color -= least < 0.08 ? least - 6.25 * least * least : 0.04;
  float peak = peakOf(color);
  if (peak < kKnee) return color;
  float squeezed = 1.0 - kRoom * kRoom / (peak + kRoom - kKnee);
  return mix(vec3(squeezed), color * (squeezed / peak), 1.0 / (0.15 * (peak - squeezed) + 1.0));
}

float fogAt(vec3 position) {
  float away = frame.orthographic > 0.0 ? dot(position, frame.forward) : length(position);
  return clamp((away - frame.fogNear) * frame.fogSlope, 0.0, 1.0);
}

vec3 toSrgb(vec3 color) {
  color = clamp(color, 0.0, 1.0);
  return mix(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, color * 12.92, lessThan(color, vec3(0.0031308)));
}

vec3 fromSrgb(vec3 color) {
  return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
}

// What a surface gives to bloom: all that it emits, and what it reflects beyond sunlit white.
float glowOf(vec3 light, vec3 emitted) { return peakOf(emitted) + max(peakOf(light - emitted) - 1.6, 0.0); }

// A pixel's alpha holds its glow as a multiple of its colour, and is 1 for none.
const float kMostGlow = 16.0;
float packGlow(float glow, vec3 shown) { return 1.0 - sqrt(clamp(glow / (max(peakOf(shown), 1e-4) * kMostGlow), 0.0, 1.0)); }
float glowShare(float alpha) { return (1.0 - alpha) * (1.0 - alpha) * kMostGlow; }

vec2 panoramaUv(vec3 direction) {
  return vec2(atan(direction.z, direction.x + 1e-12) / (2.0 * kPi) + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / kPi);
}
)glsl";

constinit const std::string_view kShadowShader = R"glsl(
layout(binding = 9) uniform sampler2DArrayShadow sunShadows;
layout(binding = 10) uniform sampler2DArrayShadow spotShadows;
layout(binding = 14) uniform sampler2DArrayShadow pointShadows;
layout(binding = 15) uniform sampler2D skySeen;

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
  vec3 emissive;
};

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

// For a spot, or for one of the six faces around a point light.
float shareInView(Surface surface, sampler2DArrayShadow maps, mat4 clipFromEye, float layer, float texel, float away) {
  vec3 across = vec3(clipFromEye[0].x, clipFromEye[1].x, clipFromEye[2].x);
  vec4 clip = clipFromEye * vec4(surface.position + surface.plainNormal * (3.0 * away * inversesqrt(dot(across, across)) * texel), 1.0);
  vec3 at = clip.xyz / max(clip.w, 1e-9);
  if (max(abs(at.x), abs(at.y)) > 1.0) return 1.0;
  return mix(1.0, litShare(maps, vec4(at.xy * 0.5 + 0.5, layer, at.z), texel), surface.receivesShadows);
}

#if POINT_SHADOWS
// The faces look along +X, -X, +Y, -Y, +Z and -Z.
float pointShare(Surface surface, float number, vec3 toLight, float away) {
  vec3 sizes = abs(toLight);
  int axis = sizes.x >= max(sizes.y, sizes.z) ? 0 : sizes.y >= sizes.z ? 1 : 2;
  float along = axis == 0 ? toLight.x : axis == 1 ? toLight.y : toLight.z;
  int layer = int(number) * 6 + axis * 2 + (along > 0.0 ? 1 : 0);
  return shareInView(surface, pointShadows, frame.pointClips[layer], float(layer), frame.pointTexel, away);
}
#endif

#if AMBIENT_OCCLUSION
// Of the four nearest texels, those count that lie on this surface.
float skyShare(vec3 position) {
  float away = dot(position, frame.forward);
  ivec2 size = textureSize(skySeen, 0);
  vec2 place = gl_FragCoord.xy * vec2(size) / frame.size - 0.5;
  vec2 sum = vec2(0.0);
  for (int tap = 0; tap < 4; ++tap) {
    vec2 corner = floor(place) + vec2(tap & 1, tap >> 1);
    vec2 seen = texelFetch(skySeen, clamp(ivec2(corner), ivec2(0), size - 1), 0).rg;
    vec2 near = 1.01 - abs(place - corner);
    sum += vec2(seen.r, 1.0) * near.x * near.y / (abs(seen.g - away) + abs(away) * 1e-3 + 1e-6);
  }
  return sum.x / sum.y;
}
#endif
)glsl";

constinit const std::string_view kLightingShader = R"glsl(
layout(binding = 7) uniform samplerBuffer localLights;
layout(binding = 8) uniform usamplerBuffer clusters;
layout(binding = 11) uniform sampler2D panorama;

// What all lights share at one pixel.
struct Reflector {
  vec3 normal;
  vec3 toEye;
  vec3 diffuse;
  vec3 f0;
  float f90;
  float alpha2;
  float nv;
};

#if LAYERS
// What glTF's material extensions add to a Surface. The mesh code fills it in.
struct Layers {
  vec3 f0;
  float specular;
  vec3 sheen;
  float sheenRoughness;
  float coat;
  float coatRoughness;
  vec3 coatNormal;
  float transmission;
  float thickness;
};
Layers layers;
// The shares of the light that the clearcoat reflects, and that the sheen lets down to the base.
float coatShare;
float underSheen;
#endif

vec3 toEyeFrom(vec3 position) { return frame.orthographic > 0.0 ? -frame.forward : -normalize(position); }

float fifthPower(float x) { return x * x * x * x * x; }

float alpha2Of(float roughness) {
  float alpha = max(roughness * roughness, 0.004);
  return alpha * alpha;
}

// GGX and height-correlated Smith, times pi.
float microfacets(float alpha2, float nv, float nl, float nh) {
  float spread = nh * nh * (alpha2 - 1.0) + 1.0;
  float masking = nl * sqrt(nv * nv * (1.0 - alpha2) + alpha2) + nv * sqrt(nl * nl * (1.0 - alpha2) + alpha2);
  return 0.5 * alpha2 / (spread * spread * masking);
}

// glTF's BRDF, times the cosine: Schlick's mix of the microfacets and Lambert.
vec3 reflectance(Reflector r, vec3 toLight) {
  float nl = max(dot(r.normal, toLight), 0.0);
  vec3 halfway = r.toEye + toLight;
  halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));
  float nh = clamp(dot(r.normal, halfway), 0.0, 1.0);
  vec3 fresnel = r.f0 + (r.f90 - r.f0) * fifthPower(1.0 - clamp(dot(r.toEye, halfway), 0.0, 1.0));
  float shine = microfacets(r.alpha2, r.nv, nl, nh);
#if LAYERS
  // The "Charlie" distribution of fibres, with Ashikhmin's visibility.
  float fineness = 1.0 / max(layers.sheenRoughness * layers.sheenRoughness, 0.005);
  float fibres = (2.0 + fineness) * pow(max(1.0 - nh * nh, 1e-7), 0.5 * fineness) / (8.0 * (nl + r.nv - nl * r.nv));
  vec3 base = ((r.diffuse * (1.0 - peakOf(fresnel)) + fresnel * shine) * underSheen + layers.sheen * fibres) * nl;
  vec3 onCoat = clamp(layers.coatNormal * mat3(r.toEye, toLight, halfway), vec3(1e-3, 0.0, 0.0), vec3(1.0));
  float coat = microfacets(alpha2Of(layers.coatRoughness), onCoat.x, onCoat.y, onCoat.z) * onCoat.y;
  return mix(base, vec3(coat), coatShare) / kPi;
#else
  return mix(r.diffuse, vec3(shine), fresnel) * (nl / kPi);
#endif
}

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
    if (power.w >= 0.0 && share > 0.0)
      share *= shareInView(surface, spotShadows, frame.spotClips[int(power.w)], power.w, frame.spotTexel, sqrt(away2));
#endif
#if POINT_SHADOWS
    if (power.w < -1.0 && share > 0.0) share *= pointShare(surface, -2.0 - power.w, toLight, sqrt(away2));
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
  return textureLod(panorama, panoramaUv(direction), roughness * 5.0).rgb;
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
// `entering` is the share of the light that is not reflected.
vec3 skyLight(Surface surface, Reflector r, out float entering) {
  vec4 fit = surface.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
  vec2 terms = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * r.nv)) * fit.x + fit.y) + fit.zw;
  vec3 once = max(r.f0 * terms.x + r.f90 * terms.y, 0.0);
  float lost = 1.0 - terms.x - terms.y;
  vec3 average = r.f0 + (r.f90 - r.f0) / 21.0;
  vec3 again = once * average * lost / (1.0 - average * lost);
  entering = 1.0 - peakOf(once + again);
  vec3 mirrored = once * mirroredSky(reflect(-r.toEye, r.normal), surface.roughness);
#if LAYERS
  vec3 fibres = layers.sheen * (1.0 - underSheen) / max(peakOf(layers.sheen), 1e-6);
  vec3 base = mirrored * underSheen + ((again + r.diffuse * entering) * underSheen + fibres) * diffuseSky(r.normal);
  return mix(base, mirroredSky(reflect(-r.toEye, layers.coatNormal), layers.coatRoughness), coatShare);
#else
  return mirrored + (again + r.diffuse * (1.0 - once - again)) * diffuseSky(r.normal);
#endif
}

// What the surface reflects and emits towards the eye. `passing` is the share of the light from behind it
// that gets through.
vec3 lightLeaving(Surface surface, out vec3 passing) {
  vec3 toEye = toEyeFrom(surface.position);
  vec3 body = surface.color * (1.0 - surface.metalness);
  Reflector reflector = Reflector(surface.normal, toEye, body, mix(vec3(0.04), min(surface.color, 1.0), surface.metalness),
                                  1.0, alpha2Of(surface.roughness), clamp(dot(surface.normal, toEye), 1e-3, 1.0));
#if LAYERS
  reflector.diffuse *= 1.0 - layers.transmission;
  reflector.f0 = mix(min(layers.f0, 1.0) * layers.specular, min(surface.color, 1.0), surface.metalness);
  reflector.f90 = mix(layers.specular, 1.0, surface.metalness);
  coatShare = layers.coat * (0.04 + 0.96 * fifthPower(1.0 - clamp(dot(layers.coatNormal, toEye), 0.0, 1.0)));
  // A curve fitted to the integral of the fibres' BRDF. It is least exact at grazing angles.
  float r = layers.sheenRoughness;
  float scattered = 0.23 * r * r * r + 0.019 * r +
                    (1.817 - 1.584 * r) * pow(max(1.0 - reflector.nv, 1e-4), 2.136 + 0.532 / (r + 0.02));
  underSheen = 1.0 - peakOf(layers.sheen) * clamp(scattered, 0.0, 1.0);
  surface.emissive *= 1.0 - coatShare;
#endif
#if AMBIENT_OCCLUSION
  surface.occlusion *= skyShare(surface.position);
#endif
  float entering;
  vec3 light = skyLight(surface, reflector, entering) * surface.occlusion + surface.emissive;
#if LAYERS
  passing = min(body, 1.0) * (layers.transmission * max(entering, 0.0) * underSheen * (1.0 - coatShare));
#else
  passing = vec3(0.0);
#endif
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
