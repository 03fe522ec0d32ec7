#include "render/gl/program_source.hpp"

#include <fmt/core.h>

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
  return defineMacros({{"COLOR_PASS", features.kind == PassKind::Color},
                       {"SURFACES_PASS", features.kind == PassKind::Surfaces},
                       {"MASK_PASS", features.kind == PassKind::Mask},
                       {"ALPHA_MASK", features.alphaMode == AlphaMode::Mask},
                       {"ALPHA_BLEND", features.alphaMode == AlphaMode::Blend},
                       {"LIT", features.lit},
                       {"RICH", features.rich},
                       {"FOG", features.fog},
                       {"COLOR_MAP", features.maps[0]},
                       {"METAL_ROUGHNESS_MAP", features.maps[1]},
                       {"NORMAL_MAP", features.maps[2]},
                       {"OCCLUSION_MAP", features.maps[3]},
                       {"EMISSIVE_MAP", features.maps[4]}});
}

/// The lighting code for these features. It undefines its macros at its end.
std::string lightingCode(const LightFeatures& lights) {
  const std::vector<ShaderMacro> macros{{"SUNS", lights.suns},
                                        {"SUN_SHADOW", lights.sunShadow},
                                        {"LOCAL_LIGHTS", lights.localLights},
                                        {"SPOT_SHADOWS", lights.spotShadows},
                                        {"PANORAMA", lights.panorama}};
  std::string code = defineMacros(macros).append(kLightingShader);
  for (const ShaderMacro& macro : macros) code += fmt::format("#undef {}\n", macro.name);
  return code;
}

bool hasBit(unsigned bits, int bit) { return ((bits >> bit) & 1U) != 0; }

std::vector<LightFeatures> allLightFeatures() {
  std::vector<LightFeatures> all;
  for (std::size_t suns = 0; suns <= kMaxSuns; ++suns) {
    for (unsigned bits = 0; bits < 1U << 4U; ++bits)
      all.push_back({static_cast<std::uint8_t>(suns), hasBit(bits, 0), hasBit(bits, 1), hasBit(bits, 2),
                     hasBit(bits, 3)});
  }
  return all;
}

/// Every distinct set of mesh features, with no lights.
std::set<MeshFeatures> allMeshFeatures() {
  std::set<MeshFeatures> all;
  for (const PassKind kind : {PassKind::Color, PassKind::Shadow, PassKind::Surfaces, PassKind::Mask}) {
    for (const AlphaMode alphaMode : {AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend}) {
      for (unsigned bits = 0; bits < 1U << (3U + kMapCount); ++bits) {
        MeshFeatures features{kind, alphaMode, hasBit(bits, 0), hasBit(bits, 1), hasBit(bits, 2)};
        for (int slot = 0; slot < kMapCount; ++slot) features.maps[slot] = hasBit(bits, 3 + slot);
        all.insert(features.used());
      }
    }
  }
  return all;
}

}  // namespace

MeshFeatures MeshFeatures::used() const {
  const bool color = kind == PassKind::Color;
  MeshFeatures used{.kind = kind,
                    .alphaMode = kind == PassKind::Mask ? AlphaMode::Opaque : alphaMode,
                    .lit = color && lit,
                    .fog = color && fog};
  const bool needsColor = color || used.alphaMode != AlphaMode::Opaque;
  const bool needsNormal = used.lit || kind == PassKind::Surfaces;
  const std::array<bool, kMapCount> needed{needsColor, used.lit, needsNormal && lit, used.lit, used.lit};
  for (int slot = 0; slot < kMapCount; ++slot) used.maps[slot] = needed[slot] && maps[slot];
  used.rich = rich && (needsColor || needsNormal);
  if (used.lit) used.lights = lights;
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
          fmt::format("{}{}{}#define VARYING in\n{}{}", readsFrame ? kFrameShader : "",
                      features.lit ? lightingCode(features.lights) : "", macros, kMeshInterfaceShader,
                      kMeshFragmentShader)};
}

ProgramSource ProgramSource::helper(HelperProgram program) {
  const HelperShaders& shaders = kHelperShaders.at(static_cast<std::size_t>(program));
  return {std::string(shaders.common).append(shaders.vertex),
          std::string(shaders.common).append(shaders.fragment)};
}

std::vector<ProgramSource> ProgramSource::variants() {
  const std::set<MeshFeatures> meshes = allMeshFeatures();
  std::vector<ProgramSource> sources;
  sources.reserve(kHelperShaders.size() + meshes.size());
  for (std::size_t number = 0; number < kHelperShaders.size(); ++number)
    sources.push_back(helper(static_cast<HelperProgram>(number)));
  std::vector<MeshFeatures> lit;
  for (const MeshFeatures& features : meshes) {
    if (features.lit) {
      lit.push_back(features);
    } else {
      sources.push_back(mesh(features));
    }
  }
  const std::vector<LightFeatures> lights = allLightFeatures();
  for (std::size_t number = 0; number < std::max(lit.size(), lights.size()); ++number) {
    MeshFeatures features = lit[number % lit.size()];
    features.lights = lights[number % lights.size()];
    sources.push_back(mesh(features));
  }
  return sources;
}

}  // namespace diorama::render
