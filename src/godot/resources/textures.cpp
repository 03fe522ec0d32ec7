#include "godot/resources/textures.hpp"

#include <algorithm>
#include <diorama/image_file.hpp>
#include <glm/geometric.hpp>

namespace diorama::godot {
namespace {

/// A gradient is smooth, so a larger picture would show no more.
constexpr int kLargestGradient = 256;

Value addPng(Context& context, const std::string& path, const Image& image) {
  Result<std::string> file = encodeImageFile(image);
  if (!file) return {};
  context.result.files[path] = *std::move(file);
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

Image gradientPixels(const Resource& texture, const Resource& gradient) {
  enum Fill : std::uint8_t { Linear, Radial, Square };
  enum Repeat : std::uint8_t { Once, Again, Mirrored };
  const Properties& properties = texture.properties;
  const bool isStrip = texture.type == "GradientTexture1D";
  Image pixels{properties["width"].asInteger(isStrip ? 256 : 64, 2, kLargestGradient),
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
      const std::string& color = steps[offset > 0 ? std::lround(std::min(offset, 1.0) * 255) : 0];
      pixels.rgba.insert(pixels.rgba.end(), color.begin(), color.end());
    }
  }
  return pixels;
}

/// The pixels that an Image holds, without its mipmaps; none unless they are plain bytes.
std::optional<Image> imagePixels(const Resource& image) {
  static const std::map<std::string, std::size_t> kChannels{
      {"Lum8", 1}, {"LumAlpha8", 2}, {"RGB8", 3}, {"RGBA8", 4}};
  const Variant& data = image.properties["data"];
  const auto format = kChannels.find(data["format"].text);
  if (format == kChannels.end()) return std::nullopt;
  const std::size_t channels = format->second;
  const std::string& bytes = data["data"].text;
  Image pixels{data["width"].asInteger(0), data["height"].asInteger(0)};
  const std::size_t size = channels * pixels.width * pixels.height;
  if (size == 0 || size > bytes.size() || std::max(pixels.width, pixels.height) > 16384) return std::nullopt;
  for (std::size_t at = 0; at < size; at += channels) {
    for (std::size_t color = 0; color < 3; ++color)
      pixels.rgba.push_back(bytes[at + (channels < 3 ? 0 : color)]);
    pixels.rgba.push_back(channels % 2 == 0 ? bytes[at + channels - 1] : 255);
  }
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

/// One channel of a texture. Without an image it is 1 everywhere.
struct Channel {
  Value file{};
  Image image{};
  /// Red, green, blue, alpha, or the mean of the first three.
  int index = 0;

  /// At a pixel of another image, over which this one is stretched.
  std::uint8_t at(std::size_t x, std::size_t y, const Image& other) const {
    if (image.rgba.empty()) return 255;
    const std::uint8_t* pixel =
        &image.rgba[4 * (y * image.height / other.height * image.width + x * image.width / other.width)];
    return index < 4 ? pixel[index] : (pixel[0] + pixel[1] + pixel[2]) / 3;
  }
};

Channel channelOf(Context& context, const Properties& material, const std::string& name) {
  Channel channel{.file = textureFile(context, material[name]),
                  .index = material[name + "_channel"].asInteger(0, 0, 4)};
  const std::string* path = fileIn(channel.file);
  if (path == nullptr) return channel;
  const auto made = context.result.files.find(*path);
  Result<Image> image = made != context.result.files.end()
                            ? decodeImageFile(made->second)
                            : context.project.read(*path).and_then(decodeImageFile);
  if (!image) context.warn(image.error(), {context.project.shown(*path)});
  if (image && !image->rgba.empty()) channel.image = *std::move(image);
  return channel;
}

}  // namespace

Value textureFile(Context& context, const Variant& texture) {
  const Resource* resource = context.resolve(texture);
  if (resource == nullptr) return {};
  if (resource->isLink) return copiedTexture(context, *resource);

  const std::string path = context.outputPath(*resource, ".png");
  if (context.result.files.contains(path)) return fileAt(path);
  std::optional<Image> pixels;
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
  const std::uint8_t side = isNormal ? 128 : 255;
  return addPng(context, context.claim(name, ".png", name), {1, 1, {side, side, 255, 255}});
}

Value packedSurfaceMap(Context& context, const Resource& material) {
  const Properties& properties = material.properties;
  const bool isMetal = properties["metallic"].asNumber() > 0;
  const Channel rough = channelOf(context, properties, "roughness_texture");
  const Channel metal = isMetal ? channelOf(context, properties, "metallic_texture") : Channel{};
  if (rough.image.rgba.empty() && metal.image.rgba.empty()) return {};

  Image packed{std::max(rough.image.width, metal.image.width),
               std::max(rough.image.height, metal.image.height)};
  bool isPackedAlready = packed.width == rough.image.width && packed.height == rough.image.height;
  for (int y = 0; y < packed.height; ++y) {
    for (int x = 0; x < packed.width; ++x) {
      const std::size_t at = packed.rgba.size();
      packed.rgba.insert(packed.rgba.end(), {255, rough.at(x, y, packed), metal.at(x, y, packed), 255});
      isPackedAlready = isPackedAlready && packed.rgba[at + 1] == rough.image.rgba[at + 1] &&
                        (!isMetal || packed.rgba[at + 2] == rough.image.rgba[at + 2]);
    }
  }
  return isPackedAlready ? rough.file : addPng(context, context.outputPath(material, ".surface.png"), packed);
}

}  // namespace diorama::godot
