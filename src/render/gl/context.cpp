#include "render/gl/context.hpp"

#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <fmt/core.h>

#include <array>

#include "render/gl/drivers.hpp"
#include "render/gl/objects.hpp"

namespace diorama::render {
namespace {

/// No surface is drawn to, so any will do; but leaving it out takes an extension.
EGLConfig configFor(EGLDisplay display) {
  EGLConfig config = EGL_NO_CONFIG_KHR;
  if (listsExtension(eglQueryString(display, EGL_EXTENSIONS), "EGL_KHR_no_config_context")) return config;
  const std::array<EGLint, 5> wanted{EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_SURFACE_TYPE, 0, EGL_NONE};
  EGLint count = 0;
  eglChooseConfig(display, wanted.data(), &config, 1, &count);
  return config;
}

EGLContext makeCoreContext(EGLDisplay display) {
  const EGLenum api = eglQueryAPI();
  EGLContext context = EGL_NO_CONTEXT;
  if (eglBindAPI(EGL_OPENGL_API) == EGL_FALSE) return context;
  for (const EGLint reset : {EGL_LOSE_CONTEXT_ON_RESET, EGL_NO_RESET_NOTIFICATION}) {
    const std::array<EGLint, 9> attributes{
        EGL_CONTEXT_MAJOR_VERSION,
        4,
        EGL_CONTEXT_MINOR_VERSION,
        5,
        EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        reset == EGL_NO_RESET_NOTIFICATION ? EGL_NONE : EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
        reset,
        EGL_NONE};
    if (context == EGL_NO_CONTEXT)
      context = eglCreateContext(display, configFor(display), EGL_NO_CONTEXT, attributes.data());
  }
  if (api != EGL_NONE) eglBindAPI(api);
  return context;
}

void restoreGlDefaults() {
  for (const GLenum feature :
       {GL_BLEND, GL_COLOR_LOGIC_OP, GL_CULL_FACE, GL_DEPTH_CLAMP, GL_DEPTH_TEST, GL_FRAMEBUFFER_SRGB,
        GL_LINE_SMOOTH, GL_POLYGON_OFFSET_FILL, GL_POLYGON_SMOOTH, GL_PRIMITIVE_RESTART,
        GL_PROGRAM_POINT_SIZE, GL_RASTERIZER_DISCARD, GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_ALPHA_TO_ONE,
        GL_SAMPLE_COVERAGE, GL_SAMPLE_MASK, GL_SAMPLE_SHADING, GL_SCISSOR_TEST, GL_STENCIL_TEST}) {
    glDisable(feature);
  }
  for (int plane = glLimit(GL_MAX_CLIP_DISTANCES); plane-- > 0;) glDisable(GL_CLIP_DISTANCE0 + plane);
  glEnable(GL_DITHER);
  glEnable(GL_MULTISAMPLE);
  glClampColor(GL_CLAMP_READ_COLOR, GL_FIXED_ONLY);
  glDepthRange(0, 1);
  glLineWidth(1);
  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  glDepthMask(GL_TRUE);
  glDepthFunc(GL_LESS);
  glBlendEquation(GL_FUNC_ADD);
  glBlendFunc(GL_ONE, GL_ZERO);
  glCullFace(GL_BACK);
  glFrontFace(GL_CCW);
  glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
  glPolygonOffset(0, 0);
  glPointSize(1);
  glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
  glUseProgram(0);
  glBindVertexArray(0);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, 0);
  glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, 0, 2, nullptr);
  for (const GLenum target : {GL_DRAW_INDIRECT_BUFFER, GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER})
    glBindBuffer(target, 0);
  for (const GLenum name : {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT}) glPixelStorei(name, 4);
  // A host's values would make the driver read and write outside our arrays.
  for (const GLenum name :
       {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS, GL_PACK_SWAP_BYTES, GL_UNPACK_ROW_LENGTH,
        GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SWAP_BYTES}) {
    glPixelStorei(name, 0);
  }
  glBindTextures(0, kTextureUnits, nullptr);
  glBindSamplers(0, kTextureUnits, nullptr);
}

Failure lostContext() {
  return fail("gl-lost",
              "the OpenGL context was lost, as after a reset of the graphics driver; make a new renderer, or "
              "run the command again");
}

}  // namespace

