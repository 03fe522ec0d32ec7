/// The halo around what glows. The colour pass notes in each pixel's alpha how strongly it does.
#pragma once

#include <vector>

#include "render/gl/screen_pass.hpp"
#include "render/gl/target.hpp"

namespace diorama::render {

class Bloom {
 public:
  /// Returns the picture with the halos added, and with an alpha of 1.
  const Target& draw(const Target& picture, float strength);

 private:
  void soften(const Target& from, Target& to, int width, int height);

  /// Each is half the size of the one before.
  std::vector<Target> levels_;
  Target result_;
  ScreenPass extract_{HelperProgram::Glow};
  ScreenPass soften_{HelperProgram::Soften};
  ScreenPass add_{HelperProgram::Bloom};
};

}  // namespace diorama::render
