/// @file
/// Image files to pixels and back, for code that makes or converts textures.
#pragma once

#include <diorama/mesh.hpp>
#include <diorama/result.hpp>
#include <string>
#include <string_view>

namespace diorama {

/// Reads a PNG, JPEG, WebP or Radiance file into a sealed image. It fails with `bad-asset` or `limit`, and
/// gives no location.
Result<Image> decodeImageFile(std::string_view bytes);

/// The PNG or JPEG file that the image was read from, or else a new PNG of Image::rgba.
Result<std::string> encodeImageFile(const Image& image);

}  // namespace diorama
