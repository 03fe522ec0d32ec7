/// The extensions that compress geometry.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "assets/gltf/accessor.hpp"
#include "assets/gltf/file.hpp"

namespace draco {
class Mesh;
}

namespace diorama {

inline constexpr std::string_view kDracoExtension = "KHR_draco_mesh_compression";
inline constexpr std::size_t kMaxStride = 256;

/// The meshopt extension of a buffer or a view, under either of its names.
Json meshoptExtensionOf(const Json& holder);
/// Decodes version 1 of meshopt's codec for vertices, which Debian's library lacks, into `out`. False if the
/// data is damaged. `stride` is a multiple of 4.
bool decodeMeshoptVertices(std::string_view packed, std::size_t stride, std::string& out);
/// Decompresses a buffer view, given its extension object and the compressed bytes that this refers to.
std::string decodeMeshopt(const GltfFile& file, const Json& extension, std::string_view packed);

class DracoPrimitive {
 public:
  /// Decodes the data that a primitive's extension object names.
  DracoPrimitive(const GltfFile& file, const Json& extension);

  std::vector<std::uint32_t> triangles() const;
  /// Points the accessor of an attribute at the decoded values, if they are among those that were compressed.
  /// They live as long as this object.
  void redirect(std::string_view attribute, Accessor& accessor) const;

 private:
  Json extension_;
  std::shared_ptr<draco::Mesh> mesh_;
  mutable std::vector<std::vector<char>> values_;
};

}  // namespace diorama
