#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <cstring>
#include <optional>

#include "assets/gltf/compression.hpp"

namespace diorama {
namespace {

/// The faces and vertices that a stream claims, together. The decoder allocates for them unchecked.
std::optional<std::size_t> claimedDracoElements(std::string_view bytes) {
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) return std::nullopt;
  // glTF fixes the version of the stream.
  if (header.version_major != 2 || header.version_minor != 2) return std::nullopt;
  if (header.encoder_type != draco::TRIANGULAR_MESH) return std::nullopt;
  draco::GeometryMetadata metadata;
  if ((header.flags & METADATA_FLAG_MASK) != 0 &&
      !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)) {
    return std::nullopt;
  }
  std::uint8_t traversal = 0;
  if (header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING && !buffer.Decode(&traversal))
    return std::nullopt;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  if (!draco::DecodeVarint(&first, &buffer) || !draco::DecodeVarint(&second, &buffer)) return std::nullopt;
  return std::size_t{first} + second;
}

std::optional<GltfScalar> fromDracoType(draco::DataType type) {
  switch (type) {
    case draco::DT_INT8:
      return GltfScalar::Int8;
    case draco::DT_UINT8:
      return GltfScalar::Uint8;
    case draco::DT_INT16:
      return GltfScalar::Int16;
    case draco::DT_UINT16:
      return GltfScalar::Uint16;
    case draco::DT_UINT32:
      return GltfScalar::Uint32;
    case draco::DT_FLOAT32:
      return GltfScalar::Float;
    default:
      return std::nullopt;
  }
}

}  // namespace

DracoPrimitive::DracoPrimitive(const GltfFile& file, const Json& extension) : extension_(extension) {
  const std::string_view bytes = file.view(extension["bufferView"]).bytes;
  const std::optional<std::size_t> elements = claimedDracoElements(bytes);
  if (!elements) extension.refuse("names data that is not a Draco 2.2 mesh");
  constexpr std::size_t kWorkingBytesPerElement = 48;
  file.spend(extension, *elements * kWorkingBytesPerElement);
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) extension.refuse("names data that is damaged or cut short");
  mesh_ = std::move(decoded).value();
}

std::vector<std::uint32_t> DracoPrimitive::triangles() const {
  std::vector<std::uint32_t> indices;
  indices.reserve(std::size_t{3} * mesh_->num_faces());
  for (draco::FaceIndex face(0); face < mesh_->num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh_->face(face)) indices.push_back(corner.value());
  }
  return indices;
}

void DracoPrimitive::redirect(std::string_view attribute, Accessor& accessor) const {
  const Json id = extension_["attributes"][attribute];
  if (!id) return;
  const draco::PointAttribute* source = mesh_->GetAttributeByUniqueId(static_cast<std::uint32_t>(id.size()));
  if (source == nullptr) id.refuse("names no attribute of the compressed data");
  const std::optional<GltfScalar> type = fromDracoType(source->data_type());
  if (!type || source->num_components() != accessor.components) id.refuse("does not match its accessor");
  accessor.type = *type;
  accessor.count = mesh_->num_points();
  accessor.stride = accessor.components * bytesOf(*type);
  accessor.sparseCount = 0;
  accessor.file->spend(id, accessor.count * accessor.stride);
  std::vector<char>& values = values_.emplace_back(accessor.count * accessor.stride);
  accessor.data = values.data();

  const bool mapped = source->is_mapping_identity() || source->indices_map_size() >= accessor.count;
  if (!mapped || source->buffer() == nullptr) id.refuse("names damaged data");
  for (draco::PointIndex point(0); point < mesh_->num_points(); ++point) {
    const std::size_t from = source->mapped_index(point).value() * accessor.stride;
    if (from + accessor.stride > source->buffer()->data_size()) id.refuse("names damaged data");
    std::memcpy(&values[point.value() * accessor.stride], source->buffer()->data() + from, accessor.stride);
  }
}

}  // namespace diorama
