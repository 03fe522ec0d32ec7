#include <fmt/core.h>
#include <png.h>
#include <turbojpeg.h>

#include <algorithm>
#include <cmath>
#include <diorama/picture.hpp>
#include <memory>

namespace diorama {
namespace {

Result<> checkPicture(const Picture& picture) {
  if (picture.width > 0 && picture.height > 0 &&
      picture.rgba.size() == std::size_t{4} * picture.width * picture.height) {
    return {};
  }
  return fail("bad-value",
              fmt::format("a picture of {}x{} pixels cannot have {} bytes; it takes four a pixel",
                          picture.width, picture.height, picture.rgba.size()));
}

template <class ColorOf>
Picture paintSurfaces(const Surfaces& surfaces, ColorOf colorOf) {
  Picture picture{surfaces.width, surfaces.height, std::vector<std::uint8_t>(surfaces.ids.size() * 4, 255)};
  for (std::size_t pixel = 0; pixel < surfaces.ids.size(); ++pixel) {
    for (int channel = 0; channel < 3; ++channel) {
      picture.rgba[pixel * 4 + channel] = static_cast<std::uint8_t>(colorOf(pixel, channel));
    }
  }
  return picture;
}

}  // namespace

Result<std::string> encodePng(const Picture& picture) {
  if (auto valid = checkPicture(picture); !valid) return fail(valid.error());
  std::vector<std::uint8_t> rgb(picture.rgba.size() / 4 * 3);
  for (std::size_t pixel = 0; pixel < rgb.size() / 3; ++pixel) {
    std::copy_n(&picture.rgba[pixel * 4], 3, &rgb[pixel * 3]);
  }
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = static_cast<png_uint_32>(picture.width);
  header.height = static_cast<png_uint_32>(picture.height);
  header.format = PNG_FORMAT_RGB;
  header.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, rgb.data(), 0, nullptr) == 0) {
    return fail("bad-value", fmt::format("the picture cannot be written as a PNG: {}", header.message));
  }
  bytes.resize(size);
  return bytes;
}

Result<std::string> encodeJpeg(const Picture& picture, int quality) {
  if (auto valid = checkPicture(picture); !valid) return fail(valid.error());
  const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
  unsigned long size = tjBufSize(picture.width, picture.height, TJSAMP_420);
  std::string bytes(size, '\0');
  auto* out = reinterpret_cast<unsigned char*>(bytes.data());
  if (!encoder || tjCompress2(encoder.get(), picture.rgba.data(), picture.width, 0, picture.height, TJPF_RGBX,
                              &out, &size, TJSAMP_420, std::clamp(quality, 1, 100), TJFLAG_NOREALLOC) != 0) {
    return fail("bad-value",
                fmt::format("the picture cannot be written as a JPEG: {}", tjGetErrorStr2(encoder.get())));
  }
  bytes.resize(size);
  return bytes;
}

Picture idPicture(const Surfaces& surfaces) {
  return paintSurfaces(surfaces, [&](std::size_t pixel, int channel) {
    return (surfaces.ids[pixel] >> (8U * channel)) & 255U;
  });
}

Picture normalPicture(const Surfaces& surfaces) {
  return paintSurfaces(surfaces, [&](std::size_t pixel, int channel) {
    return surfaces.ids[pixel] == 0 ? 0 : std::lround((surfaces.normals[pixel][channel] + 1) * 127.5F);
  });
}

}  // namespace diorama
