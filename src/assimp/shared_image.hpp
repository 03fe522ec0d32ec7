#pragma once

#include <diorama/mesh.hpp>
#include <memory>

namespace diorama::model_import {

using SharedImage = std::shared_ptr<const Image>;

/// Seals an image that was made in code.
inline SharedImage shareImage(Image image) {
  seal(image);
  return std::make_shared<const Image>(std::move(image));
}

}  // namespace diorama::model_import
