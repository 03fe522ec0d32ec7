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

  /// The prefiltered reflections. Each level is half the size of the one before, and level i is for the
  /// roughness i / (kLevels - 1).
  std::vector<RadianceMap> reflections;
  /// Diffuse light as spherical harmonics: the coefficients of 1, y, z, x, xy, yz, 3z² - 1, xz and x² - y² of
  /// the normal.
  std::array<Vec3, 9> diffuse{};
};

/// The image at this width, and half as high.
RadianceMap radianceOf(const Image& image, int width);
Panorama prefilter(const Image& image);

}  // namespace diorama::render
