#include "render/gl/image_texture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace diorama::render {
namespace {

std::size_t bytesOfPixel(bool hasFloats) { return hasFloats ? 3 * sizeof(float) : 4; }

}  // namespace

std::span<const std::byte> ImageTexture::pixelsOf(const Image& image) {
  const bool hasFloats = image.rgba.empty();
  const std::span<const std::byte> bytes =
      hasFloats ? std::as_bytes(std::span(image.linearRgb)) : std::as_bytes(std::span(image.rgba));
  const std::size_t pixels = static_cast<std::size_t>(image.width) * image.height;
  if (std::min(image.width, image.height) <= 0 || bytes.size() / bytesOfPixel(hasFloats) != pixels) {
    throw GlFailure{fail("bad-asset", fmt::format("an image made in code says that it has {}x{} pixels, and "
                                                  "has not; fill `rgba` with four bytes for each",
                                                  image.width, image.height))
                        .value()};
  }
  return bytes.first(pixels * bytesOfPixel(hasFloats));
}

ImageTexture::ImageTexture(GpuMemoryStats& memoryStats, const Image& image, bool srgb)
    : memoryStats_(&memoryStats), width_(image.width), height_(image.height), hasFloats_(image.rgba.empty()) {
  const std::size_t pixels = pixelsOf(image).size() / bytesOfPixel(hasFloats_);
  const int side = std::max(width_, height_);
  if (const int most = glLimit(GL_MAX_TEXTURE_SIZE); side > most) {
    throw GlFailure{
        fail("limit",
             fmt::format("an image has {} pixels a side, and this GPU takes {}; make it smaller", side, most))
            .value()};
  }
  texture_ = GlObject::texture(GL_TEXTURE_2D);
  const GLenum format = hasFloats_ ? GL_RGBA16F : srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8;
  glTextureStorage2D(name(), static_cast<GLsizei>(std::bit_width(static_cast<unsigned>(side))), format,
                     width_, height_);
  requireGl();
  allocation_ = {memoryStats, pixels * (hasFloats_ ? 8 : 4) * 4 / 3};
}

void ImageTexture::write(StagedBytes rows) {
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, rows.buffer);
  writeRows(reinterpret_cast<const void*>(rows.offset), rows.size);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

void ImageTexture::writeRows(const void* from, std::size_t bytes) {
  const auto rows = static_cast<int>(bytes / bytesOfPixel(hasFloats_) / width_);
  glTextureSubImage2D(name(), 0, 0, rowsWritten_, width_, rows, hasFloats_ ? GL_RGB : GL_RGBA,
                      hasFloats_ ? GL_FLOAT : GL_UNSIGNED_BYTE, from);
  memoryStats_->uploaded += bytes;
  rowsWritten_ += rows;
  if (rowsWritten_ == height_) glGenerateTextureMipmap(name());
}

}  // namespace diorama::render
