#include "render/gl/programs.hpp"

#include <algorithm>
#include <string>

#include "render/gl/shaders.hpp"

namespace diorama::render {
namespace {

GlObject compileStage(GLenum stage, const std::string& source) {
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

GlObject linkProgram(const ProgramSource& source) {
  const GlObject first = compileStage(GL_VERTEX_SHADER, source.vertex());
  const GlObject second = compileStage(GL_FRAGMENT_SHADER, source.fragment());
  GlObject program = GlObject::program();
  glAttachShader(program.name(), first.name());
  glAttachShader(program.name(), second.name());
  glLinkProgram(program.name());
  GLint linked = GL_FALSE;
  glGetProgramiv(program.name(), GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return program;
  requireGl();
  std::string log = logOf(first, glGetShaderInfoLog) + logOf(second, glGetShaderInfoLog) +
                    logOf(program, glGetProgramInfoLog);
  log.erase(log.find_last_not_of(" .\n") + 1);
  throw GlFailure{
      fail("gl-error", "the OpenGL driver refused a shader; try a newer driver. It said: " + log).value()};
}

bool Programs::use(const Pass& pass, const ShadingKey& shading, const Material& material) {
  MeshFeatures present{.kind = pass.kind,
                       .alphaMode = shading.alphaMode,
                       .lit = !shading.unlit,
                       .rich = shading.richVertices,
                       .fog = pass.fog,
                       .seeThrough = pass.seeThrough,
                       .skinned = shading.skinned,
                       .glows = pass.glows,
                       .lights = pass.lights};
  present.lights.layers = !shading.layers.empty();
  for (const ShadingKey::Map& map : shading.maps) {
    present.maps[map.slot] = true;
    present.moreUvs = present.moreUvs || (map.uvSet > 1 && shading.layout == VertexLayout::Full);
  }
  const MeshFeatures features = present.used();
  auto known = programs_.find(features);
  if (known == programs_.end())
    known = programs_.emplace(features, linkProgram(ProgramSource::mesh(features))).first;
  glUseProgram(known->second.name());
  glUniformMatrix4fv(kClipLocation, 1, GL_FALSE, &pass.clipFromOrigin[0][0]);
  glUniform3fv(kOriginLocation, 1, &pass.origin.x);
  // A blended surface hides what is behind it where it is solid, and counts for shadows and ids from half
  // way. It takes a tint wherever it shows at all.
  constexpr float kSolid = 0.998F;
  constexpr float kFaint = 0.02F;
  const bool isDrawn = pass.kind == PassKind::Color || pass.kind == PassKind::Depth;
  if (features.alphaMode == AlphaMode::Mask)
    glUniform1f(kCutoffLocation, shading.alphaMode == AlphaMode::Mask ? material.alphaCutoff
                                 : isDrawn                            ? kSolid
                                 : pass.kind == PassKind::Tint        ? kFaint
                                                                      : 0.5F);
  if (pass.kind == PassKind::Mask || pass.kind == PassKind::Tint)
    glUniform4fv(kMaskColorLocation, 1, &pass.maskColor.x);
  if (features.seeThrough) {
    glUniform3iv(kStripLocation, 1, &pass.strip.x);
    glUniform1f(kSolidAlphaLocation, shading.transmits ? 2 : kSolid);
  }
  if (features.lights.layers) {
    const LayerFactors factors = layerFactorsOf(material);
    glUniform4fv(kLayersLocation, sizeof factors / sizeof(Vec4), &factors.specular.x);
  }
  if (features.maps[2]) glUniform1f(kNormalScaleLocation, material.normalScale);
  if (features.maps[3]) glUniform1f(kOcclusionStrengthLocation, material.occlusionStrength);
  for (int slot = 0; slot < kMapCount; ++slot) {
    if (!features.maps[slot]) continue;
    const Texture& map = material.*kMaterialMaps[slot].member;
    const std::array<Vec4, 2> rows{Vec4(map.uvTransform[0], map.uvSet), Vec4(map.uvTransform[1], 0)};
    glUniform4fv(kFirstUvLocation + 2 * slot, 2, &rows[0].x);
  }
  return features.hasMaps();
}

}  // namespace diorama::render
