#include "assimp/channels.hpp"

#include <algorithm>

namespace diorama::model_import {
namespace {

enum Channel : std::uint8_t { kRed, kGreen, kBlue, kAlpha };

/// As large as the larger of the two, either of which may be null.
Image whiteCanvas(const SharedImage& a, const SharedImage& b) {
  Image canvas{.width = std::max(a ? a->width : 1, b ? b->width : 1),
               .height = std::max(a ? a->height : 1, b ? b->height : 1)};
  canvas.rgba.assign(std::size_t{4} * canvas.width * canvas.height, 255);
  return canvas;
}

/// Stretches the source over the canvas. A null source changes nothing.
void copyChannel(const SharedImage& source, Channel from, Image& canvas, Channel to) {
  if (!source) return;
  const std::size_t width = canvas.width;
  const std::size_t height = canvas.height;
  for (std::size_t y = 0; y < height; ++y) {
    const std::size_t row = y * source->height / height * source->width;
    for (std::size_t x = 0; x < width; ++x)
      canvas.rgba[4 * (y * width + x) + to] = source->rgba[4 * (row + x * source->width / width) + from];
  }
}

/// The share of the pixels for which `test`, given a pointer to the four channels, holds.
template <class Test>
double shareOfPixels(const Image& image, Test test) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < image.rgba.size(); at += 4) count += test(&image.rgba[at]) ? 1 : 0;
  return 4.0 * static_cast<double>(count) / static_cast<double>(image.rgba.size());
}

}  // namespace

SharedImage withOpacity(const SharedImage& color, const SharedImage& opacity) {
  // Exporters name the colour image again to say that its alpha counts, even where it has none.
  if (color && color->hash == opacity->hash) return color;
  Image canvas = whiteCanvas(color, opacity);
  for (const Channel channel : {kRed, kGreen, kBlue}) copyChannel(color, channel, canvas, channel);
  copyChannel(opacity, alphaModeOf(*opacity) == AlphaMode::Opaque ? kGreen : kAlpha, canvas, kAlpha);
  return shareImage(std::move(canvas));
}

SharedImage metalRoughness(const SharedImage& roughness, const SharedImage& metalness) {
  // A grey image has its value in every channel, and one that is packed already has it in glTF's.
  Image canvas = whiteCanvas(roughness, metalness);
  copyChannel(roughness, kGreen, canvas, kGreen);
  copyChannel(metalness, kBlue, canvas, kBlue);
  return shareImage(std::move(canvas));
}

AlphaMode alphaModeOf(const Image& image) {
  const double seeThrough =
      shareOfPixels(image, [](const std::uint8_t* pixel) { return pixel[kAlpha] < 250; });
  const double clear = shareOfPixels(image, [](const std::uint8_t* pixel) { return pixel[kAlpha] < 25; });
  return seeThrough == 0 ? AlphaMode::Opaque : clear > 0.75 * seeThrough ? AlphaMode::Mask : AlphaMode::Blend;
}

bool looksLikeNormals(const Image& image) {
  return shareOfPixels(image, [](const std::uint8_t* pixel) {
           return pixel[kBlue] > 180 && 2 * pixel[kBlue] > pixel[kRed] + pixel[kGreen] + 80;
         }) > 0.6;
}

}  // namespace diorama::model_import
