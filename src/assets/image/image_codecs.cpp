#include "assets/image/image_codecs.hpp"

#include <fmt/core.h>
#include <turbojpeg.h>
#include <webp/decode.h>

#include <limits>
#include <memory>

#include "core/memory.hpp"

namespace diorama {
namespace {

Image blankImage(int width, int height) {
  Image image{width, height};
  image.rgba.resize(std::size_t{4} * width * height);
  return image;
}

Result<Image> decodeJpeg(std::string_view bytes, std::size_t memoryBudget) {
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  int width = 0;
  int height = 0;
  int sampling = 0;
  int colorSpace = 0;
  if (tjDecompressHeader3(decoder.get(), data, bytes.size(), &width, &height, &sampling, &colorSpace) != 0 &&
      tjGetErrorCode(decoder.get()) == TJERR_FATAL) {
    return brokenImage(tjGetErrorStr2(decoder.get()));
  }
  // Each block of 8×8 pixels takes at least a bit.
  if (auto size = checkImageSize(width, height, bytes.size() * 8 * 64, memoryBudget); !size)
    return fail(size.error());
  Image image = blankImage(width, height);
  if (tjDecompress2(decoder.get(), data, bytes.size(), image.rgba.data(), width, 0, height, TJPF_RGBA,
                    TJFLAG_LIMITSCANS) != 0) {
    // Cameras write files that draw harmless warnings; one that stops short is not among them.
    const std::string_view cause = tjGetErrorStr2(decoder.get());
    if (tjGetErrorCode(decoder.get()) == TJERR_FATAL) return brokenImage(cause);
    if (cause.find("remature end") != std::string_view::npos ||
        bytes.rfind("\xff\xd9") == std::string_view::npos) {
      return brokenImage("it is cut short");
    }
  }
  return image;
}

Result<Image> decodeWebp(std::string_view bytes, std::size_t memoryBudget) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  int width = 0;
  int height = 0;
  if (WebPGetInfo(data, bytes.size(), &width, &height) == 0) return brokenImage("its WebP header is damaged");
  // A plain colour takes a few bytes at any size.
  if (auto size = checkImageSize(width, height, std::numeric_limits<std::uint64_t>::max(), memoryBudget);
      !size) {
    return fail(size.error());
  }
  // The decoder's own buffer is touched only as rows arrive, so a false header costs no memory.
  const std::unique_ptr<std::uint8_t, void (*)(void*)> pixels(
      WebPDecodeRGBA(data, bytes.size(), &width, &height), WebPFree);
  if (!pixels) return brokenImage("its WebP data is damaged, cut short or animated");
  Image image{width, height};
  image.rgba.assign(pixels.get(), pixels.get() + std::size_t{4} * width * height);
  return image;
}

}  // namespace

Failure brokenImage(std::string_view cause) {
  return fail("bad-asset", fmt::format("the image cannot be read: {}; export it again", cause));
}

Result<> checkImageSize(std::uint64_t width, std::uint64_t height, std::uint64_t mostPixels,
                        std::size_t memoryBudget) {
  constexpr std::uint64_t kMaxSide = 16384;
  if (width > kMaxSide || height > kMaxSide) {
    return fail("limit", fmt::format("the image is {}×{} pixels, and a side may be {}; scale it down", width,
                                     height, kMaxSide));
  }
  if (width == 0 || height == 0) return brokenImage("it has no pixels");
  if (width * height > mostPixels)
    return brokenImage(fmt::format("it is too short for {}×{}", width, height));
  // A few bytes can stand for a gibibyte. No decoder holds more than this for a pixel.
  constexpr std::size_t kMostBytesForPixel = 12;
  return checkMemory(width * height * kMostBytesForPixel, memoryBudget, "decoding the image",
                     "scale it down");
}

std::string_view imageMediaType(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1a\n")) return "image/png";
  if (bytes.starts_with("\xff\xd8\xff")) return "image/jpeg";
  if (bytes.size() >= 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP") return "image/webp";
  if (bytes.starts_with("#?RADIANCE") || bytes.starts_with("#?RGBE")) return "image/vnd.radiance";
  return {};
}

Result<Image> decodeImage(std::string_view bytes, std::size_t memoryBudget) {
  const std::string_view type = imageMediaType(bytes);
  if (type.empty()) return brokenImage("it is not a PNG, JPEG, WebP or Radiance HDR file");
  if (type == "image/webp") return decodeWebp(bytes, memoryBudget);
  if (type == "image/vnd.radiance") return decodeRadiance(bytes, memoryBudget);
  Result<Image> image =
      type == "image/png" ? decodePng(bytes, memoryBudget) : decodeJpeg(bytes, memoryBudget);
  if (image) image->encoded = bytes;
  return image;
}

}  // namespace diorama
