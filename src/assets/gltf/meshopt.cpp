#include <meshoptimizer.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "assets/gltf/compression.hpp"

namespace diorama {
namespace {

// The library asserts what these functions check, and it is the file that states it.

auto meshoptDecoder(const Json& extension, std::size_t count, std::size_t stride) {
  using Decoder = int (*)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);
  const std::string_view mode = extension["mode"].string();
  const bool indexStride = stride == 2 || stride == 4;
  if (mode == "ATTRIBUTES" && stride > 0 && stride % 4 == 0) return Decoder{meshopt_decodeVertexBuffer};
  if (mode == "TRIANGLES" && indexStride && count % 3 == 0) return Decoder{meshopt_decodeIndexBuffer};
  if (mode == "INDICES" && indexStride) return Decoder{meshopt_decodeIndexSequence};
  extension["mode"].refuse("is unknown, or does not fit the count and the stride");
}

/// From luma, two chroma differences and an alpha whose top bit gives the scale, to RGBA.
template <class Unsigned>
void undoColorFilter(std::string& bytes) {
  using Signed = std::make_signed_t<Unsigned>;
  std::array<Unsigned, 4> color{};
  for (std::size_t at = 0; at < bytes.size(); at += sizeof color) {
    std::memcpy(color.data(), &bytes[at], sizeof color);
    const int full = std::max((1 << std::bit_width(color[3])) - 1, 1);
    const int luma = color[0];
    const auto orange = static_cast<Signed>(color[1]);
    const auto green = static_cast<Signed>(color[2]);
    const int alpha = color[3] & (full / 2);
    const std::array<int, 4> rgba{luma + orange - green, luma + green, luma - orange - green,
                                  alpha * 2 + alpha % 2};
    for (std::size_t i = 0; i < 4; ++i) {
      color[i] = static_cast<Unsigned>(
          std::lround(std::clamp(rgba[i], 0, full) * double{std::numeric_limits<Unsigned>::max()} / full));
    }
    std::memcpy(&bytes[at], color.data(), sizeof color);
  }
}

void undoMeshoptFilter(const Json& filter, std::string& bytes, std::size_t count, std::size_t stride) {
  const std::string_view name = filter.string("NONE");
  if (name == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (name == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (name == "EXPONENTIAL" && stride % 4 == 0) {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (name == "COLOR" && (stride == 4 || stride == 8)) {
    stride == 4 ? undoColorFilter<std::uint8_t>(bytes) : undoColorFilter<std::uint16_t>(bytes);
  } else if (name != "NONE") {
    filter.refuse("is unknown, or does not fit the stride");
  }
}

}  // namespace

Json meshoptExtensionOf(const Json& holder) {
  const Json ratified = holder.at("extensions/KHR_meshopt_compression");
  return ratified ? ratified : holder.at("extensions/EXT_meshopt_compression");
}

std::string decodeMeshopt(const GltfFile& file, const Json& extension, std::string_view packed) {
  const std::size_t count = extension["count"].size();
  const std::size_t stride = extension["byteStride"].size();
  if (stride > kMaxStride) extension["byteStride"].refuse("is above 256");
  const auto decode = meshoptDecoder(extension, count, stride);
  file.spend(extension, count * stride);
  std::string bytes(count * stride, '\0');
  const bool decoded =
      extension["mode"].string() == "ATTRIBUTES" && packed.starts_with('\xA1')
          ? decodeMeshoptVertices(packed, stride, bytes)
          : decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(packed.data()),
                   packed.size()) == 0;
  if (!decoded) extension.refuse("names data that is damaged or cut short");
  undoMeshoptFilter(extension["filter"], bytes, count, stride);
  return bytes;
}

}  // namespace diorama
