/// @file
/// What a renderer gives back, and the files that it can be written as.
#pragma once

#include <array>
#include <cstdint>
#include <diorama/ids.hpp>
#include <diorama/math.hpp>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <diorama/view.hpp>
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

/// An object that a Label marks, and that has at least one pixel in a picture.
struct LabelledObject {
  NodeId node;
  std::string address;
  std::string className;
  /// The box around its visible pixels: the x and y of the top left one, and the width and the height.
  std::array<int, 4> box{};
  /// How many of its pixels are visible.
  std::size_t pixels = 0;
  /// From the node's space to the world.
  Affine worldMatrix;
  /// The box around all of it, in view or not, in the node's own space.
  Bounds bounds;
};

/// What a data set needs to know of a picture. docs/reference/labels.md has the conventions.
struct Labels {
  int width = 0;
  int height = 0;
  /// The matrix K, by rows, in pixels from the picture's top left corner.
  std::array<double, 9> intrinsics{};
  /// Whether the view is orthographic. Then K takes (x, y, 1), and there is no division by the depth.
  bool orthographic = false;
  /// From the view's space, in which it looks along -Z, to the world.
  Affine cameraToWorld;
  /// From the world to the space that K takes: X right, Y down and Z ahead, as in OpenCV.
  Affine worldToCamera;
  /// In definition order.
  std::vector<LabelledObject> objects;
  /// The classes of all the world's labels, in view or not, sorted.
  std::vector<std::string> classes;
  /// For each pixel: 0 where there is no object, or else one more than an index into `objects`.
  std::vector<std::uint32_t> mask;
  /// The point of the world from which the matrices here, and those of the objects, are measured. It is zero
  /// unless the view is far; see `originNear`.
  DVec3 origin{0};

  /// Like `mask`, with indices into `classes`.
  std::vector<std::uint32_t> classMask() const;
  /// As `render --labels` writes it. Its matrices are doubles, and are measured from the origin of the world.
  Value toJson() const;
};

class World;

/// Finds the labelled objects in a picture. `surfaces` must have been drawn from this world, as it is now,
/// and with this view.
Labels labelsOf(const World& world, const View& view, const Surfaces& surfaces);

/// Encodes the picture as an RGB PNG file; alpha is dropped.
Result<std::string> encodePng(const Picture& picture);
/// Encodes the picture as a JPEG file. `quality` runs from 1 to 100.
Result<std::string> encodeJpeg(const Picture& picture, int quality = 85);

/// Each id as the colour `red + 256 × green + 65536 × blue`.
Picture idPicture(const Surfaces& surfaces);
/// Each normal as the colour `(normal + 1) / 2`, and black where there is no surface.
Picture normalPicture(const Surfaces& surfaces);

}  // namespace diorama
