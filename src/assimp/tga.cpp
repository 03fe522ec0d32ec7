#include "assimp/tga.hpp"

#include <algorithm>

#include "assimp/source_file.hpp"

namespace diorama::model_import {

Result<Image> decodeTga(std::string_view bytes) {
  constexpr std::size_t kHeader = 18;
  constexpr int kLongestSide = 16384;
  constexpr std::size_t kLongestRun = 128;
  if (bytes.size() < kHeader) return cutShort("it ends in its header");
  const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(bytes[at]); };
  const bool hasRuns = (byte(2) & 8U) != 0;
  const unsigned kind = byte(2) & ~8U;
  const std::size_t depth = byte(16) / 8;
  const bool isGrey = kind == 3 && depth == 1;
  if (byte(1) != 0 || !(isGrey || (kind == 2 && (depth == 3 || depth == 4))))
    return fail("bad-asset", "the file is not a TGA of 8-bit grey or of 24- or 32-bit colour");
  Image image{.width = byte(12) + 256 * byte(13), .height = byte(14) + 256 * byte(15)};
  if (std::min(image.width, image.height) == 0 || std::max(image.width, image.height) > kLongestSide)
    return fail("limit", "the image's sides must be from 1 to 16,384 pixels");
  const std::size_t width = image.width;
  const std::size_t pixels = width * image.height;
  if (pixels > bytes.size() * kLongestRun) return cutShort("it lacks pixels");
  image.rgba.resize(pixels * 4);

  const bool fromRight = (byte(17) & 0x10U) != 0;
  const bool fromTop = (byte(17) & 0x20U) != 0;
  std::size_t at = kHeader + byte(0);
  for (std::size_t pixel = 0; pixel < pixels;) {
    if (at >= bytes.size()) return cutShort("it lacks pixels");
    const bool repeats = hasRuns && byte(at) >= kLongestRun;
    const std::size_t run = std::min(hasRuns ? byte(at++) % kLongestRun + 1 : pixels, pixels - pixel);
    const std::size_t stored = (repeats ? 1 : run) * depth;
    if (at + stored > bytes.size()) return cutShort("it lacks pixels");
    for (std::size_t step = 0; step < run; ++step, ++pixel) {
      const std::size_t from = at + (repeats ? 0 : step * depth);
      const std::size_t row = fromTop ? pixel / width : image.height - 1 - pixel / width;
      const std::size_t to = 4 * (row * width + (fromRight ? width - 1 - pixel % width : pixel % width));
      for (std::size_t channel = 0; channel < 3; ++channel)
        image.rgba[to + channel] = byte(from + (isGrey ? 0 : 2 - channel));
      image.rgba[to + 3] = depth == 4 ? byte(from + 3) : 255;
    }
    at += stored;
  }
  return image;
}

}  // namespace diorama::model_import
