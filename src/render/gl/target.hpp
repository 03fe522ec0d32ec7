/// A framebuffer and its images.
#pragma once

#include <algorithm>
#include <vector>

#include "render/gl/objects.hpp"

namespace diorama::render {

class Target {
 public:
  struct Format {
    int width = 0;
    int height = 0;
    std::vector<GLenum> colors;
    bool depth = false;
    /// The number of samples; 0 when the target is not multisampled.
    int samples = 0;

    bool operator==(const Format&) const = default;
  };

  /// Recreates the target if its format differs, binds it for drawing, sets the viewport and clears the
  /// depth.
  void begin(const Format& format);
  /// Copies the picture into another framebuffer's lower left corner, averaging any samples.
  void copyTo(GLuint framebuffer) const;

  /// Reads one colour image, top row first. A pixel has `channels` components of type T.
  template <class T>
  std::vector<T> read(int color, GLenum layout, GLenum type, std::size_t channels = 1) const {
    const std::size_t row = format_.width * channels;
    std::vector<T> values(row * format_.height);
    glNamedFramebufferReadBuffer(name(), GL_COLOR_ATTACHMENT0 + color);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, name());
    glReadPixels(0, 0, format_.width, format_.height, layout, type, values.data());
    for (auto top = values.begin(), bottom = values.end() - row; top < bottom; top += row, bottom -= row) {
      std::swap_ranges(top, top + row, bottom);
    }
    return values;
  }

  const Format& format() const { return format_; }
  GLuint name() const { return framebuffer_.name(); }
  /// The texture of one colour image.
  GLuint texture(int color) const { return images_[color].name(); }
  GLuint depthTexture() const { return images_.back().name(); }

 private:
  void attach(GLenum attachment, GLenum internalFormat);

  Format format_;
  GlObject framebuffer_;
  std::vector<GlObject> images_;
};

/// Throws a GlFailure unless the framebuffer can be drawn to.
void requireComplete(GLuint framebuffer);

}  // namespace diorama::render
