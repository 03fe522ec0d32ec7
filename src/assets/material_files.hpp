/// The JSON files that `material.base` names.
#pragma once

#include <diorama/value.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "assets/project/moved_files.hpp"

namespace diorama {

struct MaterialFile {
  /// Where it was found, after any move.
  std::string path;
  std::string text;
  /// Null when the file is missing or does not parse.
  Value keys;

  /// Where the key is first spelt; the file as a whole when it is spelt with escapes.
  Location locate(std::string_view key) const;
};

/// The file at `path`, then its `base`, and so on, each once.
std::vector<MaterialFile> materialFileChain(const MovedFiles& files, std::string path);
/// The least version of the format in which all keys of that chain have their meaning.
int versionNeededByMaterial(const MovedFiles& files, const std::string& path);

}  // namespace diorama
