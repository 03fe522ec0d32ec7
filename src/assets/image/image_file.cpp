#include <diorama/image_file.hpp>

#include "assets/image/image_codecs.hpp"

namespace diorama {

Result<Image> decodeImageFile(std::string_view bytes) {
  Result<Image> image = decodeImage(bytes);
  if (image) seal(*image);
  return image;
}

Result<std::string> encodeImageFile(const Image& image) {
  return image.encoded.empty() ? encodePng(image) : image.encoded;
}

}  // namespace diorama
