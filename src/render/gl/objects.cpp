#include "render/gl/objects.hpp"

#include <algorithm>

#include "render/gl/context.hpp"

namespace diorama::render {
namespace {

thread_local bool abandoningGlObjects = false;

}  // namespace

Failure outOfGpuMemory() {
  return fail(
      "gl-memory",
      "the GPU has too little memory for this picture; draw a smaller one, or use fewer or smaller textures");
}

void requireGl() {
  if (auto state = checkGl(); !state) throw GlFailure{state.error()};
}

int glLimit(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

void setVertexBuffer(GLuint vertexArray, GLuint binding, GLuint buffer, std::size_t stride) {
  // A vertex array holds on to a deleted buffer, and Mesa takes a new one that got the same name for that.
  glVertexArrayVertexBuffer(vertexArray, binding, 0, 0, static_cast<GLsizei>(stride));
  glVertexArrayVertexBuffer(vertexArray, binding, buffer, 0, static_cast<GLsizei>(stride));
}

GlObject GlObject::buffer() {
  GlObject object([](GLuint name) { glDeleteBuffers(1, &name); });
  glCreateBuffers(1, &object.name_);
  return object;
}

GlObject GlObject::texture(GLenum target) {
  GlObject object([](GLuint name) { glDeleteTextures(1, &name); });
  glCreateTextures(target, 1, &object.name_);
  return object;
}

GlObject GlObject::sampler() {
  GlObject object([](GLuint name) { glDeleteSamplers(1, &name); });
  glCreateSamplers(1, &object.name_);
  return object;
}

GlObject GlObject::framebuffer() {
  GlObject object([](GLuint name) { glDeleteFramebuffers(1, &name); });
  glCreateFramebuffers(1, &object.name_);
  return object;
}

GlObject GlObject::vertexArray() {
  GlObject object([](GLuint name) { glDeleteVertexArrays(1, &name); });
  glCreateVertexArrays(1, &object.name_);
  return object;
}

GlObject GlObject::shader(GLenum stage) {
  GlObject object([](GLuint name) { glDeleteShader(name); });
  object.name_ = glCreateShader(stage);
  return object;
}

GlObject GlObject::program() {
  GlObject object([](GLuint name) { glDeleteProgram(name); });
  object.name_ = glCreateProgram();
  return object;
}

GlObject::~GlObject() {
  if (name_ != 0 && !abandoningGlObjects) destroy_(name_);
}

GlObject::NoContextScope::NoContextScope() { abandoningGlObjects = true; }
GlObject::NoContextScope::~NoContextScope() { abandoningGlObjects = false; }

void GpuBuffer::fit(std::size_t bytes) {
  constexpr std::size_t kLeast = 1024;
  const std::size_t kept = std::min(std::exchange(size_, bytes), bytes);
  if (buffer_ && bytes <= capacity_.bytes() && capacity_.bytes() <= std::max(bytes * 3, kLeast * 2)) return;
  const std::size_t capacity = (bytes + bytes / 4) / kLeast * kLeast + kLeast;
  GlObject next = GlObject::buffer();
  glNamedBufferStorage(next.name(), static_cast<GLsizeiptr>(capacity), nullptr, GL_DYNAMIC_STORAGE_BIT);
  requireGl();
  if (kept > 0) glCopyNamedBufferSubData(buffer_.name(), next.name(), 0, 0, static_cast<GLsizeiptr>(kept));
  buffer_ = std::move(next);
  texture_ = {};
  capacity_ = {*memoryStats_, capacity};
}

void GpuBuffer::write(std::size_t offset, std::span<const std::byte> bytes) {
  glNamedBufferSubData(buffer_.name(), static_cast<GLintptr>(offset), static_cast<GLsizeiptr>(bytes.size()),
                       bytes.data());
  memoryStats_->uploaded += bytes.size();
}

void GpuBuffer::write(std::size_t offset, StagedBytes bytes) {
  glCopyNamedBufferSubData(bytes.buffer, buffer_.name(), static_cast<GLintptr>(bytes.offset),
                           static_cast<GLintptr>(offset), static_cast<GLsizeiptr>(bytes.size));
  memoryStats_->uploaded += bytes.size;
}

void GpuBuffer::bindAsTexture(GLuint unit, GLenum format, std::size_t texelBytes) {
  if (!texture_) {
    if (capacity_.bytes() / texelBytes > static_cast<std::size_t>(glLimit(GL_MAX_TEXTURE_BUFFER_SIZE))) {
      throw GlFailure{fail("gl-memory",
                           "the scene has more distinct meshes or lights than this GPU can index; put what "
                           "repeats into prefabs")
                          .value()};
    }
    texture_ = GlObject::texture(GL_TEXTURE_BUFFER);
    glTextureBuffer(texture_.name(), format, buffer_.name());
  }
  glBindTextureUnit(unit, texture_.name());
}

}  // namespace diorama::render
