/// The JSON files that `material.base` names.
#pragma once

#include <diorama/value.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "assets/project/moved_files.hpp"

namespace diorama {

struct MaterialFile {
  /// The file's path, after following any move.
  std::string path;
  std::string text;
  /// The parsed content; null if the file is missing or does not parse.
  Value keys;

  /// The location of the key's first occurrence; the file as a whole if the key is spelt with escapes.
  Location locate(std::string_view key) const;
};

/// The file at `path`, then its `base`, and so on, each once.
std::vector<MaterialFile> materialFileChain(const MovedFiles& files, std::string path);
/// The lowest format version that has every key in this material file and its bases.
int versionNeededByMaterial(const MovedFiles& files, const std::string& path);

}  // namespace diorama
