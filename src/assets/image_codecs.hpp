/// Image files to pixels and back. Failures are `bad-asset` or `limit`, with no location.
#pragma once

#include <cstdint>
#include <diorama/mesh.hpp>
#include <diorama/result.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace diorama {

/// "image/png", "image/jpeg", "image/webp" or "image/vnd.radiance", from the first bytes; else "".
std::string_view imageMediaType(std::string_view bytes);

/// Any of those four. Gamma and colour profiles are ignored, as glTF asks. The hash is left unset.
Result<Image> decodeImage(std::string_view bytes);

/// The quick way for the commonest kinds of PNG. It gives nothing for any other, and for one with any flaw.
std::optional<Image> decodePlainPng(std::string_view bytes);
Result<Image> decodePng(std::string_view bytes);
Result<Image> decodeRadiance(std::string_view bytes);

/// Of `rgba`.
Result<std::string> encodePng(const Image& image);

inline constexpr std::size_t kBestDeflateRatio = 1032;

/// What a decoder asks before it allocates: the sides are within the limit, and the file is long enough for
/// so many pixels, given the most that its format can pack into a byte.
Result<> checkImageSize(std::uint64_t width, std::uint64_t height, std::uint64_t mostPixels);

Failure brokenImage(std::string_view cause);

}  // namespace diorama
