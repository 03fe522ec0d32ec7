#include "render/gl/target.hpp"

namespace diorama::render {

void requireComplete(GLuint framebuffer) {
  requireGl();
  // Its formats are ones that every driver has, so only an image that got no memory can be the cause.
  if (glCheckNamedFramebufferStatus(framebuffer, GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw GlFailure{outOfGpuMemory().value()};
  }
}

void Target::begin(const Format& format) {
  if (format != format_) {
    format_ = format;
    images_.clear();
    framebuffer_ = GlObject::framebuffer();
    std::vector<GLenum> attachments;
    for (const GLenum color : format.colors) {
      attachments.push_back(GL_COLOR_ATTACHMENT0 + static_cast<GLenum>(attachments.size()));
      attach(attachments.back(), color);
    }
    if (format.depth) attach(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    glNamedFramebufferDrawBuffers(name(), static_cast<GLsizei>(attachments.size()), attachments.data());
    requireComplete(name());
  }
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, name());
  glViewport(0, 0, format.width, format.height);
  const float farthest = 0;
  if (format.depth) glClearBufferfv(GL_DEPTH, 0, &farthest);
}

void Target::attach(GLenum attachment, GLenum internalFormat) {
  const bool multisampled = format_.samples > 0;
  const GLuint image =
      images_.emplace_back(GlObject::texture(multisampled ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D))
          .name();
  if (multisampled) {
    glTextureStorage2DMultisample(image, format_.samples, internalFormat, format_.width, format_.height,
                                  GL_TRUE);
  } else {
    glTextureStorage2D(image, 1, internalFormat, format_.width, format_.height);
    glTextureParameteri(image, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      glTextureParameteri(image, wrap, GL_CLAMP_TO_EDGE);
  }
  glNamedFramebufferTexture(name(), attachment, image, 0);
}

void Target::copyTo(GLuint framebuffer) const {
  glBlitNamedFramebuffer(name(), framebuffer, 0, 0, format_.width, format_.height, 0, 0, format_.width,
                         format_.height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

}  // namespace diorama::render
