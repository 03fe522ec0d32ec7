#include <meshoptimizer.h>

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

void undoMeshoptFilter(const Json& filter, std::string& bytes, std::size_t count, std::size_t stride) {
  const std::string_view name = filter.string("NONE");
  if (name == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (name == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (name == "EXPONENTIAL" && stride % 4 == 0) {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (name != "NONE") {
    filter.refuse("is unknown, or does not fit the stride");
  }
}

}  // namespace

std::string decodeMeshopt(const GltfFile& file, const Json& extension, std::string_view packed) {
  const std::size_t count = extension["count"].size();
  const std::size_t stride = extension["byteStride"].size();
  if (stride > kMaxStride) extension["byteStride"].refuse("is above 256");
  const auto decode = meshoptDecoder(extension, count, stride);
  file.spend(extension, count * stride);
  std::string bytes(count * stride, '\0');
  if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(packed.data()),
             packed.size()) != 0) {
    extension.refuse("names data that is damaged or cut short");
  }
  undoMeshoptFilter(extension["filter"], bytes, count, stride);
  return bytes;
}

}  // namespace diorama
