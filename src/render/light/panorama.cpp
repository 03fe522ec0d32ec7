#include "render/light/panorama.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>

#include "core/jobs.hpp"

namespace diorama::render {
namespace {

constexpr float kHalfTurn = std::numbers::pi_v<float>;
constexpr int kPanoramaWidth = 512;

Vec3 radianceOfPixel(const Image& image, std::size_t pixel) {
  if (image.linearRgb.empty()) {
    return srgbToLinear(Vec3(image.rgba[pixel * 4], image.rgba[pixel * 4 + 1], image.rgba[pixel * 4 + 2]) /
                        255.F);
  }
  // The GPU holds half floats.
  const auto channel = [&](std::size_t at) {
    return image.linearRgb[at] > 0 ? std::min(image.linearRgb[at], 6e4F) : 0;
  };
  return {channel(pixel * 3), channel(pixel * 3 + 1), channel(pixel * 3 + 2)};
}

/// Each texel is the mean of the source's pixels under it. `read` takes a pixel's number.
template <class Read>
RadianceMap resampled(int sourceWidth, int sourceHeight, int width, Read read) {
  RadianceMap map{width, width / 2, std::vector<Vec3>(static_cast<std::size_t>(width) * width / 2)};
  const auto cover = [](int texel, int texels, int pixels) {
    const int first = texel * pixels / texels;
    return std::pair(first, std::max(first + 1, (texel + 1) * pixels / texels));
  };
  for (int row = 0; row < map.height; ++row) {
    const auto [top, bottom] = cover(row, map.height, sourceHeight);
    for (int column = 0; column < width; ++column) {
      const auto [left, right] = cover(column, width, sourceWidth);
      Vec3 sum(0);
      for (int y = top; y < bottom; ++y) {
        for (int x = left; x < right; ++x) sum += read(static_cast<std::size_t>(y) * sourceWidth + x);
      }
      map.texels[row * width + column] = sum / static_cast<float>((bottom - top) * (right - left));
    }
  }
  return map;
}

Vec3 directionOfTexel(const RadianceMap& map, int column, int row) {
  const float around =
      ((static_cast<float>(column) + 0.5F) / static_cast<float>(map.width) - 0.5F) * 2 * kHalfTurn;
  const float down = (static_cast<float>(row) + 0.5F) / static_cast<float>(map.height) * kHalfTurn;
  return {std::sin(down) * std::cos(around), std::cos(down), std::sin(down) * std::sin(around)};
}

Vec3 radianceTowards(const RadianceMap& map, Vec3 direction) {
  const float x =
      (std::atan2(direction.z, direction.x) / (2 * kHalfTurn) + 1.5F) * static_cast<float>(map.width) - 0.5F;
  const float y = std::max(
      0.F, std::acos(std::clamp(direction.y, -1.F, 1.F)) / kHalfTurn * static_cast<float>(map.height) - 0.5F);
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const auto along = [&](int row) {
    const Vec3* texels = &map.texels[std::min(row, map.height - 1) * map.width];
    return glm::mix(texels[left % map.width], texels[(left + 1) % map.width], x - static_cast<float>(left));
  };
  return glm::mix(along(top), along(top + 1), y - static_cast<float>(top));
}

/// A direction of a GGX lobe around +Z, and the map whose texels are as large as the angle that it stands
/// for.
struct LobeSample {
  Vec3 direction;
  const RadianceMap* map;
};

std::vector<LobeSample> sampleLobe(float roughness, int count, const std::vector<RadianceMap>& pyramid) {
  const float alpha2 = std::pow(roughness, 4.F);
  const float texelAngle = 4 * kHalfTurn / static_cast<float>(pyramid[0].texels.size());
  std::vector<LobeSample> samples;
  for (int number = 0; number < count; ++number) {
    const float share = (static_cast<float>(number) + 0.5F) / static_cast<float>(count);
    const float cos2 = (1 - share) / (1 + (alpha2 - 1) * share);
    const float height = 2 * cos2 - 1;
    if (height <= 0) continue;
    const float around = static_cast<float>(number) * 2 * kHalfTurn / std::numbers::phi_v<float>;
    const float across = std::sqrt(1 - height * height);
    const float density = alpha2 / (4 * kHalfTurn * std::pow(cos2 * (alpha2 - 1) + 1, 2.F));
    const float level = std::log2(1 / (static_cast<float>(count) * density * texelAngle)) / 2 + 1;
    samples.push_back(
        {{across * std::cos(around), across * std::sin(around), height},
         &pyramid[std::clamp<int>(static_cast<int>(level), 0, static_cast<int>(pyramid.size()) - 1)]});
  }
  return samples;
}

RadianceMap blurred(int level, const std::vector<RadianceMap>& pyramid) {
  const auto samples = sampleLobe(static_cast<float>(level) / (Panorama::kLevels - 1), 16 << level, pyramid);
  RadianceMap map = pyramid[level];
  parallelFor(map.height, [&](std::size_t row) {
    for (int column = 0; column < map.width; ++column) {
      const Vec3 normal = directionOfTexel(map, column, static_cast<int>(row));
      const Vec3 east = glm::normalize(glm::cross(Vec3(0, 1, 0), normal));
      const glm::mat3 axes(east, glm::cross(normal, east), normal);
      Vec4 sum(0);
      for (const auto& [direction, source] : samples)
        sum += Vec4(radianceTowards(*source, axes * direction), 1) * direction.z;
      map.texels[row * map.width + column] = Vec3(sum) / sum.w;
    }
  });
  return map;
}

/// Spherical harmonics up to the second band, convolved with the cosine and divided by π.
std::array<Vec3, 9> diffuseFactors(const RadianceMap& map) {
  constexpr std::array<float, 9> kWeights{1, 2, 2, 2, 15.F / 4, 15.F / 4, 5.F / 16, 15.F / 4, 15.F / 16};
  std::array<Vec3, 9> factors{};
  float whole = 0;
  for (int row = 0; row < map.height; ++row) {
    for (int column = 0; column < map.width; ++column) {
      const Vec3 n = directionOfTexel(map, column, row);
      const float area = std::hypot(n.x, n.z);
      const std::array<float, 9> terms{
          1, n.y, n.z, n.x, n.x * n.y, n.y * n.z, 3 * n.z * n.z - 1, n.x * n.z, n.x * n.x - n.y * n.y};
      for (std::size_t term = 0; term < 9; ++term) {
        factors[term] += map.texels[row * map.width + column] * (terms[term] * kWeights[term] * area);
      }
      whole += area;
    }
  }
  for (Vec3& factor : factors) factor /= whole;
  return factors;
}

}  // namespace

RadianceMap radianceOf(const Image& image, int width) {
  return resampled(image.width, image.height, width,
                   [&](std::size_t pixel) { return radianceOfPixel(image, pixel); });
}

Panorama prefilter(const Image& image) {
  std::vector<RadianceMap> pyramid;
  pyramid.push_back(radianceOf(image, kPanoramaWidth));
  while (pyramid.size() < Panorama::kLevels) {
    const RadianceMap& last = pyramid.back();
    pyramid.push_back(resampled(last.width, last.height, last.width / 2,
                                [&](std::size_t texel) { return last.texels[texel]; }));
  }
  Panorama panorama{{pyramid[0]}, diffuseFactors(pyramid[3])};
  for (int level = 1; level < Panorama::kLevels; ++level)
    panorama.reflections.push_back(blurred(level, pyramid));
  return panorama;
}

}  // namespace diorama::render
