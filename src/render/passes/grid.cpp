#include "render/passes/grid.hpp"

#include <algorithm>
#include <cmath>

#include "render/gl/programs.hpp"

namespace diorama::render {
namespace {

constexpr std::string_view kGridUniforms = R"glsl(
layout(location = 0) uniform mat4 clipFromEye;
layout(location = 1) uniform vec3 center;
// Of the centre: its place in the world, and in the pattern of lines.
layout(location = 2) uniform vec4 offsets;
// The reach, the finest spacing, and how far that has faded.
layout(location = 3) uniform vec3 sizes;
)glsl";

constexpr std::string_view kGridVertexShader = R"glsl(
out vec2 place;
void main() {
  place = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2 - 1) * sizes.x;
  gl_Position = clipFromEye * vec4(center + vec3(place.x, 0, place.y), 1);
}
)glsl";

constexpr std::string_view kGridFragmentShader = R"glsl(
in vec2 place;
out vec4 color;

// Lines fade where they would crowd.
float lines(float spacing, vec2 pixel) {
  vec2 away = abs(fract((place + offsets.zw) / spacing - 0.5) - 0.5) * spacing / pixel;
  vec2 shown = max(1 - away, 0) * smoothstep(3, 12, spacing / pixel);
  return max(shown.x, shown.y);
}

void main() {
  vec2 pixel = max(fwidth(place), 1e-12);
  float fine = lines(sizes.y, pixel) * (1 - sizes.z) * 0.22;
  float middle = lines(sizes.y * 10, pixel) * mix(0.42, 0.22, sizes.z);
  color = vec4(vec3(0.6), max(fine, max(middle, lines(sizes.y * 100, pixel) * 0.42)));
  vec2 axes = clamp(1.3 - abs(place + offsets.xy) / pixel, 0, 1);
  color = mix(color, vec4(0.3, 0.5, 0.95, 0.8), axes.x);
  color = mix(color, vec4(0.92, 0.32, 0.35, 0.8), axes.y);
  color.a *= 1 - smoothstep(0.2, 1, length(place) / sizes.x);
}
)glsl";

}  // namespace

void Grid::draw(const Lens& lens) {
  if (!program_) {
    program_ = linkProgram({kGridUniforms, kGridVertexShader}, {kGridUniforms, kGridFragmentShader});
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
