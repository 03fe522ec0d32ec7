#include "render/passes/grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/ext/vector_double2.hpp>

#include "render/gl/programs.hpp"

namespace diorama::render {
namespace {

constexpr std::array<Vec3, 3> kGridAxisColors{Vec3(0.92F, 0.32F, 0.35F), Vec3(0.45F, 0.8F, 0.35F),
                                              Vec3(0.3F, 0.5F, 0.95F)};

/// The world's axes that serve as the grid's X, as its normal and as its Z.
glm::ivec3 gridAxesFor(const Lens& lens, Vec3 eyeInWorld) {
  const Vec3 forward = glm::abs(lens.forward());
  const glm::ivec3 upright = forward.z >= forward.x ? glm::ivec3(0, 2, 1) : glm::ivec3(2, 0, 1);
  const Vec3 eye = glm::abs(eyeInWorld);
  const bool edgeOn = forward.y <= 0.01F && (lens.orthographic() || eye.y < 0.02F * eye[upright.y]);
  return edgeOn ? upright : glm::ivec3(0, 1, 2);
}

}  // namespace

void Grid::draw(const Lens& lens, DVec3 origin) {
  if (!program_) {
    program_ = linkProgram(ProgramSource::helper(HelperProgram::Grid));
    noVertices_ = GlObject::vertexArray();
  }
  // From here on, all is in the grid's own axes.
  const DVec3 eyeInWorld = origin + DVec3(lens.eye());
  const glm::ivec3 axes = gridAxesFor(lens, eyeInWorld);
  const auto turned = [&](DVec3 world) { return DVec3(world[axes.x], world[axes.y], world[axes.z]); };
  const DVec3 exactEye = turned(eyeInWorld);
  const Vec3 eye = exactEye;
  const Vec3 forward = turned(lens.forward());
  const Mat4& clip = lens.clipFromEye;
  Mat4 clipFromGrid(clip[axes.x], clip[axes.y], clip[axes.z], clip[3]);
  // An upright grid would cut through the scene, so it is drawn at the far end of the view.
  for (int column = 0; column < 4 && axes.y != 1; ++column) clipFromGrid[column].z = 0;
  const std::array<Vec3, 2> axisColors{kGridAxisColors.at(axes.x), kGridAxisColors.at(axes.z)};
  const float scale = std::max(lens.orthographic() ? lens.view.camera.ortho : std::abs(eye.y), 1e-2F);
  const bool aimed = lens.orthographic() && std::abs(forward.y) > 0.01F;
  const Vec3 center = aimed ? forward * (-eye.y / forward.y) : Vec3(0, -eye.y, 0);
  const float level =
      std::log10(std::max(scale, lens.orthographic() ? 0.F : 0.5F) * 0.6F) - (lens.orthographic() ? 1 : 0.5F);
  const float spacing = std::pow(10.F, std::floor(level));
  const glm::dvec2 inWorld(exactEye.x + center.x, exactEye.z + center.z);
  const Vec4 offsets(inWorld, glm::mod(inWorld, 100 * std::pow(10.0, double{std::floor(level)})));

  glUseProgram(program_.name());
  glUniformMatrix4fv(0, 1, GL_FALSE, &clipFromGrid[0][0]);
  glUniform3fv(1, 1, &center.x);
  glUniform4fv(2, 1, &offsets.x);
  glUniform3f(3, lens.orthographic() ? scale * 12 : std::max(scale, 1.F) * 40, spacing,
              level - std::floor(level));
  glUniform3fv(4, 2, &axisColors[0].x);
  glBindVertexArray(noVertices_.name());
  // It shows on a ground that lies in the same plane.
  glEnable(GL_POLYGON_OFFSET_FILL);
  glPolygonOffset(1, 64);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  glDisable(GL_POLYGON_OFFSET_FILL);
}

}  // namespace diorama::render
