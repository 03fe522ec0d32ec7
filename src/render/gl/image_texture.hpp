/// The texture of one image, which may be filled a few rows at a time.
#pragma once

#include <cstddef>
#include <diorama/mesh.hpp>
#include <span>

#include "render/gl/objects.hpp"

namespace diorama::render {

class ImageTexture {
 public:
  /// The bytes that `write` takes. Throws a GlFailure if they do not fit the image's size.
  static std::span<const std::byte> pixelsOf(const Image& image);

  ImageTexture() = default;
  /// It has no pixels yet.
  ImageTexture(GpuMemoryStats& memoryStats, const Image& image, bool srgb);

  /// Each fills the next rows. The one that reaches the last row also makes the mipmaps.
  void write(std::span<const std::byte> rows) { writeRows(rows.data(), rows.size()); }
  void write(StagedBytes rows);

  GLuint name() const { return texture_.name(); }

 private:
  void writeRows(const void* from, std::size_t bytes);

  GpuMemoryStats* memoryStats_ = nullptr;
  GlObject texture_;
  GpuAllocation allocation_;
  int width_ = 0;
  int height_ = 0;
  int rowsWritten_ = 0;
  bool hasFloats_ = false;
};

}  // namespace diorama::render
