/// Reads a model's file, and refuses what assimp would misread or explain badly.
#pragma once

#include <cstdint>
#include <diorama/result.hpp>
#include <string>
#include <string_view>

namespace diorama::model_import {

enum class Format : std::uint8_t { Fbx, Obj, Collada, Stl, Ply };

struct SourceFile {
  std::string path;
  Format format = Format::Fbx;
  /// Complete as far as the format can tell, and tidied for assimp.
  std::string bytes;
};

Result<SourceFile> readSourceFile(const std::string& path);

/// A file's bytes, unless it is empty or a Git LFS pointer. A failure's message says so of "the file".
Result<std::string> readContent(const std::string& path);

/// `bad-asset` for a file that ends too early, with `sign` as the evidence.
Failure cutShort(std::string_view sign);
/// Fails for a text that assimp cannot decode.
Result<> refuseUtf16(std::string_view text);

}  // namespace diorama::model_import
