/// @file
/// What a renderer gives back, and the files that it can be written as.
#pragma once

#include <cstdint>
#include <diorama/ids.hpp>
#include <diorama/math.hpp>
#include <diorama/result.hpp>
#include <string>
#include <vector>

namespace diorama {

/// A picture in sRGB, four bytes a pixel, top row first. A rendered picture is opaque.
struct Picture {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgba;

  bool operator==(const Picture&) const = default;
};

/// The nearest surface at the centre of each pixel, rows from the top. Nothing is anti-aliased.
struct Surfaces {
  int width = 0;
  int height = 0;
  /// For each pixel: 0 where there is no surface, or else one more than an index into `nodes`.
  std::vector<std::uint32_t> ids;
  /// The nodes that are seen, in definition order.
  std::vector<NodeId> nodes;
  /// Metres along the view's axis; 0 where there is no surface.
  std::vector<float> depths;
  /// In world space, with unit length, on the side that is seen; zero where there is no surface.
  std::vector<Vec3> normals;
};

/// Encodes the picture as an RGB PNG file; alpha is dropped.
Result<std::string> encodePng(const Picture& picture);
/// Encodes the picture as a JPEG file. `quality` runs from 1 to 100.
Result<std::string> encodeJpeg(const Picture& picture, int quality = 85);

/// Each id as the colour `red + 256 × green + 65536 × blue`.
Picture idPicture(const Surfaces& surfaces);
/// Each normal as the colour `(normal + 1) / 2`, and black where there is no surface.
Picture normalPicture(const Surfaces& surfaces);

}  // namespace diorama
