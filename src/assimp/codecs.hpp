/// Diorama's own image codecs, which its public interface offers only for the images of a model.
#pragma once

#include <diorama/mesh.hpp>
#include <diorama/result.hpp>
#include <memory>
#include <string>
#include <string_view>

namespace diorama::model_import {

using SharedImage = std::shared_ptr<const Image>;

/// Reads a PNG, JPEG or WebP file.
Result<SharedImage> decodeImageFile(std::string bytes);

/// The PNG or JPEG file that the image came from, or else a new PNG.
Result<std::string> encodeImageFile(const SharedImage& image);

/// Seals an image that was made in code.
SharedImage shareImage(Image image);

}  // namespace diorama::model_import
