#include "render/passes/grid.hpp"

#include <algorithm>
#include <cmath>

#include "render/gl/programs.hpp"

namespace diorama::render {

void Grid::draw(const Lens& lens) {
  if (!program_) {
    program_ = linkProgram(ProgramSource::helper(HelperProgram::Grid));
    noVertices_ = GlObject::vertexArray();
  }
  const Vec3 eye = lens.eye();
  const Vec3 forward = lens.forward();
  const float scale = std::max(lens.orthographic() ? lens.view.camera.ortho : std::abs(eye.y), 1e-2F);
  const bool aimed = lens.orthographic() && std::abs(forward.y) > 0.01F;
  const Vec3 center = aimed ? forward * (-eye.y / forward.y) : Vec3(0, -eye.y, 0);
  const float level =
      std::log10(std::max(scale, lens.orthographic() ? 0.F : 0.5F) * 0.6F) - (lens.orthographic() ? 1 : 0.5F);
  const float spacing = std::pow(10.F, std::floor(level));
  const Vec2 inWorld(eye.x + center.x, eye.z + center.z);
  const Vec4 offsets(inWorld, glm::mod(inWorld, spacing * 100));

  glUseProgram(program_.name());
  glUniformMatrix4fv(0, 1, GL_FALSE, &lens.clipFromEye[0][0]);
  glUniform3fv(1, 1, &center.x);
  glUniform4fv(2, 1, &offsets.x);
  glUniform3f(3, lens.orthographic() ? scale * 12 : std::max(scale, 1.F) * 40, spacing,
              level - std::floor(level));
  glBindVertexArray(noVertices_.name());
  // It shows on a ground that lies in the same plane.
  glEnable(GL_POLYGON_OFFSET_FILL);
  glPolygonOffset(1, 64);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  glDisable(GL_POLYGON_OFFSET_FILL);
}

}  // namespace diorama::render
