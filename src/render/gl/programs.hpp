/// The shaders for meshes: one source, compiled for each set of features that is drawn.
#pragma once

#include <glm/ext/vector_int3.hpp>
#include <map>

#include "assets/batch_key.hpp"
#include "render/gl/objects.hpp"
#include "render/gl/program_source.hpp"

namespace diorama::render {

struct Pass {
  PassKind kind = PassKind::Color;
  /// The point that positions are relative to before `clipFromOrigin` is applied.
  Vec3 origin{0};
  Mat4 clipFromOrigin{1};
  LightFeatures lights{};
  bool fog = false;
  bool glows = false;
  /// Whether it draws the see-through surfaces of a colour pass, in place of the opaque ones.
  bool seeThrough = false;
  /// The shader's `strip`, for those.
  glm::ivec3 strip{0};
  /// What a mask or a tint is filled with.
  Vec4 maskColor{1};
};

/// Compiles and links a program. Throws a GlFailure if the driver rejects it.
GlObject linkProgram(const ProgramSource& source);

class Programs {
 public:
  /// Makes the program current and sets its uniforms. Returns whether it reads any of the material's maps.
  bool use(const Pass& pass, const ShadingKey& shading, const Material& material);

 private:
  std::map<MeshFeatures, GlObject> programs_;
};

}  // namespace diorama::render
