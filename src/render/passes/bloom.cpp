#include "render/passes/bloom.hpp"

namespace diorama::render {

const Target& Bloom::draw(const Target& picture, float strength) {
  // The widest halo is the same share of any picture's height.
  constexpr int kSmallestHeight = 16;
  constexpr float kShareOfGlow = 0.8F;
  const auto halved = [](int side, std::size_t times) { return ((side - 1) >> times) + 1; };
  const int width = picture.format().width;
  const int height = picture.format().height;
  std::size_t count = 1;
  while (halved(height, count + 1) >= kSmallestHeight) ++count;
  levels_.resize(count);

  levels_[0].begin({halved(width, 1), halved(height, 1), {GL_RGBA16F}});
  extract_.use({picture.texture(0)});
  extract_.draw();
  for (std::size_t level = 1; level < count; ++level)
    soften(levels_[level - 1], levels_[level], halved(width, level + 1), halved(height, level + 1));
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
  for (std::size_t level = count - 1; level > 0; --level)
    soften(levels_[level], levels_[level - 1], halved(width, level), halved(height, level));
  glDisable(GL_BLEND);

  result_.begin(picture.format());
  add_.use({picture.texture(0), levels_[0].texture(0)});
  glUniform1f(0, strength * kShareOfGlow / static_cast<float>(count));
  add_.draw();
  return result_;
}

void Bloom::soften(const Target& from, Target& to, int width, int height) {
  to.begin({width, height, {GL_RGBA16F}});
  soften_.use({from.texture(0)});
  glUniform2f(0, static_cast<float>(width), static_cast<float>(height));
  soften_.draw();
}

}  // namespace diorama::render
