/// Image files to pixels and back. Failures are `bad-asset` or `limit`, with no location.
#pragma once

#include <cstdint>
#include <diorama/mesh.hpp>
#include <diorama/result.hpp>
#include <string>
#include <string_view>

#include "core/memory.hpp"

namespace diorama {

/// "image/png", "image/jpeg", "image/webp" or "image/vnd.radiance", from the first bytes; else "".
std::string_view imageMediaType(std::string_view bytes);

/// Decodes a PNG, JPEG, WebP or Radiance file, unless that would take more than `memoryBudget` bytes. Gamma
/// and colour profiles are ignored, as glTF requires. `Image::hash` is left unset.
Result<Image> decodeImage(std::string_view bytes, std::size_t memoryBudget = kNoMemoryBudget);

Result<Image> decodePng(std::string_view bytes, std::size_t memoryBudget);
Result<Image> decodeRadiance(std::string_view bytes, std::size_t memoryBudget);

/// Encodes `image.rgba`; an HDR image has none, and fails.
Result<std::string> encodePng(const Image& image);

/// A decoder calls this before it allocates. It checks the sides against their limit, the memory against the
/// budget, and the pixels against `mostPixels`, the most that a file of this length and format can hold.
Result<> checkImageSize(std::uint64_t width, std::uint64_t height, std::uint64_t mostPixels,
                        std::size_t memoryBudget);

Failure brokenImage(std::string_view cause);

}  // namespace diorama
