#include "godot/resources/textures.hpp"

#include <png.h>

#include <algorithm>
#include <glm/geometric.hpp>

namespace diorama::godot {
namespace {

/// A gradient is smooth, so a larger picture would show no more.
constexpr int kLargestGradient = 256;

struct Pixels {
  int width = 0;
  int height = 0;
  png_uint_32 format = PNG_FORMAT_RGBA;
  std::string bytes{};
};

Value addPng(Context& context, const std::string& path, const Pixels& pixels) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(pixels.width),
                  .height = static_cast<png_uint_32>(pixels.height),
                  .format = pixels.format};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels.bytes.data(), 0, nullptr) == 0)
    return {};
  file.resize(size);
  context.result.files[path] = std::move(file);
  return fileAt(path);
}

/// The colours of a Gradient at 256 even steps.
std::vector<std::string> gradientSteps(const Resource& gradient) {
  const Properties& properties = gradient.properties;
  const std::vector<double> offsets =
      properties.has("offsets") ? properties["offsets"].numbers : std::vector<double>{0, 1};
  const std::vector<double> colors =
      properties.has("colors") ? properties["colors"].numbers : std::vector<double>{0, 0, 0, 1, 1, 1, 1, 1};
  std::map<double, glm::dvec4> stops;
  for (std::size_t index = 0; index < std::min(offsets.size(), colors.size() / 4); ++index) {
    const double* color = &colors[4 * index];
    if (isUsable(offsets[index]) && std::all_of(color, color + 4, isUsable))
      stops[offsets[index]] = {color[0], color[1], color[2], color[3]};
  }
  if (stops.empty()) stops[0] = {0, 0, 0, 1};

  const bool isStepped = properties["interpolation_mode"].asInteger(0) == 1;
  std::vector<std::string> steps(256);
  for (int step = 0; step < 256; ++step) {
    const double offset = step / 255.0;
    const auto after = stops.upper_bound(offset);
    const auto before = after == stops.begin() ? after : std::prev(after);
    glm::dvec4 color = before->second;
    if (after != stops.end() && after != before && !isStepped)
      color = glm::mix(color, after->second, (offset - before->first) / (after->first - before->first));
    for (int channel = 0; channel < 4; ++channel)
      steps[step] += static_cast<char>(std::lround(std::clamp(color[channel], 0.0, 1.0) * 255));
  }
  return steps;
}

Pixels gradientPixels(const Resource& texture, const Resource& gradient) {
  enum Fill : std::uint8_t { Linear, Radial, Square };
  enum Repeat : std::uint8_t { Once, Again, Mirrored };
  const Properties& properties = texture.properties;
  const bool isStrip = texture.type == "GradientTexture1D";
  Pixels pixels{properties["width"].asInteger(isStrip ? 256 : 64, 2, kLargestGradient),
                isStrip ? 1 : properties["height"].asInteger(64, 1, kLargestGradient)};
  const glm::dvec2 from = properties["fill_from"].asPoint();
  const glm::dvec2 span = glm::dvec2(properties["fill_to"].asPoint({1, 0, 0})) - from;
  const int fill = properties["fill"].asInteger(Linear);
  const int repeat = properties["repeat"].asInteger(Once);
  const auto widest = [](glm::dvec2 v) { return std::max(std::abs(v.x), std::abs(v.y)); };

  const std::vector<std::string> steps = gradientSteps(gradient);
  for (int y = 0; y < pixels.height; ++y) {
    for (int x = 0; x < pixels.width; ++x) {
      const glm::dvec2 at =
          glm::dvec2(x, y) / glm::dvec2(pixels.width - 1, std::max(pixels.height - 1, 1)) - from;
      double offset = fill == Radial   ? glm::length(at) / glm::length(span)
                      : fill == Square ? widest(at) / widest(span)
                                       : glm::dot(at, span) / glm::dot(span, span);
      if (repeat == Again) offset = glm::fract(offset);
      if (repeat == Mirrored) offset = 1 - std::abs(1 - glm::mod(offset, 2.0));
      pixels.bytes += steps[offset > 0 ? std::lround(std::min(offset, 1.0) * 255) : 0];
    }
  }
  return pixels;
}

/// The pixels that an Image holds, without its mipmaps; none unless they are plain bytes.
std::optional<Pixels> imagePixels(const Resource& image) {
  static const std::map<std::string, png_uint_32> kFormats{{"Lum8", PNG_FORMAT_GRAY},
                                                           {"LumAlpha8", PNG_FORMAT_GA},
                                                           {"RGB8", PNG_FORMAT_RGB},
                                                           {"RGBA8", PNG_FORMAT_RGBA}};
  const Variant& data = image.properties["data"];
  const auto format = kFormats.find(data["format"].text);
  if (format == kFormats.end()) return std::nullopt;
  Pixels pixels{data["width"].asInteger(0), data["height"].asInteger(0), format->second};
  const std::size_t size = std::size_t{PNG_IMAGE_PIXEL_SIZE(pixels.format)} * pixels.width * pixels.height;
  if (size == 0 || size > data["data"].text.size() || std::max(pixels.width, pixels.height) > 16384)
    return std::nullopt;
  pixels.bytes = data["data"].text.substr(0, size);
  return pixels;
}

Value copiedTexture(Context& context, const Resource& link) {
  static const std::set<std::string> kReadable{".png", ".jpg", ".jpeg", ".webp", ".hdr"};
  const std::string path = *context.pathOf(link);
  if (!kReadable.contains(extensionOf(path))) {
    context.leaveOut("textures that are not PNG, JPEG or WebP", link);
    return {};
  }
  const bool isNew = !context.result.copies.contains(path) && !context.result.files.contains(path);
  if (!context.copy(path, link.where())) return {};
  if (isNew) context.count("textures");
  return fileAt(path);
}

}  // namespace

Value textureFile(Context& context, const Variant& texture) {
  const Resource* resource = context.resolve(texture);
  if (resource == nullptr) return {};
  if (resource->isLink) return copiedTexture(context, *resource);

  const std::string path = context.outputPath(*resource, ".png");
  if (context.result.files.contains(path)) return fileAt(path);
  std::optional<Pixels> pixels;
  if (resource->type.starts_with("GradientTexture")) {
    if (const Resource* gradient = context.resolve(resource->properties["gradient"]))
      pixels = gradientPixels(*resource, *gradient);
  } else if (const Resource* image = context.resolve(resource->properties["image"])) {
    pixels = imagePixels(*image);
  }
  if (!pixels) {
    context.leaveOut("textures that Godot computes", *resource);
    return {};
  }
  context.count("textures");
  return addPng(context, path, *pixels);
}

Value neutralImage(Context& context, std::string_view map) {
  const bool isNormal = map == "normalMap";
  const std::string name = isNormal ? "flat-normal" : "white";
  return addPng(context, context.claim(name, ".png", name),
                {1, 1, PNG_FORMAT_RGB, isNormal ? "\x80\x80\xFF" : "\xFF\xFF\xFF"});
}

}  // namespace diorama::godot
