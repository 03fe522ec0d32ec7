#include "render/passes/marker_lines.hpp"

#include <cstddef>
#include <glm/geometric.hpp>
#include <unordered_set>

#include "render/passes/selection_outline.hpp"
#include "world/spatial/markers.hpp"

namespace diorama::render {

void MarkerLines::draw(const Device& device, const Frame& frame) {
  if (!program_) create();
  Inputs inputs{device.tables.version(), frame.lens.view,     frame.lens.size,     frame.options.selection,
                frame.options.markers,   frame.options.lines, frame.options.hidden};
  if (inputs != inputs_) {
    inputs_ = std::move(inputs);
    collect(frame);
  }
  setVertexBuffer(layout_.name(), 0, buffer_.name(), sizeof(Vertex));
  glBindVertexArray(layout_.name());
  glUseProgram(program_.name());
  glUniformMatrix4fv(0, 1, GL_FALSE, &frame.lens.clipFromEye[0][0]);
  for (const bool hidden : {true, false}) {
    glDepthFunc(hidden ? GL_LESS : GL_GEQUAL);
    // A line in front of glass must keep the glass from being drawn over it.
    glDepthMask(hidden ? GL_FALSE : GL_TRUE);
    glUniform1f(1, hidden ? 0.25F : 1.F);
    glDrawArrays(GL_LINES, 0, static_cast<GLsizei>(vertices_.size()));
  }
}

void MarkerLines::create() {
  program_ = linkProgram(ProgramSource::helper(HelperProgram::Markers));
  layout_ = GlObject::vertexArray();
  for (const GLuint location : {0U, 1U}) {
    glEnableVertexArrayAttrib(layout_.name(), location);
    glVertexArrayAttribFormat(layout_.name(), location, 3, GL_FLOAT, GL_FALSE, location * sizeof(Vec3));
    glVertexArrayAttribBinding(layout_.name(), location, 0);
  }
}

void MarkerLines::collect(const Frame& frame) {
  const Lens& lens = frame.lens;
  // Beyond this depth a marker is a dot.
  Frustum frustum = lens.frustum;
  if (!lens.orthographic()) {
    frustum.add(Vec4(-lens.forward(), glm::dot(lens.forward(), lens.eye()) + lens.pixels * kMarkerReach));
  }
  const std::unordered_set<NodeId> selected(inputs_.selection.begin(), inputs_.selection.end());
  std::vector<Vertex> vertices;
  for (const MarkerLine& line : inputs_.lines) {
    const DVec3 eye = frame.origin - line.origin + DVec3(lens.eye());
    for (const DVec3 end : {line.from, line.to}) vertices.push_back({end - eye, line.color});
  }
  for (const Marker& marker :
       inputs_.markers ? markersIn(frame.world, frustum, frame.origin) : std::vector<Marker>()) {
    if (frame.hidden.covers(frame.nodes, marker.node)) continue;
    // The marker of the camera that is looked through would frame the picture.
    if (marker.kind == MarkerKind::Camera && glm::distance(marker.matrix.position(), lens.eye()) < 1e-3F)
      continue;
    const Vec3 color = selected.contains(marker.node) ? kSelectionColor : marker.color;
    const Vec3 place = marker.matrix.position() - lens.eye();
    for (const Vec3 end : markerLines(marker.kind))
      vertices.push_back({place + marker.matrix.direction(end), color});
  }
  vertices_.exchange(vertices);
  buffer_.follow(vertices_);
}

}  // namespace diorama::render
