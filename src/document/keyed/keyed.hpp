/// The keyed asset: a scene's content, flat and free of paths.
#pragma once

#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <functional>
#include <string>
#include <string_view>

#include "document/format/field_table.hpp"

namespace diorama {

/// A file's identity from its path as written: a GUID, or a pack's index into `refs`. It is called in the
/// order in which the keyed asset shows them.
using IdentifyFile = std::function<Result<Value>(std::string_view path, FileRole role)>;

struct NamedFile {
  /// As the scene should write it.
  std::string path;
  /// Prefab or Model, for the source of an instance.
  FileRole role = FileRole::Asset;
};
/// The reverse. An instance's source is asked for as a Prefab, and the answer says which it is.
/// The `fn` of a C++ factory is not asked for.
using NameFile = std::function<Result<NamedFile>(const Value& identity, FileRole role)>;

/// The least version of the format that the keys of a material file need, from its path as written.
using MaterialVersion = std::function<int(std::string_view path)>;

/// `scene` is the whole value of a valid scene file. Fails with all the failures of `identify`.
/// With `materialVersion`, the asset says the least version that its content needs, so that older programs
/// can read it; without, it says the scene's.
Result<Value> toKeyed(const Value& scene, const IdentifyFile& identify,
                      const MaterialVersion& materialVersion = {});
/// The value of a scene file, to be checked by Document::parse. `file` names the asset in diagnostics.
Result<Value> fromKeyed(const Value& keyed, const NameFile& name, std::string_view file = {});

/// Whether this is a keyed asset rather than a scene. It reads only up to the first top-level key that tells.
bool isKeyedText(std::string_view bytes);

}  // namespace diorama
