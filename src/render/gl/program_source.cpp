#include "render/gl/program_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string_view>

#include "render/light/lights.hpp"

namespace diorama::render {
namespace {

struct ShaderMacro {
  template <class Number>
  ShaderMacro(std::string_view name, Number value) : name(name), value(static_cast<int>(value)) {}

  std::string_view name;
  int value;
};

std::string defineMacros(const std::vector<ShaderMacro>& macros) {
  std::string lines;
  for (const ShaderMacro& macro : macros) lines += fmt::format("#define {} {}\n", macro.name, macro.value);
  return lines;
}

std::string meshMacros(const MeshFeatures& features) {
  std::vector<ShaderMacro> macros{
      {"COLOR_PASS", features.kind == PassKind::Color},
      {"SURFACES_PASS", features.kind == PassKind::Surfaces},
      {"MASK_PASS", features.kind == PassKind::Mask || features.kind == PassKind::Tint},
      {"ALPHA_MASK", features.alphaMode == AlphaMode::Mask},
      {"ALPHA_BLEND", features.alphaMode == AlphaMode::Blend},
      {"LIT", features.lit},
      {"RICH", features.rich},
      {"FOG", features.fog},
      {"SEE_THROUGH", features.seeThrough},
      {"SKINNED", features.skinned},
      {"MORE_UVS", features.moreUvs},
      {"GLOWS", features.glows},
      {"LAYERED", features.lights.layers},
      {"HAS_MAPS", features.hasMaps()}};
  for (std::size_t slot = 0; slot < kMapCount; ++slot)
    macros.emplace_back(kMaterialMaps[slot].macro, features.maps[slot]);
  return defineMacros(macros);
}

/// The lighting code for these features. It undefines its macros at its end.
std::string lightingCode(const LightFeatures& lights) {
  const std::vector<ShaderMacro> macros{{"SUNS", lights.suns},
                                        {"SUN_SHADOW", lights.sunShadow},
                                        {"LOCAL_LIGHTS", lights.localLights},
                                        {"SPOT_SHADOWS", lights.spotShadows},
                                        {"POINT_SHADOWS", lights.pointShadows},
                                        {"PANORAMA", lights.panorama},
                                        {"AMBIENT_OCCLUSION", lights.occlusion},
                                        {"LAYERS", lights.layers}};
  std::string code = defineMacros(macros).append(kShadowShader).append(kLightingShader);
  for (const ShaderMacro& macro : macros) code += fmt::format("#undef {}\n", macro.name);
  return code;
}

bool hasBit(unsigned bits, int bit) { return ((bits >> bit) & 1U) != 0; }

/// Every combination of the switches, with the number of suns going round.
std::vector<LightFeatures> allLightFeatures() {
  constexpr unsigned kCombinations = 1U << 6U;
  std::vector<LightFeatures> all;
  all.reserve(kCombinations);
  for (unsigned bits = 0; bits < kCombinations; ++bits) {
    all.push_back({static_cast<std::uint8_t>(bits % (kMaxSuns + 1)), hasBit(bits, 0), hasBit(bits, 1),
                   hasBit(bits, 2), hasBit(bits, 3), hasBit(bits, 4), hasBit(bits, 5)});
  }
  return all;
}

/// The sets of maps that the variants have: none, all, and each by itself.
std::vector<std::array<bool, kMapCount>> sampleMapSets() {
  std::vector<std::array<bool, kMapCount>> sets(kMapCount + 2);
  for (std::size_t slot = 0; slot < kMapCount; ++slot) sets[slot][slot] = true;
  sets.back().fill(true);
  return sets;
}

/// Every distinct set of the switches of the mesh code, with the sets of maps going round, and no lights.
std::set<MeshFeatures> allMeshFeatures() {
  const std::vector<std::array<bool, kMapCount>> maps = sampleMapSets();
  std::set<MeshFeatures> switches;
  for (const PassKind kind :
       {PassKind::Color, PassKind::Shadow, PassKind::Surfaces, PassKind::Mask, PassKind::Tint}) {
    for (const AlphaMode alphaMode : {AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend}) {
      for (unsigned bits = 0; bits < 1U << 8U; ++bits) {
        switches.insert(MeshFeatures{
            kind,
            alphaMode,
            hasBit(bits, 0),
            hasBit(bits, 1),
            hasBit(bits, 2),
            hasBit(bits, 3),
            hasBit(bits, 4),
            hasBit(bits, 5),
            hasBit(bits, 6),
            maps.back(),
            {.layers = hasBit(
                 bits, 7)}}.used());
      }
    }
  }
  std::set<MeshFeatures> all;
  for (std::size_t number = 0; MeshFeatures features : switches) {
    if (features.kind != PassKind::Color) all.insert(features);
    features.maps = maps[number++ % maps.size()];
    all.insert(features.used());
  }
  return all;
}

}  // namespace

MeshFeatures MeshFeatures::used() const {
  const bool color = kind == PassKind::Color;
  MeshFeatures used{.kind = kind == PassKind::Depth ? PassKind::Shadow : kind,
                    .alphaMode = kind == PassKind::Mask ? AlphaMode::Opaque : alphaMode,
                    .lit = color && lit,
                    .fog = color && fog,
                    .seeThrough = color && seeThrough,
                    .skinned = skinned,
                    .glows = color && lit && glows};
  // Everywhere else a blended surface is cut out, where it is solid enough.
  if (used.alphaMode == AlphaMode::Blend && !used.seeThrough) used.alphaMode = AlphaMode::Mask;
  if (used.lit) used.lights = lights;
  const bool needsColor = color || used.alphaMode != AlphaMode::Opaque;
  const bool needsNormal = used.lit || kind == PassKind::Surfaces;
  const std::array<bool, kPlainMapCount> needed{needsColor, used.lit, needsNormal && lit, used.lit, used.lit};
  for (std::size_t slot = 0; slot < kMapCount; ++slot)
    used.maps[slot] = maps[slot] && (slot < kPlainMapCount ? needed[slot] : used.lights.layers);
  used.rich = rich && (needsColor || needsNormal);
  used.moreUvs = moreUvs && used.hasMaps();
  return used;
}

ProgramSource::ProgramSource(const std::string& vertex, const std::string& fragment) {
  constexpr const char* kVersion = "#version 450 core\n";
  vertex_ = kVersion + vertex;
  fragment_ = kVersion + fragment;
}

ProgramSource ProgramSource::mesh(const MeshFeatures& features) {
  // A std140 block is active even where nothing reads it, and drawing with no buffer behind an active block
  // is undefined. Shadow maps are drawn before the frame's buffer is filled.
  const bool readsFrame = features.kind == PassKind::Color || features.kind == PassKind::Surfaces;
  const std::string macros = meshMacros(features);
  return {fmt::format("{}#define VARYING out\n{}{}", macros, kMeshInterfaceShader, kMeshVertexShader),
          fmt::format("{}{}{}#define VARYING in\n{}{}{}", readsFrame ? kFrameShader : "",
                      features.lit ? lightingCode(features.lights) : "", macros, kMeshInterfaceShader,
                      kMaterialShader, kMeshFragmentShader)};
}

ProgramSource ProgramSource::helper(HelperProgram program) {
  const HelperShaders shaders = helperShaders(program);
  return {fmt::format("{}{}", shaders.common, shaders.vertex),
          fmt::format("{}{}", shaders.common, fmt::join(shaders.fragment, ""))};
}

std::vector<ProgramSource> ProgramSource::variants() {
  const std::set<MeshFeatures> meshes = allMeshFeatures();
  const std::vector<LightFeatures> lights = allLightFeatures();
  std::vector<ProgramSource> sources;
  sources.reserve(kHelperProgramCount + meshes.size());
  for (std::size_t number = 0; number < kHelperProgramCount; ++number)
    sources.push_back(helper(static_cast<HelperProgram>(number)));
  // The lights go round once for the variants with layers, and once for those without.
  std::array<std::size_t, 2> next{};
  for (MeshFeatures features : meshes) {
    if (const bool layers = features.lights.layers; features.lit) {
      features.lights = lights[next[layers ? 1 : 0]++ % lights.size()];
      features.lights.layers = layers;
    }
    sources.push_back(mesh(features));
  }
  return sources;
}

}  // namespace diorama::render
