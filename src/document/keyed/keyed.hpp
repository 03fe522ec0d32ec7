/// Converts between a scene and a keyed asset, which is the scene as a flat table with identities in place of
/// paths.
#pragma once

#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <functional>
#include <string>
#include <string_view>

#include "document/format/field_table.hpp"

namespace diorama {

/// Maps a written path to the file's identity: a GUID, or a pack's index into `refs`. It is called in the
/// order in which the files appear in the keyed asset.
using IdentifyFile = std::function<Result<Value>(std::string_view path, FileRole role)>;

struct NamedFile {
  /// The path as the scene should write it.
  std::string path;
  /// Prefab or Model, for the source of an instance.
  FileRole role = FileRole::Asset;
};
/// Maps a file's identity back to a path. An instance's source is requested as a Prefab, and the result says
/// whether it is a prefab or a model. It is not called for the `fn` of a C++ factory.
using NameFile = std::function<Result<NamedFile>(const Value& identity, FileRole role)>;

/// Returns the lowest format version that a material file's keys need, given its written path.
using MaterialVersion = std::function<int(std::string_view path)>;

/// Converts the whole value of a valid scene file to a keyed asset. Fails with all the failures of
/// `identify`. With `materialVersion`, the asset declares the lowest version that its content needs, so that
/// older programs can read it; otherwise it declares the scene's version.
Result<Value> toKeyed(const Value& scene, const IdentifyFile& identify,
                      const MaterialVersion& materialVersion = {});
/// Converts a keyed asset to the value of a scene file, which Document::parse must still validate. `file`
/// names the asset in diagnostics.
Result<Value> fromKeyed(const Value& keyed, const NameFile& name, std::string_view file = {});

/// Whether the text is a keyed asset rather than a scene. It stops at the first top-level key that decides
/// this.
bool isKeyedText(std::string_view bytes);

}  // namespace diorama
