// Nearly every texture is an 8-bit RGB or RGBA PNG with no interlacing. Inflating such a one in a single
// call, and undoing its filters on whole pixels, is much faster than libpng's row-by-row way.
#include <libdeflate.h>

#include <bit>
#include <cstring>
#include <memory>

#include "assets/image_codecs.hpp"
#include "core/pages.hpp"

namespace diorama {
namespace {

struct PlainPng {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t channels = 0;
  std::string deflated;
};

std::size_t pngNumber(std::string_view bytes) {
  std::size_t number = 0;
  for (const unsigned char byte : bytes.substr(0, 4)) number = number << 8U | byte;
  return number;
}

std::optional<PlainPng> plainPngChunks(std::string_view rest) {
  constexpr std::size_t kFrame = 12;  // A chunk's length, type and CRC.
  PlainPng png;
  for (rest.remove_prefix(8); rest.size() >= kFrame && pngNumber(rest) <= rest.size() - kFrame;) {
    const std::size_t length = pngNumber(rest);
    const std::string_view type = rest.substr(4, 4);
    const std::string_view content = rest.substr(8, length);
    if (libdeflate_crc32(0, rest.data() + 4, length + 4) != pngNumber(rest.substr(8 + length))) break;
    rest.remove_prefix(kFrame + length);
    if (png.channels == 0) {
      const bool rgb = content.ends_with(std::string_view("\x08\x02\0\0\0", 5));
      const bool rgba = content.ends_with(std::string_view("\x08\x06\0\0\0", 5));
      if (type != "IHDR" || length != 13 || !(rgb || rgba)) break;
      png = {pngNumber(content), pngNumber(content.substr(4)), rgb ? 3U : 4U};
    } else if (type == "IDAT") {
      png.deflated += content;
    } else if (type == "IEND") {
      return png;
    } else if (type == "tRNS" || type[0] < 'a') {
      break;
    }
  }
  return std::nullopt;
}

// A pixel fills only the first four lanes, but compilers take shorter vectors apart into scalars.
using PixelBytes = std::uint8_t __attribute__((vector_size(16)));
using PixelLanes = std::int16_t __attribute__((vector_size(16)));
using PixelWords = std::uint32_t __attribute__((vector_size(16)));

PixelLanes loadPixelLanes(const std::uint8_t* at) {
  std::uint32_t word = 0;
  std::memcpy(&word, at, sizeof word);
  const auto bytes = std::bit_cast<PixelBytes>(PixelWords{word});
  return std::bit_cast<PixelLanes>(
      __builtin_shufflevector(bytes, PixelBytes{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
}

void storePixelLanes(PixelLanes lanes, std::uint8_t* at) {
  const auto wide = std::bit_cast<PixelBytes>(lanes);
  const PixelBytes bytes =
      __builtin_shufflevector(wide, PixelBytes{}, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  std::memcpy(at, &bytes, 4);
}

PixelLanes paethPrediction(PixelLanes left, PixelLanes up, PixelLanes corner) {
  const auto magnitude = [](PixelLanes lanes) { return lanes > -lanes ? lanes : -lanes; };
  const PixelLanes offLeft = magnitude(up - corner);
  const PixelLanes offUp = magnitude(left - corner);
  const PixelLanes offCorner = magnitude(up - corner + left - corner);
  return ((offLeft <= offUp) & (offLeft <= offCorner)) ? left : offUp <= offCorner ? up : corner;
}

/// Writes a row of RGBA. For RGB the fourth lane holds the next pixel's red, and is overwritten.
template <class Predict>
void unfilterPngRow(const PlainPng& png, const std::uint8_t* in, const std::uint8_t* above, std::uint8_t* out,
                    Predict predict) {
  const std::size_t channels = png.channels;
  const PixelLanes opaque{0, 0, 0, static_cast<std::int16_t>(channels == 3 ? 255 : 0)};
  PixelLanes left{};
  PixelLanes corner{};
  for (const std::uint8_t* end = out + 4 * png.width; out != end; in += channels, above += 4, out += 4) {
    const PixelLanes up = loadPixelLanes(above);
    left = (loadPixelLanes(in) + predict(left, up, corner)) & 255;
    corner = up;
    storePixelLanes(left | opaque, out);
  }
}

bool unfilterPng(const PlainPng& png, const std::uint8_t* in, std::uint8_t* out) {
  const std::vector<std::uint8_t> zeroes(4 * png.width);
  const std::uint8_t* above = zeroes.data();
  for (std::size_t row = 0; row < png.height; ++row, above = out, out += 4 * png.width) {
    const std::uint8_t filter = *in++;
    const auto undo = [&](auto predict) { unfilterPngRow(png, in, above, out, predict); };
    if (filter == 0) undo([](auto, auto, auto) { return PixelLanes{}; });
    if (filter == 1) undo([](auto left, auto, auto) { return left; });
    if (filter == 2) undo([](auto, auto up, auto) { return up; });
    if (filter == 3) undo([](auto left, auto up, auto) { return (left + up) >> 1; });
    if (filter == 4) undo([](auto left, auto up, auto corner) { return paethPrediction(left, up, corner); });
    if (filter > 4) return false;
    in += png.channels * png.width;
  }
  return true;
}

}  // namespace

std::optional<Image> decodePlainPng(std::string_view bytes) {
  const std::optional<PlainPng> png = plainPngChunks(bytes);
  if (!png ||
      !checkImageSize(png->width, png->height, png->deflated.size() * kBestDeflateRatio / png->channels)) {
    return std::nullopt;
  }
  // The filtered rows are inflated into the end of the pixels' own array: writing never overtakes reading.
  const std::size_t filtered = (png->channels * png->width + 1) * png->height;
  const std::size_t room = (4 * png->width + 1) * png->height;
  Image image{static_cast<int>(png->width), static_cast<int>(png->height)};
  image.rgba.reserve(room + 1);
  prefault(image.rgba.data(), room);
  image.rgba.resize(room + 1);
  std::uint8_t* const rows = image.rgba.data() + room - filtered;
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater || libdeflate_zlib_decompress(inflater.get(), png->deflated.data(), png->deflated.size(),
                                              rows, filtered, nullptr) != LIBDEFLATE_SUCCESS) {
    return std::nullopt;
  }
  if (!unfilterPng(*png, rows, image.rgba.data())) return std::nullopt;
  image.rgba.resize(4 * png->width * png->height);
  return image;
}

}  // namespace diorama
