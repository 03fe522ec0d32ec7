#include "assimp/images.hpp"

#include <fmt/core.h>

#include <diorama/image_file.hpp>

#include "assimp/text.hpp"
#include "assimp/tga.hpp"

namespace diorama::model_import {
namespace {

/// TGA alone has no signature, so its name must say what it is.
Result<SharedImage> decodeNamedImage(const std::string& bytes, std::string_view name) {
  Result<Image> image = decodeImageFile(bytes);
  if (image && !image->rgba.empty()) return std::make_shared<const Image>(*std::move(image));
  if (lowerCase(name).ends_with("tga")) return decodeTga(bytes).map(shareImage);
  return fail("bad-asset",
              "the file is damaged, or is not PNG, JPEG, WebP or TGA; put a PNG of the same name beside it");
}

Result<SharedImage> decodeEmbedded(const aiTexture& texture) {
  if (texture.mHeight == 0)
    return decodeNamedImage({reinterpret_cast<const char*>(texture.pcData), texture.mWidth},
                            texture.achFormatHint);
  Image image{.width = static_cast<int>(texture.mWidth), .height = static_cast<int>(texture.mHeight)};
  for (const aiTexel& texel : std::span(texture.pcData, std::size_t{texture.mWidth} * texture.mHeight))
    image.rgba.insert(image.rgba.end(), {texel.r, texel.g, texel.b, texel.a});
  return shareImage(std::move(image));
}

}  // namespace

Result<SharedImage> Images::load(const std::string& written) const {
  Result<SharedImage> image =
      fail("missing-file", "the file is missing; put it beside the model, and import again");
  const aiTexture* const embedded = job_.scene.GetEmbeddedTexture(written.c_str());
  if (embedded != nullptr && embedded->pcData != nullptr) image = decodeEmbedded(*embedded);
  // Textures are often converted after the model was exported, and keep the rest of their name.
  const std::string stem = written.substr(0, written.rfind('.'));
  for (const std::string& name : {written, stem + ".png", stem + ".jpg"}) {
    if (image) break;
    if (const auto found = job_.companions.find(name))
      image = readContent(*found).and_then(
          [&](const std::string& bytes) { return decodeNamedImage(bytes, found->string()); });
  }
  return image;
}

SharedImage Images::read(const std::string& written) {
  const auto [entry, isNew] = read_.try_emplace(written);
  if (!isNew) return entry->second;
  const Result<SharedImage> image = load(written);
  if (image) return entry->second = *image;
  const Diagnostic& cause = image.error().first();
  job_.warn(cause.code, fmt::format("the texture \"{}\" is left out, since {}", written, cause.message));
  job_.leaveOut("textures", written);
  return nullptr;
}

std::optional<std::size_t> Images::write(const SharedImage& image) {
  if (const auto known = written_.find(image->hash); known != written_.end()) return known->second;
  const Result<std::string> file = encodeImageFile(*image);
  if (file) return written_[image->hash] = job_.glb.image(*file);
  job_.warn(file.error().first().code, "a texture is left out, since " + file.error().first().message);
  return std::nullopt;
}

}  // namespace diorama::model_import
