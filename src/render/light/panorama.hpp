/// An equirectangular image, made ready to light a scene.
#pragma once

#include <array>
#include <diorama/mesh.hpp>
#include <vector>

namespace diorama::render {

/// Linear radiance. Rows run from straight up; the middle column is towards +X, and +Z is to its right.
struct RadianceMap {
  int width = 0;
  int height = 0;
  std::vector<Vec3> texels;
};

struct Panorama {
  static constexpr int kLevels = 6;

  /// Each is half the size of the one before, and is what a mirror shows whose roughness is its number
  /// over the last one's.
  std::vector<RadianceMap> reflections;
  /// What a white matt surface shows: the factors of 1, y, z, x, xy, yz, 3z² - 1, xz and x² - y² of its
  /// normal.
  std::array<Vec3, 9> diffuse{};
};

Panorama prefilter(const Image& image);

}  // namespace diorama::render
