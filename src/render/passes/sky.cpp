#include "render/passes/sky.hpp"

#include <algorithm>
#include <cmath>

#include "render/light/panorama.hpp"

namespace diorama::render {

void Sky::draw(GpuMemoryStats& memoryStats, const Lens& lens, const std::shared_ptr<const Image>& image) {
  if (std::exchange(image_, image) != image) upload(memoryStats);
  // The rays of an orthographic view would all meet one point of the sky, so it gets the default camera's.
  const Vec2 spread = lens.orthographic()
                          ? lens.halfSize / lens.halfSize.y * std::tan(glm::radians(Camera{}.fov) / 2)
                          : lens.halfSize;
  const glm::mat3 directions(lens.axes[0] * spread.x, lens.axes[1] * spread.y, lens.forward());
  pass_.use({texture_.name()});
  glUniformMatrix3fv(0, 1, GL_FALSE, &directions[0][0]);
  glUniform1i(1, image_ ? 1 : 0);
  pass_.draw();
}

void Sky::upload(GpuMemoryStats& memoryStats) {
  constexpr int kWidest = 8192;
  texture_ = {};
  allocation_ = {};
  if (!image_) return;
  const RadianceMap map = radianceOf(*image_, std::clamp(image_->width, 2, kWidest));
  texture_ = GlObject::texture(GL_TEXTURE_2D);
  glTextureStorage2D(texture_.name(), 1, GL_RGB9_E5, map.width, map.height);
  requireGl();
  glTextureSubImage2D(texture_.name(), 0, 0, 0, map.width, map.height, GL_RGB, GL_FLOAT, map.texels.data());
  glTextureParameteri(texture_.name(), GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTextureParameteri(texture_.name(), GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  memoryStats.uploaded += map.texels.size() * sizeof(Vec3);
  allocation_ = {memoryStats, map.texels.size() * 4};
}

}  // namespace diorama::render
