/// Owners of GL objects. Their context must be current when they are made, used and destroyed.
#pragma once

#include <epoxy/gl.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <diorama/result.hpp>
#include <span>
#include <utility>

#include "assets/material_table.hpp"
#include "render/mirror.hpp"

namespace diorama::render {

/// The texture units, as the shaders name them. A material's five plain maps come first, and its
/// others last.
enum TextureUnit : std::uint8_t {
  kFirstMapUnit = 0,
  kSlotUnit = 5,
  kItemUnit,
  kLocalLightUnit,
  kClusterUnit,
  kSunShadowUnit,
  kSpotShadowUnit,
  kPanoramaUnit,
  kMemberUnit,
  kJointUnit,
  kPointShadowUnit,
  kOcclusionUnit,
  kBackdropUnit,
  kFirstLayerMapUnit,
  kTextureUnits = kFirstLayerMapUnit + kMapCount - kPlainMapCount
};

/// An exception that aborts a frame. The Renderer's public functions catch it and return the error.
struct GlFailure {
  Error error;
};

Failure outOfGpuMemory();
/// Throws a GlFailure if recent GL calls failed. Call it after each allocation, so that nothing is written to
/// memory that was never allocated.
void requireGl();

/// The bytes that one renderer sends to the GPU and holds there.
struct GpuMemoryStats {
  std::size_t uploaded = 0;
  std::size_t resident = 0;
};

/// Counts some bytes as resident for as long as it exists.
class GpuAllocation {
 public:
  GpuAllocation() = default;
  GpuAllocation(GpuMemoryStats& memoryStats, std::size_t bytes) : memoryStats_(&memoryStats), bytes_(bytes) {
    memoryStats.resident += bytes;
  }
  GpuAllocation(GpuAllocation&& other) noexcept { *this = std::move(other); }
  GpuAllocation& operator=(GpuAllocation&& other) noexcept {
    std::swap(memoryStats_, other.memoryStats_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~GpuAllocation() {
    if (memoryStats_ != nullptr) memoryStats_->resident -= bytes_;
  }
  std::size_t bytes() const { return bytes_; }

 private:
  GpuMemoryStats* memoryStats_ = nullptr;
  std::size_t bytes_ = 0;
};

class GlObject {
 public:
  GlObject() = default;
  static GlObject buffer();
  static GlObject texture(GLenum target);
  static GlObject sampler();
  static GlObject framebuffer();

  static GlObject vertexArray();
  static GlObject shader(GLenum stage);
  static GlObject program();

  GlObject(GlObject&& other) noexcept { *this = std::move(other); }
  GlObject& operator=(GlObject&& other) noexcept {
    std::swap(name_, other.name_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~GlObject();

  GLuint name() const { return name_; }
  explicit operator bool() const { return name_ != 0; }

  /// While one exists, GL objects that this thread destroys make no GL call. Use it when their context is
  /// unavailable.
  struct NoContextScope {
    NoContextScope();
    NoContextScope(const NoContextScope&) = delete;
    NoContextScope& operator=(const NoContextScope&) = delete;
    ~NoContextScope();
  };

 private:
  explicit GlObject(void (*destroy)(GLuint)) : destroy_(destroy) {}

  GLuint name_ = 0;
  void (*destroy_)(GLuint) = nullptr;
};

/// Bytes that wait in a buffer for the GPU to copy them.
struct StagedBytes {
  GLuint buffer = 0;
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// A buffer that grows and shrinks with its content. Its GL name changes when it is reallocated.
class GpuBuffer {
 public:
  explicit GpuBuffer(GpuMemoryStats& memoryStats) : memoryStats_(&memoryStats) {}

  /// Resizes the buffer to hold this many bytes, keeping the existing content that fits.
  void fit(std::size_t bytes);
  /// Like `fit`, but never shrinks.
  void reserve(std::size_t bytes) { fit(std::max(bytes, size_)); }
  void write(std::size_t offset, std::span<const std::byte> bytes);
  void write(std::size_t offset, StagedBytes bytes);

  /// Uploads the ranges of the array that changed since the last call.
  template <class T>
  void follow(MirroredArray<T>& mirror) {
    fit(mirror.size() * sizeof(T));
    for (const ElementRange range : mirror.takeChanges()) {
      write(range.first * sizeof(T),
            std::as_bytes(mirror.values().subspan(range.first, range.end - range.first)));
    }
  }

  GLuint name() const { return buffer_.name(); }
  /// Binds it as a buffer texture with texels of this format, which must be the same each time.
  void bindAsTexture(GLuint unit, GLenum format, std::size_t texelBytes);

 private:
  GpuMemoryStats* memoryStats_;
  GlObject buffer_;
  GlObject texture_;
  GpuAllocation capacity_;
  std::size_t size_ = 0;
};

int glLimit(GLenum name);

void setVertexBuffer(GLuint vertexArray, GLuint binding, GLuint buffer, std::size_t stride);

}  // namespace diorama::render
