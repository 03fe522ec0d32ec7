// Radiance .hdr files: a text header, then rows of red, green, blue and a shared exponent.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <vector>

#include "assets/image/image_codecs.hpp"

namespace diorama {
namespace {

using Rgbe = std::array<std::uint8_t, 4>;

std::uint8_t takeByte(std::string_view& rest) {
  const auto byte = static_cast<std::uint8_t>(rest.front());
  rest.remove_prefix(1);
  return byte;
}

bool takeLabelledNumber(std::string_view& rest, std::string_view label, std::uint32_t& number) {
  if (!rest.starts_with(label)) return false;
  const auto [end, error] = std::from_chars(rest.data() + label.size(), rest.data() + rest.size(), number);
  rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  return error == std::errc{};
}

bool takeRunLengthChannel(std::string_view& rest, std::span<Rgbe> row, std::size_t channel) {
  while (!row.empty()) {
    if (rest.empty()) return false;
    const std::size_t code = takeByte(rest);
    const bool repeats = code > 128;
    const std::size_t count = repeats ? code - 128 : code;
    const std::size_t stored = repeats ? 1 : count;
    if (count == 0 || count > row.size() || stored > rest.size()) return false;
    for (std::size_t i = 0; i < count; ++i)
      row[i][channel] = static_cast<std::uint8_t>(rest[repeats ? 0 : i]);
    rest.remove_prefix(stored);
    row = row.subspan(count);
  }
  return true;
}

bool takeRadianceRow(std::string_view& rest, std::span<Rgbe> row) {
  const std::array<char, 4> mark{2, 2, static_cast<char>(row.size() >> 8U), static_cast<char>(row.size())};
  if (row.size() >= 8 && rest.starts_with(std::string_view(mark.data(), mark.size()))) {
    rest.remove_prefix(mark.size());
    for (std::size_t channel = 0; channel < 4; ++channel) {
      if (!takeRunLengthChannel(rest, row, channel)) return false;
    }
    return true;
  }
  if (rest.size() < row.size_bytes()) return false;
  for (Rgbe& pixel : row) std::ranges::generate(pixel, [&] { return takeByte(rest); });
  return true;
}

}  // namespace

Result<Image> decodeRadiance(std::string_view bytes, std::size_t memoryBudget) {
  const std::size_t blankLine = bytes.find("\n\n");
  if (blankLine == std::string_view::npos) return brokenImage("its HDR header has no end");
  if (bytes.substr(0, blankLine).find("FORMAT=32-bit_rle_xyze") != std::string_view::npos) {
    return brokenImage("it holds XYZ, not RGB");
  }
  std::string_view rest = bytes.substr(blankLine + 2);
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  if (!takeLabelledNumber(rest, "-Y ", height) || !takeLabelledNumber(rest, " +X ", width) || rest.empty() ||
      takeByte(rest) != '\n') {
    return brokenImage("its size is not given as \"-Y height +X width\"");
  }
  // A run of 127 pixels takes two bytes in each of four channels.
  if (auto size = checkImageSize(width, height, rest.size() * 16, memoryBudget); !size)
    return fail(size.error());

  std::array<float, 256> scales{};
  for (int exponent = 1; exponent < 256; ++exponent) scales[exponent] = std::ldexp(1.F, exponent - 136);
  Image image{static_cast<int>(width), static_cast<int>(height)};
  image.linearRgb.resize(std::size_t{3} * width * height);
  float* out = image.linearRgb.data();
  std::vector<Rgbe> row(width);
  for (std::uint32_t y = 0; y < height; ++y) {
    if (!takeRadianceRow(rest, row)) return brokenImage("its HDR data is damaged or cut short");
    for (const Rgbe& pixel : row) {
      for (std::size_t channel = 0; channel < 3; ++channel) *out++ = pixel[channel] * scales[pixel[3]];
    }
  }
  return image;
}

}  // namespace diorama
