#include "render/passes/outline.hpp"

#include <algorithm>
#include <cmath>

namespace diorama::render {
namespace {

constexpr std::string_view kOutlineVertexShader = R"glsl(
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1, 0, 1); }
)glsl";

constexpr std::string_view kOutlineFragmentShader = R"glsl(
layout(binding = 0) uniform sampler2D mask;
layout(location = 0) uniform vec3 lineColor;
layout(location = 1) uniform int width;
out vec4 color;

float maskAt(int x, int y) {
  return texelFetch(mask, clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), textureSize(mask, 0) - 1), 0).r;
}

void main() {
  int slant = (width + 1) / 2;
  float around = maskAt(width, 0) + maskAt(-width, 0) + maskAt(0, width) + maskAt(0, -width) +
                 maskAt(slant, slant) + maskAt(-slant, slant) + maskAt(slant, -slant) + maskAt(-slant, -slant);
  color = vec4(lineColor, min(around * 0.6, 1) * (1 - maskAt(0, 0)));
}
)glsl";

}  // namespace

void Outline::draw(Device& device, const Frame& frame, const Target& picture) {
  if (frame.options.selection.empty()) return;
  findParts(frame);
  ListQuery query = frame.query();
  query.only = parts_;
  query.skippedArea = 0;
  meshes_.list.update(frame.world, device.tables, query, false);
  if (meshes_.list.drawn() == 0) return;

  mask_.begin({frame.options.width, frame.options.height, {GL_R8}});
  const Vec4 none(0);
  glClearBufferfv(GL_COLOR, 0, &none.x);
  glDisable(GL_BLEND);
  meshes_.draw(device, frame.pass(PassKind::Mask));

  if (!program_) {
    program_ = linkProgram({kOutlineVertexShader}, {kOutlineFragmentShader});
    noVertices_ = GlObject::vertexArray();
  }
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, picture.name());
  glEnable(GL_BLEND);
  glUseProgram(program_.name());
  glUniform3fv(0, 1, &kSelectionColor.x);
  glUniform1i(1, std::max(2, static_cast<int>(std::lround(frame.lens.size.y / 450))));
  glBindTextureUnit(0, mask_.texture(0));
  glBindSampler(0, 0);
  glBindVertexArray(noVertices_.name());
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

void Outline::findParts(const Frame& frame) {
  const WorldState& world = frame.world;
  if (selection_ == frame.options.selection && structureVersion_ == world.structureVersion &&
      world_.lock() == world.identity)
    return;
  selection_ = frame.options.selection;
  structureVersion_ = world.structureVersion;
  world_ = world.identity;
  auto parts = std::make_shared<PartsBySlot>();
  const auto add = [&](NodeId node) {
    const NodeRef found = world.find(node);
    if (world.stateOf(found).look) (*parts)[found.slot].push_back(found.part);
  };
  for (const NodeId root : selection_) {
    if (world.find(root)) frame.nodes.forEach(add, root);
  }
  for (auto& [slot, list] : *parts) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  parts_ = std::move(parts);
}

}  // namespace diorama::render