Result<std::unique_ptr<GlContext>> GlContext::headless(void* eglDevice) {
  const auto open =
      reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(eglGetProcAddress("eglGetPlatformDisplayEXT"));
  // A display is shared by the whole process, so it is never terminated.
  EGLDisplay display = open(EGL_PLATFORM_DEVICE_EXT, eglDevice, nullptr);
  if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) == EGL_FALSE)
    return fail("no-gl", fmt::format("its driver does not start (EGL error {:#x})", eglGetError()));
  auto context = std::make_unique<GlContext>();
  context->display_ = display;
  context->context_ = makeCoreContext(display);
  if (context->context_ == EGL_NO_CONTEXT) return fail("no-gl", "its driver offers no OpenGL 4.5");
  return context;
}

Result<std::unique_ptr<GlContext>> GlContext::current() {
  if (!hasGlLibrary() || glGetString(GL_VERSION) == nullptr) {
    return fail("no-gl", "no OpenGL context is current; make one current first, or use a headless renderer");
  }
  if (!epoxy_is_desktop_gl() || epoxy_gl_version() < 45) {
    return fail(
        "no-gl",
        fmt::format("the context has OpenGL {}, and drawing needs 4.5; ask for a 4.5 core profile, or {}",
                    reinterpret_cast<const char*>(glGetString(GL_VERSION)), kInstallGl));
  }
  return std::make_unique<GlContext>();
}

GlContext::~GlContext() {
  if (context_ != nullptr) eglDestroyContext(display_, context_);
}

GlContext::Use::Use(const GlContext& context) : context_(context) {
  if (context.context_ != nullptr) {
    api_ = eglQueryAPI();
    display_ = eglGetCurrentDisplay();
    previous_ = eglGetCurrentContext();
    draw_ = eglGetCurrentSurface(EGL_DRAW);
    read_ = eglGetCurrentSurface(EGL_READ);
    eglBindAPI(EGL_OPENGL_API);
    entered_ = eglMakeCurrent(context.display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context.context_) == EGL_TRUE;
  } else {
    entered_ = glGetString(GL_VERSION) != nullptr;
  }
  if (!entered_) return;
  // Errors of the host's own calls are not ours to report. A lost context shows again in checkGl.
  for (int flag = 0; flag < 8 && glGetError() != GL_NO_ERROR; ++flag) {
  }
  glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &drawFramebuffer_);
  glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &readFramebuffer_);
  restoreGlDefaults();
  glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
  glDepthFunc(GL_GEQUAL);
  // A driver may dither at any depth of colour, and colours must come out as written.
  glDisable(GL_DITHER);
}

GlContext::Use::~Use() {
  if (entered_) {
    restoreGlDefaults();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, drawFramebuffer_);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, readFramebuffer_);
  }
  if (context_.context_ == nullptr) return;
  if (entered_) eglMakeCurrent(context_.display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  if (api_ != EGL_NONE) eglBindAPI(api_);
  if (entered_ && previous_ != nullptr) eglMakeCurrent(display_, draw_, read_, previous_);
}

Result<> GlContext::Use::entered() const {
  if (entered_) return {};
  if (context_.context_ == nullptr) {
    return fail("no-gl", "the renderer's OpenGL context is not current; make it current before each call");
  }
  if (eglGetError() == EGL_CONTEXT_LOST) return lostContext();
  return fail("no-gl",
              "the headless context cannot be made current, as when the thread has a GLX context; release "
              "that first, or draw in it with Renderer::inCurrentContext");
}

Result<> checkGl() {
  if (glGetGraphicsResetStatus() != GL_NO_ERROR) return lostContext();
  switch (const GLenum error = glGetError()) {
    case GL_NO_ERROR:
      return {};
    case GL_CONTEXT_LOST:
      return lostContext();
    case GL_OUT_OF_MEMORY:
      return outOfGpuMemory();
    default:
      return fail("gl-error", fmt::format("the OpenGL driver refused a call (error {:#x}); if a framebuffer "
                                          "was given, check that it is complete and not multisampled",
                                          error));
  }
}

}  // namespace diorama::render
