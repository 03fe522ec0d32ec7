#include "render/gl/screen_pass.hpp"

#include "render/gl/programs.hpp"

namespace diorama::render {

void ScreenPass::use(std::initializer_list<GLuint> textures) {
  if (!program_) {
    program_ = linkProgram(ProgramSource::helper(which_));
    noVertices_ = GlObject::vertexArray();
  }
  glUseProgram(program_.name());
  glBindSamplers(0, kSlotUnit, nullptr);
  glBindTextures(0, kSlotUnit, nullptr);
  for (GLuint unit = 0; const GLuint texture : textures) glBindTextureUnit(unit++, texture);
}

void ScreenPass::draw() const {
  glBindVertexArray(noVertices_.name());
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace diorama::render
