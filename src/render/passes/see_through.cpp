#include "render/passes/see_through.hpp"

#include <algorithm>
#include <bit>

namespace diorama::render {
namespace {

constexpr std::size_t kFragmentBytes = 32;
constexpr std::size_t kFewestFragments = 1U << 14U;

/// The most bytes for either buffer. A picture that needs more is drawn in strips.
std::size_t largestListBuffer() {
  constexpr GLint64 kEnough = 96 << 20;
  GLint64 limit = 0;
  glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &limit);
  return static_cast<std::size_t>(std::min(limit, kEnough));
}

}  // namespace

void SeeThrough::draw(Device& device, GpuQueue& queue, DrawQueue& list, Pass pass, const Target& opaque,
                      const Target& picture) {
  const int width = picture.format().width;
  const int height = picture.format().height;
  if (queue.hasGlass()) bindBackdrop(device.memoryStats, picture);
  const std::size_t mostFragments = largestListBuffer() / kFragmentBytes;
  int rows =
      std::min(height, static_cast<int>((largestListBuffer() - sizeof(Tally)) / sizeof(GLuint) / width));
  std::size_t mostUsed = 0;
  pass.seeThrough = true;
  pass.lights.occlusion = false;
  room_ = std::max(room_, kFewestFragments);
  glEnable(GL_SCISSOR_TEST);
  for (int first = 0; first < height;) {
    rows = std::min(rows, height - first);
    pass.strip = {first, width, static_cast<int>(room_)};
    glScissor(0, first, width, rows);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, opaque.name());
    const Tally tally = gather(device, queue, list, pass, rows);
    const std::size_t wanted = tally.wanted;
    if (wanted >= room_ && (room_ < mostFragments || rows > 1)) {
      room_ = std::min(wanted + wanted / 2, mostFragments);
      if (wanted >= room_) rows = std::max(1, static_cast<int>(rows * room_ / wanted * 2 / 3));
      continue;
    }
    if (wanted > 0) blend(pass, rows, tally, opaque, picture);
    mostUsed = std::max(mostUsed, wanted);
    first += rows;
  }
  glDisable(GL_SCISSOR_TEST);
  if (mostUsed < room_ / 8) room_ = std::max(mostUsed * 2, kFewestFragments);
}

void SeeThrough::release() {
  if (std::exchange(room_, 0) == 0) return;
  heads_.fit(0);
  fragments_.fit(0);
  backdrop_ = {};
  backdropSize_ = {};
  backdropAllocation_ = {};
}

void SeeThrough::bindBackdrop(GpuMemoryStats& memoryStats, const Target& picture) {
  const glm::ivec2 size(picture.format().width, picture.format().height);
  if (std::exchange(backdropSize_, size) != size) {
    backdrop_ = GlObject::texture(GL_TEXTURE_2D);
    const auto levels = static_cast<GLsizei>(std::bit_width(static_cast<unsigned>(std::max(size.x, size.y))));
    glTextureStorage2D(backdrop_.name(), levels, GL_SRGB8_ALPHA8, size.x, size.y);
    requireGl();
    backdropAllocation_ = {memoryStats, std::size_t{4} * size.x * size.y * 4 / 3};
    glTextureParameteri(backdrop_.name(), GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      glTextureParameteri(backdrop_.name(), wrap, GL_CLAMP_TO_EDGE);
  }
  glCopyImageSubData(picture.texture(0), GL_TEXTURE_2D, 0, 0, 0, 0, backdrop_.name(), GL_TEXTURE_2D, 0, 0, 0,
                     0, size.x, size.y, 1);
  glGenerateTextureMipmap(backdrop_.name());
  glBindTextureUnit(kBackdropUnit, backdrop_.name());
}

SeeThrough::Tally SeeThrough::gather(Device& device, GpuQueue& queue, DrawQueue& list, const Pass& pass,
                                     int rows) {
  const std::size_t headBytes = sizeof(Tally) + sizeof(GLuint) * rows * pass.strip.y;
  heads_.fit(headBytes);
  fragments_.fit(room_ * kFragmentBytes);
  glClearNamedBufferData(heads_.name(), GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, heads_.name(), 0, static_cast<GLsizeiptr>(headBytes));
  glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, fragments_.name(), 0,
                    static_cast<GLsizeiptr>(room_ * kFragmentBytes));
  glEnable(GL_DEPTH_TEST);
  glDepthMask(GL_FALSE);
  glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
  queue.draw(device, list, pass);
  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  glDepthMask(GL_TRUE);
  glDisable(GL_DEPTH_TEST);
  glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT |
                  GL_SHADER_STORAGE_BARRIER_BIT);
  Tally tally;
  glGetNamedBufferSubData(heads_.name(), 0, sizeof tally, &tally);
  return tally;
}

void SeeThrough::blend(const Pass& pass, int rows, const Tally& tally, const Target& opaque,
                       const Target& picture) {
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, picture.name());
  ScreenPass& program = opaque.format().samples > 0 ? fourSamples_ : oneSample_;
  program.use({opaque.texture(0), opaque.depthTexture()});
  heads_.bindAsTexture(2, GL_R32UI, sizeof(GLuint));
  fragments_.bindAsTexture(3, GL_RGBA32UI, kFragmentBytes / 2);
  glUniform3iv(0, 1, &pass.strip.x);
  const auto firstPixel = [](std::ptrdiff_t tile, int size) {
    return static_cast<int>((tile * size + kTiles - 1) / kTiles);
  };
  for (int y = 0; y < kTiles; ++y) {
    const int bottom = std::max(firstPixel(y, picture.format().height), pass.strip.x);
    const int top = std::min(firstPixel(y + 1, picture.format().height), pass.strip.x + rows);
    const auto& row = tally.tiles[y];
    for (const auto* start = std::ranges::find(row, 1U); start != row.end();) {
      const auto* const end = std::find(start, row.end(), 0U);
      const int left = firstPixel(start - row.begin(), pass.strip.y);
      glScissor(left, bottom, firstPixel(end - row.begin(), pass.strip.y) - left, top - bottom);
      program.draw();
      start = std::find(end, row.end(), 1U);
    }
  }

  // The next strip draws into the images that this one read.
  glBindTextures(0, 4, nullptr);
}

}  // namespace diorama::render
