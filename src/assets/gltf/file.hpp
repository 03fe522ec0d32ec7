/// A glTF file's lists and its binary data, from which the reader's other parts work.
#pragma once

#include <atomic>
#include <deque>
#include <diorama/files.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assets/gltf/json.hpp"

namespace diorama {

/// The two parts of a .glb, or the text of a .gltf.
struct GltfChunks {
  std::string_view json;
  std::string_view binary;
  bool isGlb = false;
};

Result<GltfChunks> splitGltf(std::string_view bytes, const std::string& path);

/// The path that a URI names, relative to the model's folder; "" for a data URI. Any other scheme is refused.
std::string pathOfUri(const Json& uri, const std::string& model);

struct BufferView {
  std::string_view bytes;
  /// 0 when the elements are packed.
  std::size_t stride = 0;
  /// What is wrong with it. That counts only against what uses the view.
  std::optional<GltfFault> fault;
};

/// After construction, any thread may call it.
class GltfFile {
 public:
  /// Reads the buffers, and validates and decompresses their views. Each file that it tries is added to
  /// `used`.
  GltfFile(Json json, const GltfChunks& chunks, std::string filePath, const FileSource& files,
           std::vector<std::string>& used);

  /// The content of a data URI or of the file that `uri` names.
  std::string fetch(const Json& uri) const;
  /// The buffer view whose index `reference` holds.
  const BufferView& view(const Json& reference) const;
  /// Call it before each allocation whose size the file states. It throws `limit` once the model has asked
  /// for far more memory than its bytes could describe.
  void spend(const Json& place, std::size_t bytes) const;

  const Json root;
  const std::string path;
  const std::vector<Json> accessors, images, materials, meshes, nodes, samplers, textures;

 private:
  std::vector<std::string_view> readBuffers(const GltfChunks& chunks, std::vector<std::string>& used);
  void readViews(const std::vector<std::string_view>& buffers);

  const FileSource& files_;
  std::vector<BufferView> views_;
  std::deque<std::string> storage_;
  std::size_t allowance_ = 0;
  mutable std::atomic<std::size_t> spent_ = 0;
};

}  // namespace diorama
