#include "render/gl/programs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "render/gl/shaders.hpp"

namespace diorama::render {
namespace {

GlObject compileStage(GLenum stage, std::initializer_list<std::string_view> pieces) {
  std::string source = "#version 450 core\n";
  for (const std::string_view piece : pieces) source += piece;
  GlObject shader = GlObject::shader(stage);
  const char* text = source.c_str();
  glShaderSource(shader.name(), 1, &text, nullptr);
  glCompileShader(shader.name());
  return shader;
}

std::string logOf(const GlObject& object, PFNGLGETSHADERINFOLOGPROC read) {
  std::string log(2048, '\0');
  GLsizei length = 0;
  read(object.name(), static_cast<GLsizei>(log.size()), &length, log.data());
  log.resize(length);
  return log;
}

}  // namespace

GlObject linkProgram(std::initializer_list<std::string_view> vertex,
                     std::initializer_list<std::string_view> fragment) {
  const GlObject first = compileStage(GL_VERTEX_SHADER, vertex);
  const GlObject second = compileStage(GL_FRAGMENT_SHADER, fragment);
  GlObject program = GlObject::program();
  glAttachShader(program.name(), first.name());
  glAttachShader(program.name(), second.name());
  glLinkProgram(program.name());
  GLint linked = GL_FALSE;
  glGetProgramiv(program.name(), GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return program;
  requireGl();
  throw GlFailure{
      fail("gl-error", fmt::format("the OpenGL driver refused a shader; try a newer driver. It said: {}{}{}",
                                   logOf(first, glGetShaderInfoLog), logOf(second, glGetShaderInfoLog),
                                   logOf(program, glGetProgramInfoLog)))
          .value()};
}

Programs::Features Programs::featuresFor(const Pass& pass, const ShadingKey& shading,
                                         const Material& material) {
  const bool color = pass.kind == PassKind::Color;
  Features features{.kind = pass.kind,
                    .alphaMode = pass.kind == PassKind::Mask ? AlphaMode::Opaque : shading.alphaMode,
                    .lit = color && !shading.unlit,
                    .fog = color && pass.fog};
  const bool needsColor = color || features.alphaMode != AlphaMode::Opaque;
  const bool needsNormal = features.lit || pass.kind == PassKind::Surfaces;
  const std::array<bool, kMapCount> needed{needsColor, features.lit, needsNormal && !shading.unlit,
                                           features.lit, features.lit};
  const auto maps = mapsOf(material);
  for (int slot = 0; slot < kMapCount; ++slot) features.maps[slot] = needed[slot] && maps[slot]->image;
  features.rich = shading.richVertices && (needsColor || needsNormal);
  if (features.lit) features.lights = pass.lights;
  return features;
}

GlObject Programs::compile(const Features& features) {
  std::string defines;
  const auto define = [&](std::string_view name, auto value) {
    defines += fmt::format("#define {} {}\n", name, static_cast<int>(value));
  };
  define("COLOR_PASS", features.kind == PassKind::Color);
  define("SURFACES_PASS", features.kind == PassKind::Surfaces);
  define("MASK_PASS", features.kind == PassKind::Mask);
  define("ALPHA_MASK", features.alphaMode == AlphaMode::Mask);
  define("ALPHA_BLEND", features.alphaMode == AlphaMode::Blend);
  define("LIT", features.lit);
  define("RICH", features.rich);
  define("FOG", features.fog);
  define("COLOR_MAP", features.maps[0]);
  define("METAL_ROUGHNESS_MAP", features.maps[1]);
  define("NORMAL_MAP", features.maps[2]);
  define("OCCLUSION_MAP", features.maps[3]);
  define("EMISSIVE_MAP", features.maps[4]);
  define("SUNS", features.lights.suns);
  define("SUN_SHADOW", features.lights.sunShadow);
  define("LAMPS", features.lights.lamps);
  define("SPOT_SHADOWS", features.lights.spotShadows);
  define("PANORAMA", features.lights.panorama);
  return linkProgram({defines, "#define VARYING out\n", kMeshInterfaceShader, kMeshVertexShader},
                     {defines, "#define VARYING in\n", kMeshInterfaceShader, kFrameShader, kLightingShader,
                      kMeshFragmentShader});
}

bool Programs::use(const Pass& pass, const ShadingKey& shading, const Material& material) {
  const Features features = featuresFor(pass, shading, material);
  auto known = programs_.find(features);
  if (known == programs_.end()) known = programs_.emplace(features, compile(features)).first;
  glUseProgram(known->second.name());
  glUniformMatrix4fv(kClipLocation, 1, GL_FALSE, &pass.clipFromOrigin[0][0]);
  glUniform3fv(kOriginLocation, 1, &pass.origin.x);
  if (features.alphaMode == AlphaMode::Mask) glUniform1f(kCutoffLocation, material.alphaCutoff);
  if (features.maps[2]) glUniform1f(kNormalScaleLocation, material.normalScale);
  if (features.maps[3]) glUniform1f(kOcclusionStrengthLocation, material.occlusionStrength);
  const auto maps = mapsOf(material);
  for (int slot = 0; slot < kMapCount; ++slot) {
    if (!features.maps[slot]) continue;
    const Texture& map = *maps[slot];
    const std::array<Vec4, 2> rows{Vec4(map.uvTransform[0], map.uvSet), Vec4(map.uvTransform[1], 0)};
    glUniform4fv(kFirstUvLocation + 2 * slot, 2, &rows[0].x);
  }
  return std::ranges::find(features.maps, true) != features.maps.end();
}

}  // namespace diorama::render
