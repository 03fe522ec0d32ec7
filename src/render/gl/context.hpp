/// The OpenGL context that a renderer draws in.
#pragma once

#include <diorama/result.hpp>
#include <memory>

namespace diorama::render {

class GlContext {
 public:
  /// Creates a windowless context on one of `EglDevice::handles`. It is not left current.
  static Result<std::unique_ptr<GlContext>> headless(void* eglDevice);
  /// Wraps the context that the host program has made current.
  static Result<std::unique_ptr<GlContext>> current();

  GlContext() = default;
  GlContext(const GlContext&) = delete;
  GlContext& operator=(const GlContext&) = delete;
  ~GlContext();

  /// Makes the context current for its lifetime, in GL's default state except for reversed depth and no
  /// dithering.
  class Use {
   public:
    explicit Use(const GlContext& context);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

    /// Whether the context could be made current. If not, no GL call may be made.
    Result<> entered() const;

   private:
    const GlContext& context_;
    bool entered_ = true;
    // The context and framebuffers to restore afterwards.
    void* display_ = nullptr;
    void* previous_ = nullptr;
    void* draw_ = nullptr;
    void* read_ = nullptr;
    unsigned api_ = 0;
    int drawFramebuffer_ = 0;
    int readFramebuffer_ = 0;
  };

 private:
  /// Both are null for a host's context.
  void* display_ = nullptr;
  void* context_ = nullptr;
};

/// Reports a reset of the device, a lack of memory or a refused call since the last check.
Result<> checkGl();

}  // namespace diorama::render
