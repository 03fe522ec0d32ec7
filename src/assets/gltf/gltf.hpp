/// Reads glTF 2.0. docs/reference/models.md lists what is supported.
#pragma once

#include <diorama/files.hpp>
#include <diorama/result.hpp>
#include <string>
#include <vector>

#include "assets/content_pool.hpp"
#include "assets/model.hpp"

namespace diorama {

/// Reads a .gltf or .glb file, told apart by content. `used` receives the other files that it tried to read,
/// even on failure. A file that cannot be read at all fails with no location.
Result<Model> readGltf(const std::string& path, const FileSource& files, ContentPool& pool,
                       std::vector<std::string>& used);
/// Like `readGltf`, for a file whose bytes have been read already.
Result<Model> decodeGltf(std::string_view bytes, const std::string& path, const FileSource& files,
                         ContentPool& pool, std::vector<std::string>& used);

}  // namespace diorama
