/// A program that runs once for each pixel of the target that is bound.
#pragma once

#include <initializer_list>

#include "render/gl/objects.hpp"
#include "render/gl/shaders.hpp"

namespace diorama::render {

class ScreenPass {
 public:
  explicit ScreenPass(HelperProgram program) : which_(program) {}

  /// Makes the program current, so that its uniforms can be set, and binds textures to the units from 0.
  void use(std::initializer_list<GLuint> textures);
  /// It lies at the far end of the view.
  void draw() const;

 private:
  HelperProgram which_;
  GlObject program_;
  GlObject noVertices_;
};

}  // namespace diorama::render
