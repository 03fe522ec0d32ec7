// The input is an image file.
#include <diorama/image_file.hpp>

#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {

bool runImage(std::string_view input) {
  Result<Image> image = decodeImageFile(input);
  if (!image) return refused(image.error());
  const std::size_t pixels = static_cast<std::size_t>(image->width) * static_cast<std::size_t>(image->height);
  require(pixels > 0 && (image->rgba.size() == 4 * pixels || image->linearRgb.size() == 3 * pixels),
          "an image has its pixels");
  if (image->rgba.empty() || pixels > 10'000) return true;
  image->encoded.clear();
  const std::string png = required(encodeImageFile(*image), "an image can be written");
  require(required(decodeImageFile(png), "an image that was written can be read").rgba == image->rgba,
          "an image is read as it was written");
  return true;
}

Inputs imageSeeds() {
  const std::string runs("\x02\x02\x00\x08\x88\x01\x88\x02\x08stuvwxyz\x88\x80", 19);
  return {encodeImageFile(Image{2, 1, {1, 2, 3, 4, 5, 6, 7, 8}}).value(),
          "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n" + runs + runs};
}

}  // namespace diorama::fuzz
